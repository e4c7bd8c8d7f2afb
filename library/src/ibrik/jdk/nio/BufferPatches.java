package ibrik.jdk.nio;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import jdk.internal.misc.Unsafe;

final class BufferPatches {
    private BufferPatches() {}

    @Patch("jdk.internal.access.foreign.MemorySegmentProxy")
    abstract static class Segment {}

    @Patch("java.nio.Buffer")
    abstract static class Buffer {
        @Shadow long address;
    }

    @Patch("java.nio.MappedByteBuffer")
    abstract static class Mapped extends Buffer {
        @Shadow
        Mapped(int mark, int position, int limit, int capacity, Segment segment) {}
    }

    /** It owns its memory as any object would, so it needs no cleaner and no limit of its own. */
    @Patch("java.nio.DirectByteBuffer")
    static final class Direct extends Mapped {
        @Add private final Block block;

        @Replace
        Direct(int capacity) {
            super(-1, 0, capacity, capacity, null);
            block = Block.zeroed(capacity);
            // It is read back from the field, since one that nothing reads is dropped.
            address = block.alignedStart();
        }
    }

    /** Libraries take for granted that these work at any offset, and on some boards that traps. */
    @Patch("sun.misc.Unsafe")
    static final class Unaligned {
        @Shadow private static Unsafe theInternalUnsafe;

        @Replace
        public short getShort(Object base, long offset) {
            return (offset & 1) == 0
                    ? theInternalUnsafe.getShort(base, offset)
                    : theInternalUnsafe.getShortUnaligned(base, offset);
        }

        @Replace
        public void putShort(Object base, long offset, short value) {
            if ((offset & 1) == 0) {
                theInternalUnsafe.putShort(base, offset, value);
            } else {
                theInternalUnsafe.putShortUnaligned(base, offset, value);
            }
        }

        @Replace
        public short getShort(long address) {
            return getShort(null, address);
        }

        @Replace
        public void putShort(long address, short value) {
            putShort(null, address, value);
        }

        @Replace
        public char getChar(Object base, long offset) {
            return (offset & 1) == 0
                    ? theInternalUnsafe.getChar(base, offset)
                    : theInternalUnsafe.getCharUnaligned(base, offset);
        }

        @Replace
        public void putChar(Object base, long offset, char value) {
            if ((offset & 1) == 0) {
                theInternalUnsafe.putChar(base, offset, value);
            } else {
                theInternalUnsafe.putCharUnaligned(base, offset, value);
            }
        }

        @Replace
        public char getChar(long address) {
            return getChar(null, address);
        }

        @Replace
        public void putChar(long address, char value) {
            putChar(null, address, value);
        }

        @Replace
        public int getInt(Object base, long offset) {
            return (offset & 3) == 0
                    ? theInternalUnsafe.getInt(base, offset)
                    : theInternalUnsafe.getIntUnaligned(base, offset);
        }

        @Replace
        public void putInt(Object base, long offset, int value) {
            if ((offset & 3) == 0) {
                theInternalUnsafe.putInt(base, offset, value);
            } else {
                theInternalUnsafe.putIntUnaligned(base, offset, value);
            }
        }

        @Replace
        public int getInt(long address) {
            return getInt(null, address);
        }

        @Replace
        public void putInt(long address, int value) {
            putInt(null, address, value);
        }

        @Replace
        public long getLong(Object base, long offset) {
            return (offset & 7) == 0
                    ? theInternalUnsafe.getLong(base, offset)
                    : theInternalUnsafe.getLongUnaligned(base, offset);
        }

        @Replace
        public void putLong(Object base, long offset, long value) {
            if ((offset & 7) == 0) {
                theInternalUnsafe.putLong(base, offset, value);
            } else {
                theInternalUnsafe.putLongUnaligned(base, offset, value);
            }
        }

        @Replace
        public long getLong(long address) {
            return getLong(null, address);
        }

        @Replace
        public void putLong(long address, long value) {
            putLong(null, address, value);
        }
    }
}
