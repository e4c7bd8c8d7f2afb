package ibrik.platform;

import ibrik.vm.Hooks;
import java.util.function.Supplier;

/**
 * What the build was given. The builder answers for every public method itself, and only code that
 * it runs may ask: an initializer in the overlay, or a handler. Arrays are read-only.
 */
public final class Inputs {
    private Inputs() {}

    // The options of those names.
    public static String[] locales() { throw gone(); }
    public static String[] timeZones() { throw gone(); }
    public static String[] charsets() { throw gone(); }
    public static String[] resources() { throw gone(); }
    /** The {@code -D} options that came with the build, as {@code name=value}. */
    public static String[] properties() { throw gone(); }

    /** As {@code os.arch} names it. */
    public static String architecture() { throw gone(); }

    /** The name of each entry. That of a folder ends with a slash, here and in {@link #files}. */
    public static String[] classPath() { throw gone(); }
    public static String[] files(int entry) { throw gone(); }
    public static int size(int entry, String name) { throw gone(); }
    public static byte[] file(int entry, String name) { throw gone(); }
    /** The names of the class path's classes that extend this one, at any distance. */
    public static String[] subclasses(String name) { throw gone(); }

    public static String jdkVersion() { throw gone(); }
    /** A file below the JDK's home, or null. */
    public static byte[] jdkFile(String path) { throw gone(); }
    /** A file of any of its modules, or null. */
    public static byte[] jdkResource(String name) { throw gone(); }
    public static String[] jdkResources(String prefix) { throw gone(); }

    /** Sorted. Each declaration of one is a line: its subject, then any targets or providers. */
    public static String[] modules() { throw gone(); }
    public static String[] requires(String module) { throw gone(); }
    public static String[] exports(String module) { throw gone(); }
    public static String[] opens(String module) { throw gone(); }
    public static String[] uses(String module) { throw gone(); }
    public static String[] provides(String module) { throw gone(); }
    public static String[] packages(String module) { throw gone(); }

    /** Null if there is no such class, or it cannot be loaded. */
    public static Class<?> findClass(String name) { throw gone(); }

    /**
     * The constructor without parameters, if it is public or the JDK's, else null. It works on the
     * board too, where it
     * costs what a {@code new} does.
     */
    public static Supplier<Object> constructor(Class<?> type) { throw gone(); }

    /** Puts the object, and all that it leads to, into read-only memory. */
    public static <T> T freeze(T object) { throw gone(); }

    /** Stops the build with this message. */
    public static void refuse(String message) { throw gone(); }

    private static RuntimeException gone() {
        return Hooks.unsupported("Reading the build's inputs on the board");
    }
}
