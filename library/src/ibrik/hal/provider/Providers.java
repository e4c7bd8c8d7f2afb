package ibrik.hal.provider;

import ibrik.vm.Platform;

/** Chooses the provider that devices are opened from. */
public final class Providers {
    private static volatile Provider current;

    private Providers() {}

    /**
     * {@return the one that was installed, or else the platform's} On a board that is its drivers.
     * On another JVM it is the first that {@link java.util.ServiceLoader} finds.
     */
    public static Provider current() {
        Provider provider = current;
        return provider != null ? provider : choose();
    }

    /**
     * Replaces the provider. Devices that are open stay with the old one, and their names can be
     * opened again from the new.
     *
     * @param provider null for the platform's
     */
    public static synchronized void install(Provider provider) {
        current = provider;
    }

    private static synchronized Provider choose() {
        if (current == null) {
            current = Platform.provider();
        }
        return current;
    }
}
