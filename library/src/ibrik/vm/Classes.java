package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import ibrik.vm.reflect.Catalog;
import ibrik.vm.reflect.Members;

/**
 * What a mirror cannot answer from its own fields.
 *
 * <p>At build time the builder answers itself for the methods here that read records or tables.
 */
public final class Classes {
    private static final String LETTERS = "ZBCSIJFDV";

    /** The fields that constants name: holder, name and type of each, and its offset. */
    static Object[] fieldKeys;
    static int[] fieldOffsets;

    private Classes() {}

    /** Neither is primitive. */
    public static boolean isSubtype(Class<?> type, Class<?> supertype) {
        return Records.isSubtype(ClassPatch.of(type).record, ClassPatch.of(supertype).record);
    }

    /** The object is not null, and the class not primitive. */
    public static boolean isInstance(Object object, Class<?> type) {
        return Records.isSubtype(Raw.classRecord(object), ClassPatch.of(type).record);
    }

    public static void ensureInitialized(Class<?> type) {
        int init = Raw.peekConstantInt(ClassPatch.of(type).record + Layout.CLASS_INIT);
        if (init != 0 && Raw.peekInt(init + Layout.INIT_STATE) != Layout.INITIALIZED) {
            if (ClassPatch.of(type).isLoaded()) {
                Loaded.link(type);
            }
            Kernel.initialize(init);
        }
    }

    public static boolean isInitialized(Class<?> type) {
        int init = Raw.peekConstantInt(ClassPatch.of(type).record + Layout.CLASS_INIT);
        return init == 0 || Raw.peekInt(init + Layout.INIT_STATE) == Layout.INITIALIZED;
    }

    /** A class that was found by its name may be in the image without its initializer. */
    public static void initializeFound(Class<?> type) {
        Catalog.requireInitializable(type);
        ensureInitialized(type);
    }

    /** The class of a binary name that is no array's, or null. */
    public static Class<?> find(String name) {
        Class<?> type = Catalog.find(name);
        return Build.isOpenWorld() && type == null ? Loaded.findBuiltIn(name) : type;
    }

    /** The class or array class of a binary name. One that was left out is an error. */
    public static Class<?> load(String name) throws ClassNotFoundException {
        int dimensions = 0;
        while (name.startsWith("[", dimensions)) {
            dimensions++;
        }
        Class<?> type = dimensions == 0 ? require(name) : element(name, dimensions);
        for (int level = 0; level < dimensions; level++) {
            type = type.arrayType();
        }
        return type;
    }

    private static Class<?> require(String name) throws ClassNotFoundException {
        Class<?> type = find(name);
        if (type == null) {
            if (Build.isOpenWorld()) {
                Loaded.requireAbsent(name);
            }
            Catalog.requireAbsent(name);
            throw new ClassNotFoundException(name);
        }
        return type;
    }

    private static Class<?> element(String name, int dimensions) throws ClassNotFoundException {
        if (dimensions <= ArrayClasses.MAX_DIMENSIONS) {
            if (name.startsWith("L", dimensions) && name.endsWith(";")) {
                return require(name.substring(dimensions + 1, name.length() - 1));
            }
            Class<?> type = name.length() == dimensions + 1 ? ofLetter(name.charAt(dimensions)) : null;
            if (type != null && type != void.class) {
                return type;
            }
        }
        throw new ClassNotFoundException(name.replace('.', '/'));
    }

    /** The primitive type that a letter of a descriptor stands for, or null. */
    public static Class<?> ofLetter(char letter) {
        return switch (letter) {
            case 'Z' -> boolean.class;
            case 'B' -> byte.class;
            case 'C' -> char.class;
            case 'S' -> short.class;
            case 'I' -> int.class;
            case 'J' -> long.class;
            case 'F' -> float.class;
            case 'D' -> double.class;
            case 'V' -> void.class;
            default -> null;
        };
    }

    public static String letterOf(Class<?> primitive) {
        int at = 0;
        while (ofLetter(LETTERS.charAt(at)) != primitive) {
            at++;
        }
        return LETTERS.substring(at, at + 1);
    }

    /** Only the initializers of the box classes ask, and they run at build time. */
    public static Class<?> primitive(String name) {
        throw Hooks.unsupported("Looking up the type " + name + " while the program runs");
    }

    /** The offset of an instance field of this type, or of any type if that is null. */
    public static int fieldOffset(Class<?> holder, String name, Class<?> type) {
        for (int key = 0; fieldKeys != null && key < fieldKeys.length; key += 3) {
            if (fieldKeys[key] == holder
                    && name.equals(fieldKeys[key + 1])
                    && (type == null || fieldKeys[key + 2] == type)) {
                return fieldOffsets[key / 3];
            }
        }
        if (Build.isOpenWorld()) {
            return Members.offsetOfVolatile(holder, name, type);
        }
        throw Hooks.unsupported("Looking up a field that no constants name, here " + name + ",");
    }
}
