package ibrik.vm;

import ibrik.patch.Inline;

/**
 * Hashing, cloning and measuring objects of any class.
 *
 * <p>These read class records, so at build time the builder answers for them itself.
 */
public final class Heap {
    private Heap() {}

    @Inline
    public static int identityHash(Object object) {
        int status = Raw.getInt(object, Layout.OBJECT_STATUS);
        return (status & Layout.STATUS_TAG_MASK) == Layout.STATUS_TAG_HASH
                ? status >>> Layout.STATUS_HASH_SHIFT
                : Kernel.identityHash(object);
    }

    /** A shallow copy, whether or not the object is {@code Cloneable}. */
    public static Object duplicate(Object object) {
        int record = Raw.classRecord(object);
        int size = Records.size(record);
        if (!Records.has(record, Layout.TRAIT_ARRAY)) {
            Object copy = Kernel.allocateObject(record);
            int start = Layout.OBJECT_FIELDS;
            Kernel.copyReferences(object, start, copy, start, size - start);
            return copy;
        }
        int length = length(object);
        int start = elementsOffset(size);
        if (Records.has(record, Layout.TRAIT_REFERENCE_ARRAY)) {
            Object copy = Raw.newReferenceArray(record, length);
            Strips.copyReferences(object, start, copy, start, length << size);
            return copy;
        }
        // The commonest two are allocated inline.
        Object copy = object instanceof int[] ? new int[length]
                : object instanceof byte[] ? new byte[length]
                : Kernel.allocateArray(record, length);
        Strips.copyMemory(object, start, copy, start, length << size);
        return copy;
    }

    /** As {@code getClass().getName()}, which would give every class of the image a mirror. */
    public static String className(Object object) {
        return Records.name(Raw.classRecord(object));
    }

    /** A new array of the same class as the model. */
    @Inline
    public static Object[] newArrayLike(Object[] model, int length) {
        return Raw.newReferenceArray(Raw.classRecord(model), length);
    }

    @Inline
    public static int length(Object array) {
        return Raw.getInt(array, Layout.ARRAY_LENGTH);
    }

    @Inline
    public static int elementsOffset(int shift) {
        return shift == 3 ? Layout.ARRAY_WIDE_ELEMENTS : Layout.ARRAY_ELEMENTS;
    }
}
