package ibrik.vm;

/**
 * What a {@code VarHandle} must know of the instance fields that constants name, beside the offsets
 * in {@link Classes}. The builder fills the tables, and at build time answers for the methods.
 */
public final class NamedFields {
    /** Whether some lookup may ask for a field that is not here. */
    public static boolean areIncomplete;
    static boolean haveFloating;
    /** In the order of {@link Classes#fieldOffsets}. */
    static Class<?>[] declarers;
    static int[] modifiers;

    private NamedFields() {}

    /** Whether any is a {@code float} or a {@code double}. */
    public static boolean mayBeFloating() {
        return haveFloating;
    }

    /** Null if the field is not here. */
    public static Class<?> declarer(Class<?> holder, String name, Class<?> type) {
        int index = indexOf(holder, name, type);
        return index < 0 ? null : declarers[index];
    }

    public static int modifiers(Class<?> holder, String name, Class<?> type) {
        return modifiers[indexOf(holder, name, type)];
    }

    private static int indexOf(Class<?> holder, String name, Class<?> type) {
        Object[] keys = Classes.fieldKeys;
        for (int key = 0; keys != null && key < keys.length; key += 3) {
            if (keys[key] == holder && name.equals(keys[key + 1]) && keys[key + 2] == type) {
                return key / 3;
            }
        }
        return -1;
    }
}
