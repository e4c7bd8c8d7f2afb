package ibrik.vm.invoke;

import ibrik.patch.Inline;
import ibrik.vm.Raw;
import jdk.internal.misc.Unsafe;

/** Loads and stores of {@link Bits}. Where the kind is a constant, each is one instruction. */
final class Memory {
    private Memory() {}

    /** The logarithm of the size. */
    @Inline
    static int shift(char kind) {
        return switch (kind) {
            case 'Z', 'B' -> 0;
            case 'C', 'S' -> 1;
            case 'J', 'D' -> 3;
            default -> 2;
        };
    }

    @Inline
    static long load(Object base, int at, char kind) {
        return switch (kind) {
            case 'Z', 'B' -> Raw.getByte(base, at);
            case 'C' -> Raw.getChar(base, at);
            case 'S' -> Raw.getShort(base, at);
            case 'J', 'D' -> Raw.getLong(base, at);
            default -> Raw.getInt(base, at);
        };
    }

    @Inline
    static void store(Object base, int at, char kind, long bits) {
        switch (kind) {
            case 'Z', 'B' -> Raw.putByte(base, at, (byte) bits);
            case 'C', 'S' -> Raw.putShort(base, at, (short) bits);
            case 'J', 'D' -> Raw.putLong(base, at, bits);
            default -> Raw.putInt(base, at, (int) bits);
        }
    }

    @Inline
    static long loadVolatile(Object base, int at, char kind) {
        return switch (kind) {
            case 'Z', 'B' -> Raw.getByteVolatile(base, at);
            case 'C' -> Raw.getCharVolatile(base, at);
            case 'S' -> Raw.getShortVolatile(base, at);
            case 'J', 'D' -> Raw.getLongVolatile(base, at);
            default -> Raw.getIntVolatile(base, at);
        };
    }

    @Inline
    static void storeVolatile(Object base, int at, char kind, long bits) {
        switch (kind) {
            case 'Z', 'B' -> Raw.putByteVolatile(base, at, (byte) bits);
            case 'C', 'S' -> Raw.putShortVolatile(base, at, (short) bits);
            case 'J', 'D' -> Raw.putLongVolatile(base, at, bits);
            default -> Raw.putIntVolatile(base, at, (int) bits);
        }
    }

    @Inline
    static boolean swap(Object base, int at, char kind, long old, long bits) {
        return switch (kind) {
            case 'Z', 'B' -> Unsafe.getUnsafe().compareAndSetByte(base, at, (byte) old, (byte) bits);
            case 'C', 'S' -> Unsafe.getUnsafe().compareAndSetShort(base, at, (short) old, (short) bits);
            case 'J', 'D' -> Raw.compareAndSetLong(base, at, old, bits);
            default -> Raw.compareAndSetInt(base, at, (int) old, (int) bits);
        };
    }

    /** The kind is wider than a byte. */
    @Inline
    static long loadUnaligned(Object base, int at, char kind) {
        if (shift(kind) == 3) return Raw.getLongUnaligned(base, at);
        if (shift(kind) == 2) return Raw.getIntUnaligned(base, at);
        int bits = Raw.getByte(base, at) & 0xff | Raw.getByte(base, at + 1) << 8;
        return kind == 'C' ? (char) bits : bits;
    }

    @Inline
    static void storeUnaligned(Object base, int at, char kind, long bits) {
        if (shift(kind) == 3) {
            Raw.putLongUnaligned(base, at, bits);
        } else if (shift(kind) == 2) {
            Raw.putIntUnaligned(base, at, (int) bits);
        } else {
            Raw.putByte(base, at, (byte) bits);
            Raw.putByte(base, at + 1, (byte) (bits >> 8));
        }
    }

    /** The same value in the other byte order. */
    @Inline
    static long reverse(long bits, char kind) {
        if (shift(kind) == 3) return Long.reverseBytes(bits);
        int reversed = Integer.reverseBytes((int) bits);
        return kind == 'C' ? reversed >>> 16 : kind == 'S' ? reversed >> 16 : reversed;
    }
}
