package ibrik.platform;

import ibrik.vm.Build;
import ibrik.vm.Loaded;
import java.security.ProtectionDomain;

/** The classes that a loader of the program defines, of which a closed world has none. */
public final class Definitions {
    private Definitions() {}

    public static Class<?> define(
            ClassLoader loader, String name, byte[] bytes, int start, int length,
                    ProtectionDomain domain) {
        if (Build.isOpenWorld()) {
            return Loaded.define(loader, name, bytes, start, length, domain);
        }
        throw new UnsupportedOperationException("Defining " + (name == null ? "a class" : name)
                + " while the program runs needs a firmware built with --open-world");
    }

    /** Null unless this loader has defined it, or has been asked for it by the linker. */
    public static Class<?> findLoaded(ClassLoader loader, String name) {
        return Build.isOpenWorld() ? Loaded.find(loader, name) : null;
    }
}
