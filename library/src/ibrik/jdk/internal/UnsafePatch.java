package ibrik.jdk.internal;

import ibrik.jdk.lang.ThreadPatch;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.Block;
import ibrik.vm.Classes;
import ibrik.vm.Heap;
import ibrik.vm.Kernel;
import ibrik.vm.Raw;
import ibrik.vm.Strips;
import ibrik.vm.Waits;
import ibrik.vm.Words;

/** Offsets are those of the object layout. With no base, one is the address in a {@link Block}. */
@Patch("jdk.internal.misc.Unsafe")
final class UnsafePatch {
    @Replace
    private static void registerNatives() {}

    @Replace
    private long objectFieldOffset1(Class<?> type, String name) {
        return Classes.fieldOffset(type, name, null);
    }

    @Replace
    private int arrayBaseOffset0(Class<?> type) {
        return Heap.elementsOffset(Integer.numberOfTrailingZeros(arrayIndexScale0(type)));
    }

    @Replace
    private int arrayIndexScale0(Class<?> type) {
        if (type == byte[].class || type == boolean[].class) return 1;
        if (type == char[].class || type == short[].class) return 2;
        return type == long[].class || type == double[].class ? 8 : 4;
    }

    @Replace
    private void ensureClassInitialized0(Class<?> type) {
        Classes.ensureInitialized(type);
    }

    @Replace
    public void throwException(Throwable exception) throws Throwable {
        throw exception;
    }

    @Replace
    private long allocateMemory0(long bytes) {
        return Block.allocate(bytes);
    }

    @Replace
    private long reallocateMemory0(long address, long bytes) {
        return Block.reallocate(address, bytes);
    }

    @Replace
    private void freeMemory0(long address) {
        Block.free(address);
    }

    @Replace
    private void copyMemory0(Object from, long fromOffset, Object to, long toOffset, long bytes) {
        Object source = Block.holder(from, fromOffset);
        Object target = Block.holder(to, toOffset);
        Strips.copyMemory(source, (int) fromOffset, target, (int) toOffset, (int) bytes);
    }

    @Replace
    private void copySwapMemory0(
            Object from, long fromOffset, Object to, long toOffset, long bytes, long size) {
        copyMemory0(from, fromOffset, to, toOffset, bytes);
        to = Block.holder(to, toOffset);
        int end = (int) (toOffset + bytes);
        for (int element = (int) toOffset; element < end; element += (int) size) {
            for (int low = element, high = element + (int) size - 1; low < high; low++, high--) {
                byte swapped = Raw.getByte(to, low);
                Raw.putByte(to, low, Raw.getByte(to, high));
                Raw.putByte(to, high, swapped);
            }
        }
    }

    @Replace
    private void setMemory0(Object base, long offset, long bytes, byte value) {
        base = Block.holder(base, offset);
        Words.fill(base, (int) offset, (int) (offset + bytes), (value & 0xff) * Words.BYTES);
    }

    @Replace
    public int getIntUnaligned(Object base, long offset) {
        return Raw.getIntUnaligned(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putIntUnaligned(Object base, long offset, int value) {
        Raw.putIntUnaligned(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public long getLongUnaligned(Object base, long offset) {
        return Raw.getLongUnaligned(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putLongUnaligned(Object base, long offset, long value) {
        Raw.putLongUnaligned(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public void unpark(Object thread) {
        Kernel.unpark(ThreadPatch.of((Thread) thread).kernelId());
    }

    @Replace
    public void park(boolean isAbsolute, long time) {
        Waits.park(isAbsolute, time);
    }

    @Replace
    public void loadFence() {
        Raw.acquireFence();
    }

    @Replace
    public void storeFence() {
        Raw.releaseFence();
    }

    @Replace
    public void fullFence() {
        Raw.fullFence();
    }

    @Replace
    public boolean compareAndSetInt(Object base, long offset, int old, int value) {
        return Raw.compareAndSetInt(Block.holder(base, offset), (int) offset, old, value);
    }

    @Replace
    public int compareAndExchangeInt(Object base, long offset, int old, int value) {
        base = Block.holder(base, offset);
        int found;
        do {
            found = Raw.getIntVolatile(base, (int) offset);
        } while (found == old && !Raw.compareAndSetInt(base, (int) offset, old, value));
        return found;
    }

    @Replace
    public boolean compareAndSetLong(Object base, long offset, long old, long value) {
        return Raw.compareAndSetLong(Block.holder(base, offset), (int) offset, old, value);
    }

    @Replace
    public long compareAndExchangeLong(Object base, long offset, long old, long value) {
        base = Block.holder(base, offset);
        long found;
        do {
            found = Raw.getLongVolatile(base, (int) offset);
        } while (found == old && !Raw.compareAndSetLong(base, (int) offset, old, value));
        return found;
    }

    @Replace
    public boolean compareAndSetReference(Object base, long offset, Object old, Object value) {
        return Raw.compareAndSetReference(base, (int) offset, old, value);
    }

    @Replace
    public Object compareAndExchangeReference(Object base, long offset, Object old, Object value) {
        Object found;
        do {
            found = Raw.getReferenceVolatile(base, (int) offset);
        } while (found == old && !Raw.compareAndSetReference(base, (int) offset, old, value));
        return found;
    }

    @Replace
    public boolean getBoolean(Object base, long offset) {
        return Raw.getBoolean(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putBoolean(Object base, long offset, boolean value) {
        Raw.putBoolean(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public byte getByte(Object base, long offset) {
        return Raw.getByte(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putByte(Object base, long offset, byte value) {
        Raw.putByte(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public char getChar(Object base, long offset) {
        return Raw.getChar(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putChar(Object base, long offset, char value) {
        Raw.putChar(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public short getShort(Object base, long offset) {
        return Raw.getShort(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putShort(Object base, long offset, short value) {
        Raw.putShort(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public int getInt(Object base, long offset) {
        return Raw.getInt(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putInt(Object base, long offset, int value) {
        Raw.putInt(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public long getLong(Object base, long offset) {
        return Raw.getLong(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putLong(Object base, long offset, long value) {
        Raw.putLong(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public float getFloat(Object base, long offset) {
        return Raw.getFloat(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putFloat(Object base, long offset, float value) {
        Raw.putFloat(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public double getDouble(Object base, long offset) {
        return Raw.getDouble(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putDouble(Object base, long offset, double value) {
        Raw.putDouble(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public Object getReference(Object base, long offset) {
        return Raw.getReference(base, (int) offset);
    }

    @Replace
    public void putReference(Object base, long offset, Object value) {
        Raw.putReference(base, (int) offset, value);
    }

    @Replace
    public boolean getBooleanVolatile(Object base, long offset) {
        return Raw.getBooleanVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putBooleanVolatile(Object base, long offset, boolean value) {
        Raw.putBooleanVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public byte getByteVolatile(Object base, long offset) {
        return Raw.getByteVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putByteVolatile(Object base, long offset, byte value) {
        Raw.putByteVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public char getCharVolatile(Object base, long offset) {
        return Raw.getCharVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putCharVolatile(Object base, long offset, char value) {
        Raw.putCharVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public short getShortVolatile(Object base, long offset) {
        return Raw.getShortVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putShortVolatile(Object base, long offset, short value) {
        Raw.putShortVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public int getIntVolatile(Object base, long offset) {
        return Raw.getIntVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putIntVolatile(Object base, long offset, int value) {
        Raw.putIntVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public long getLongVolatile(Object base, long offset) {
        return Raw.getLongVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putLongVolatile(Object base, long offset, long value) {
        Raw.putLongVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public float getFloatVolatile(Object base, long offset) {
        return Raw.getFloatVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putFloatVolatile(Object base, long offset, float value) {
        Raw.putFloatVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public double getDoubleVolatile(Object base, long offset) {
        return Raw.getDoubleVolatile(Block.holder(base, offset), (int) offset);
    }

    @Replace
    public void putDoubleVolatile(Object base, long offset, double value) {
        Raw.putDoubleVolatile(Block.holder(base, offset), (int) offset, value);
    }

    @Replace
    public Object getReferenceVolatile(Object base, long offset) {
        return Raw.getReferenceVolatile(base, (int) offset);
    }

    @Replace
    public void putReferenceVolatile(Object base, long offset, Object value) {
        Raw.putReferenceVolatile(base, (int) offset, value);
    }
}
