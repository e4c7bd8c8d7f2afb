package ibrik.zip;

import java.util.Arrays;

/** Compressed bits that the caller has not yet had room for. */
final class BitOutput {
    private byte[] bytes = new byte[64];
    private int start;
    private int end;
    /** Fewer than eight, which do not yet make a byte. */
    private int bits;
    private int bitCount;

    void clear() {
        start = end = bits = bitCount = 0;
    }

    boolean hasBytes() {
        return start < end;
    }

    /** At most 16 bits, the lowest first. */
    void write(int value, int count) {
        reserve(2);
        bits |= value << bitCount;
        for (bitCount += count; bitCount >= 8; bitCount -= 8, bits >>>= 8) {
            bytes[end++] = (byte) bits;
        }
    }

    void writeBigEndian(int value, int byteCount) {
        for (int shift = 8 * (byteCount - 1); shift >= 0; shift -= 8) {
            write(value >>> shift & 0xff, 8);
        }
    }

    void align() {
        write(0, -bitCount & 7);
    }

    /** How many bytes the header of a stored block would make now. */
    int storedHeaderBytes() {
        return (bitCount + 3 + 7 >> 3) + 4;
    }

    void writeStoredHeader(int length, boolean isLast) {
        write(Format.STORED << 1 | (isLast ? 1 : 0), 3);
        align();
        write(length, 16);
        write(length ^ 0xffff, 16);
    }

    void writeStoredBlock(byte[] source, int offset, int length, boolean isLast) {
        writeStoredHeader(length, isLast);
        reserve(length);
        System.arraycopy(source, offset, bytes, end, length);
        end += length;
    }

    void drainTo(Transfer transfer) {
        int count = Math.min(end - start, transfer.room());
        transfer.put(bytes, start, count);
        start += count;
        if (start == end) {
            start = end = 0;
        }
    }

    private void reserve(int count) {
        if (end + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end + count, 2 * bytes.length));
        }
    }
}
