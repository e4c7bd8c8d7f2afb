package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import ibrik.patch.Cold;
import ibrik.patch.Inline;
import java.lang.ref.Reference;

/** Makes arrays of classes that are not constants, and the array classes that the image lacks. */
public final class ArrayClasses {
    static final int MAX_DIMENSIONS = 255;
    /** An array inherits the vtable of {@code Object}, which has no more methods than this. */
    static final int VTABLE_SLOTS = 11;

    /** The array types of mirrors in flash. */
    private static Made apart;

    private static final class Made {
        final ClassPatch component;
        final ClassPatch array;
        final Made next;

        Made(ClassPatch component, ClassPatch array, Made next) {
            this.component = component;
            this.array = array;
            this.next = next;
        }
    }

    private ArrayClasses() {}

    /** At build time the builder answers for this itself. */
    public static Object newArray(Class<?> component, int length) {
        if (component.isPrimitive()) {
            return newPrimitiveArray(component, length);
        }
        Object array = Raw.newReferenceArray(arrayOf(ClassPatch.of(component)).record, length);
        if (Build.isOpenWorld()) {
            Reference.reachabilityFence(component);
        }
        return array;
    }

    private static Object newPrimitiveArray(Class<?> component, int length) {
        if (component == byte.class) return new byte[length];
        if (component == int.class) return new int[length];
        if (component == long.class) return new long[length];
        if (component == char.class) return new char[length];
        if (component == double.class) return new double[length];
        if (component == float.class) return new float[length];
        if (component == short.class) return new short[length];
        if (component == boolean.class) return new boolean[length];
        throw new IllegalArgumentException();
    }

    public static Object newMultiArray(Class<?> element, int[] lengths) {
        if (lengths.length == 0) {
            throw new IllegalArgumentException("Wrong number of dimensions");
        }
        Class<?> type = element;
        for (int level = 0; level < lengths.length; level++) {
            type = newArray(type, 0).getClass();
        }
        Object array = newMultiArray(ClassPatch.of(type).record, lengths);
        if (Build.isOpenWorld()) {
            Reference.reachabilityFence(element);
        }
        return array;
    }

    static Object newMultiArray(int record, int[] lengths) {
        for (int length : lengths) {
            if (length < 0) {
                Hooks.throwNegativeArraySize(length);
            }
        }
        return newLevel(record, lengths, 0);
    }

    private static Object newLevel(int record, int[] lengths, int level) {
        if (level == lengths.length - 1) {
            return Kernel.allocateArray(record, lengths[level]);
        }
        Object[] rows = Raw.newReferenceArray(record, lengths[level]);
        for (int row = 0; row < rows.length; row++) {
            rows[row] = newLevel(Records.component(record), lengths, level + 1);
        }
        return rows;
    }

    @Inline
    private static ClassPatch arrayOf(ClassPatch component) {
        ClassPatch array = component.arrayType;
        return array != null && array != component ? array : define(component);
    }

    /** The record starts as a copy of its superclass's, whose tables serve every array. */
    @Cold
    private static synchronized ClassPatch define(ClassPatch component) {
        // A mirror in flash cannot take its array type, and says so by pointing to itself.
        boolean isInFlash = component.arrayType == component;
        if (component.arrayType != null && !isInFlash) {
            return component.arrayType;
        }
        for (Made made = apart; made != null; made = made.next) {
            if (made.component == component) {
                return made.array;
            }
        }
        String name = arrayName(component);
        int depth = Records.depth(component.record) + 1;
        int parent = depth <= 2
                ? Raw.classRecord(new Object[0])
                : arrayOf(ClassPatch.of(Records.mirror(
                        Records.ancestor(component.record, depth - 2)))).record;

        int displayBytes = 8 * ((Math.max(depth, Layout.DISPLAY_MINIMUM) + 1) / 2);
        int recordBytes = Layout.CLASS_VTABLE + 4 * VTABLE_SLOTS;
        Class<?> owner = component.isLoaded() ? (Class<?>) (Object) component : null;
        int record = allocate(owner, displayBytes + recordBytes) + displayBytes;
        for (int offset = -4 * (depth - 1); offset < recordBytes; offset += 4) {
            Raw.pokeInt(record + offset, Raw.peekInt(parent + offset));
        }
        int traits = Layout.TRAIT_ARRAY | Layout.TRAIT_REFERENCE_ARRAY
                | Raw.peekInt(component.record + Layout.CLASS_TRAITS) & Layout.TRAIT_IN_DISPLAY
                | (owner == null ? 0 : Layout.TRAIT_LOADED);
        Raw.pokeInt(record - 4 * depth, record);
        Raw.pokeInt(record + Layout.CLASS_TRAITS, traits);
        Raw.pokeInt(record + Layout.CLASS_DEPTH, depth);
        Raw.pokeInt(record + Layout.CLASS_COMPONENT, component.record);
        Raw.pokeInt(record + Layout.CLASS_NAME, Texts.write(owner, name));

        ClassPatch array = new ClassPatch(record, traits, name, component);
        Raw.pokeReference(record + Layout.CLASS_MIRROR, array);
        if (owner == null) {
            Kernel.addRoot(record + Layout.CLASS_MIRROR);
        } else {
            Loaded.addRoot(owner, record + Layout.CLASS_MIRROR);
        }
        Raw.releaseFence();
        if (isInFlash) {
            apart = new Made(component, array, apart);
        } else {
            component.arrayType = array;
        }
        return array;
    }

    private static String arrayName(ClassPatch component) {
        String name = component.getName();
        if (name.length() > MAX_DIMENSIONS && name.charAt(MAX_DIMENSIONS - 1) == '[') {
            throw new IllegalArgumentException();
        }
        return component.isArray() ? "[" + name : "[L" + name + ";";
    }

    /** It lasts as long as the owner, which is a loaded class, or for ever if there is none. */
    static int allocate(Class<?> owner, int bytes) {
        if (owner != null) {
            return Loaded.allocate(owner, bytes);
        }
        int address = Kernel.allocateMetadata(bytes);
        if (address == 0) {
            throw new OutOfMemoryError("Metaspace");
        }
        return address;
    }
}
