package ibrik.vm.reflect;

import ibrik.patch.Cold;
import ibrik.vm.LeftOutError;

/**
 * The classes that reflection can meet, by name. {@code builder/src/catalog} fills the tables and
 * gives their format. A table that a program has no use for stays null.
 */
public final class Catalog {
    /** Its initializer is in the image, or has run. */
    static final int INITIALIZABLE = 1;
    /** The image is ready for an instance whose fields are all zero. */
    static final int ALLOCATABLE = 2;
    static final int PROXYABLE = 4;
    static final int HAS_INITIALIZER = 8;
    static final int FLAG_BITS = 4;

    /** Open-addressed and never full: a search starts at the name's hash code and steps by one. */
    static Class<?>[] classes;
    /** For each class, where its description starts, then its flags. */
    static int[] entries;
    static byte[] descriptions;
    static byte[] texts;
    /** Of code and of static fields. The first is that of this array itself. */
    static int[] addresses;
    /** The sorted hash codes of the names of classes, or of whole packages, that were left out. */
    static int[] leftOut;
    /** For each class that does not link: its name, the simple name of the error, the message. */
    static String[] broken;

    private Catalog() {}

    /** The class of a binary name, or null. */
    public static Class<?> find(String name) {
        Class<?>[] table = classes;
        if (table == null) {
            return null;
        }
        int mask = table.length - 1;
        for (int slot = name.hashCode() & mask; table[slot] != null; slot = slot + 1 & mask) {
            if (table[slot].getName().equals(name) && !table[slot].isPrimitive()) {
                return table[slot].isHidden() ? null : table[slot];
            }
        }
        return null;
    }

    /** Zero if the class is not here. */
    static int entry(Class<?> type) {
        Class<?>[] table = classes;
        if (table == null) {
            return 0;
        }
        int mask = table.length - 1;
        int slot = type.getName().hashCode() & mask;
        while (table[slot] != null && table[slot] != type) {
            slot = slot + 1 & mask;
        }
        return entries[slot];
    }

    /** Throws if the class is here without its initializer. */
    public static void requireInitializable(Class<?> type) {
        int entry = entry(type);
        if (entry != 0 && (entry & INITIALIZABLE) == 0) {
            throwIfBroken(type.getName());
            throw leftOut("The initializer of ", type.getName(), "#");
        }
    }

    /** Returns only if there is no class of this name, which {@link #find} has not found. */
    @Cold
    public static void requireAbsent(String name) {
        throwIfBroken(name);
        if (leftOut != null && (isLeftOut(name)
                || isLeftOut(name.substring(0, name.lastIndexOf('.') + 1)))) {
            throw leftOut("The class ", name, "");
        }
    }

    @Cold
    static LeftOutError leftOut(String what, String className, String members) {
        return new LeftOutError(what + className, "--keep '" + className + members + "'");
    }

    private static boolean isLeftOut(String name) {
        return java.util.Arrays.binarySearch(leftOut, name.hashCode()) >= 0;
    }

    @Cold
    static void throwIfBroken(String name) {
        for (int at = 0; broken != null && at < broken.length; at += 3) {
            if (broken[at].equals(name)) {
                throw linkageError(broken[at + 1], broken[at + 2]);
            }
        }
    }

    private static LinkageError linkageError(String kind, String message) {
        return switch (kind) {
            case "NoClassDefFoundError" -> new NoClassDefFoundError(message);
            case "ClassFormatError" -> new ClassFormatError(message);
            case "UnsupportedClassVersionError" -> new UnsupportedClassVersionError(message);
            case "ClassCircularityError" -> new ClassCircularityError(message);
            case "IncompatibleClassChangeError" -> new IncompatibleClassChangeError(message);
            case "IllegalAccessError" -> new IllegalAccessError(message);
            default -> new VerifyError(message);
        };
    }
}
