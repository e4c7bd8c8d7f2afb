package ibrik.zip;

import ibrik.patch.ReadOnly;

/** The checksums of gzip (RFC 1952) and of the zlib format (RFC 1950). */
public final class Checksums {
    private static final int POLYNOMIAL = 0xedb88320;
    @ReadOnly private static final int[] REMAINDERS = remainders();

    private static final int MODULUS = 65521;
    /** After no more bytes than these, both sums still fit in 31 bits. */
    private static final int RUN = 3800;

    private Checksums() {}

    private static int[] remainders() {
        int[] table = new int[256];
        for (int value = 0; value < table.length; value++) {
            int remainder = value;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                remainder = remainder >>> 1 ^ -(remainder & 1) & POLYNOMIAL;
            }
            table[value] = remainder;
        }
        return table;
    }

    public static int crc(int crc, int value) {
        return ~(REMAINDERS[(~crc ^ value) & 0xff] ^ ~crc >>> 8);
    }

    public static int crc(int crc, byte[] bytes, int offset, int length) {
        int remainder = ~crc;
        for (int at = offset; at < offset + length; at++) {
            remainder = REMAINDERS[(remainder ^ bytes[at]) & 0xff] ^ remainder >>> 8;
        }
        return ~remainder;
    }

    public static int adler(int adler, int value) {
        int low = ((adler & 0xffff) + (value & 0xff)) % MODULUS;
        return ((adler >>> 16) + low) % MODULUS << 16 | low;
    }

    public static int adler(int adler, byte[] bytes, int offset, int length) {
        int low = adler & 0xffff;
        int high = adler >>> 16;
        for (int at = offset, end = offset + length; at < end; ) {
            for (int stop = at + Math.min(RUN, end - at); at < stop; at++) {
                low += bytes[at] & 0xff;
                high += low;
            }
            low %= MODULUS;
            high %= MODULUS;
        }
        return high << 16 | low;
    }
}
