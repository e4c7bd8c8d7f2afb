package ibrik.vm;

/**
 * Unchecked access to memory. The compiler turns each call into a few instructions; nothing is
 * checked, and only the allocation can throw.
 *
 * <p>At build time there are objects but no class or thread records, so an initializer that asks
 * for one is left to the board.
 */
public final class Raw {
    private Raw() {}

    /** The address of the class record of an object that is not null. */
    public static native int classRecord(Object object);
    public static native int threadRecord();
    public static native Object[] newReferenceArray(int record, int length);
    /** Compares without sign. */
    public static native boolean isBelow(int left, int right);
    public static native boolean isBelow(long left, long right);

    /** The upper half of the product, with both operands taken without sign. */
    public static long multiplyHighUnsigned(long left, long right) {
        return Math.multiplyHigh(left, right) + (left >> 63 & right) + (right >> 63 & left);
    }

    // Memory that belongs to no object. What is read as a constant must never change.
    public static native byte peekByte(int address);
    public static native int peekInt(int address);
    public static native Object peekReference(int address);
    public static native char peekConstantChar(int address);
    public static native int peekConstantInt(int address);
    public static native void pokeByte(int address, byte value);
    public static native void pokeChar(int address, char value);
    public static native void pokeInt(int address, int value);
    public static native void pokeReference(int address, Object value);

    // Fields and elements, at an offset that is aligned for the type.
    public static native boolean getBoolean(Object base, int offset);
    public static native byte getByte(Object base, int offset);
    public static native char getChar(Object base, int offset);
    public static native short getShort(Object base, int offset);
    public static native int getInt(Object base, int offset);
    public static native long getLong(Object base, int offset);
    public static native float getFloat(Object base, int offset);
    public static native double getDouble(Object base, int offset);
    public static native Object getReference(Object base, int offset);

    public static native void putBoolean(Object base, int offset, boolean value);
    public static native void putByte(Object base, int offset, byte value);
    public static native void putChar(Object base, int offset, char value);
    public static native void putShort(Object base, int offset, short value);
    public static native void putInt(Object base, int offset, int value);
    public static native void putLong(Object base, int offset, long value);
    public static native void putFloat(Object base, int offset, float value);
    public static native void putDouble(Object base, int offset, double value);
    public static native void putReference(Object base, int offset, Object value);

    // The elements of an array of numbers, at any offset.
    public static native int getIntUnaligned(Object base, int offset);
    public static native long getLongUnaligned(Object base, int offset);
    public static native void putIntUnaligned(Object base, int offset, int value);
    public static native void putLongUnaligned(Object base, int offset, long value);

    public static native boolean getBooleanVolatile(Object base, int offset);
    public static native byte getByteVolatile(Object base, int offset);
    public static native char getCharVolatile(Object base, int offset);
    public static native short getShortVolatile(Object base, int offset);
    public static native int getIntVolatile(Object base, int offset);
    public static native long getLongVolatile(Object base, int offset);
    public static native float getFloatVolatile(Object base, int offset);
    public static native double getDoubleVolatile(Object base, int offset);
    public static native Object getReferenceVolatile(Object base, int offset);

    public static native void putBooleanVolatile(Object base, int offset, boolean value);
    public static native void putByteVolatile(Object base, int offset, byte value);
    public static native void putCharVolatile(Object base, int offset, char value);
    public static native void putShortVolatile(Object base, int offset, short value);
    public static native void putIntVolatile(Object base, int offset, int value);
    public static native void putLongVolatile(Object base, int offset, long value);
    public static native void putFloatVolatile(Object base, int offset, float value);
    public static native void putDoubleVolatile(Object base, int offset, double value);
    public static native void putReferenceVolatile(Object base, int offset, Object value);

    // One that fails writes nothing, so it is safe on a read-only object.
    public static native boolean compareAndSetInt(Object base, int offset, int old, int value);
    public static native boolean compareAndSetLong(Object base, int offset, long old, long value);
    public static native boolean compareAndSetReference(
            Object base, int offset, Object old, Object value);

    public static native void acquireFence();
    public static native void releaseFence();
    public static native void fullFence();
}
