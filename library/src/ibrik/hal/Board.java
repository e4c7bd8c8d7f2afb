package ibrik.hal;

import ibrik.hal.provider.Providers;
import java.util.List;

/** What the board has. */
public final class Board {
    private Board() {}

    /**
     * {@return the names of the devices of a kind} One device may have several.
     *
     * @param kind what to list
     */
    public static List<String> names(DeviceKind kind) {
        return List.copyOf(Providers.current().names(kind));
    }

    /**
     * {@return whether there is such a device, in use or not}
     *
     * @param kind what it must be
     * @param name what it is called
     */
    public static boolean has(DeviceKind kind, String name) {
        return Providers.current().names(kind).contains(name);
    }
}
