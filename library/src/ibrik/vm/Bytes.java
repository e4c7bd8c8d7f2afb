package ibrik.vm;

/** What stored formats are made of: little-endian words and CRC-32. It runs on any JVM. */
public final class Bytes {
    /** What each value of four bits leaves. A table for eight would take a KiB. */
    private static final int[] REMAINDERS = new int[16];

    static {
        for (int nibble = 0; nibble < REMAINDERS.length; nibble++) {
            int remainder = nibble;
            for (int bit = 0; bit < 4; bit++) {
                remainder = remainder >>> 1 ^ (-(remainder & 1) & 0xedb88320);
            }
            REMAINDERS[nibble] = remainder;
        }
    }

    private Bytes() {}

    public static int crc(byte[] bytes, int from, int to) {
        int crc = ~0;
        for (int at = from; at < to; at++) {
            crc ^= bytes[at] & 0xff;
            crc = crc >>> 4 ^ REMAINDERS[crc & 15];
            crc = crc >>> 4 ^ REMAINDERS[crc & 15];
        }
        return ~crc;
    }

    public static int getInt(byte[] bytes, int at) {
        return bytes[at] & 0xff | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16
                | bytes[at + 3] << 24;
    }

    public static void putInt(byte[] bytes, int at, int value) {
        for (int index = 0; index < 4; index++) {
            bytes[at + index] = (byte) (value >> 8 * index);
        }
    }

    public static boolean startsWith(byte[] bytes, String ascii) {
        for (int at = 0; at < ascii.length(); at++) {
            if (at == bytes.length || bytes[at] != ascii.charAt(at)) {
                return false;
            }
        }
        return true;
    }
}
