package ibrik.vm.reflect;

/** Unboxing with the widening conversions of JLS 5.1.2. */
public final class Boxes {
    private Boxes() {}

    /** The primitive type in a box, or null for any other object. */
    static Class<?> typeIn(Object box) {
        if (box instanceof Integer) return int.class;
        if (box instanceof Long) return long.class;
        if (box instanceof Boolean) return boolean.class;
        if (box instanceof Double) return double.class;
        if (box instanceof Float) return float.class;
        if (box instanceof Character) return char.class;
        if (box instanceof Short) return short.class;
        return box instanceof Byte ? byte.class : null;
    }

    /** Whether a primitive type is, or widens to, another type. */
    static boolean widens(Class<?> from, Class<?> to) {
        return from == to || to != char.class && rank(from) != 0 && rank(from) < rank(to);
    }

    private static int rank(Class<?> type) {
        if (type == byte.class) return 1;
        if (type == short.class || type == char.class) return 2;
        if (type == int.class) return 3;
        if (type == long.class) return 4;
        if (type == float.class) return 5;
        return type == double.class ? 6 : 0;
    }

    /** Whether a variable of this type can take the value, unboxed if need be. */
    static boolean fits(Object value, Class<?> type) {
        return type.isPrimitive()
                ? widens(typeIn(value), type)
                : value == null || type.isInstance(value);
    }

    /** Also for the types that travel as an {@code int}. */
    public static int toInt(Object box) {
        if (box instanceof Integer value) return value;
        if (box instanceof Boolean value) return value ? 1 : 0;
        if (box instanceof Character value) return value;
        return box instanceof Short value ? value : (Byte) box;
    }

    public static long toLong(Object box) {
        if (box instanceof Long value) return value;
        return toInt(box);
    }

    public static float toFloat(Object box) {
        if (box instanceof Float value) return value;
        return toLong(box);
    }

    public static double toDouble(Object box) {
        if (box instanceof Double value) return value;
        if (box instanceof Float value) return value;
        return toLong(box);
    }
}
