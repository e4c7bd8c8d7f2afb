package ibrik.vm;

import ibrik.patch.Inline;

/**
 * Searches, compares and fills arrays of numbers eight bytes at a time, by offsets in bytes. Nothing
 * is checked. These are ordinary loops: they poll, and where there are vectors they get those too.
 *
 * <p>No byte after a range is touched. The last word is read so that it ends with the range, which
 * may make it start in the array's header.
 */
public final class Words {
    /** A one in each element, for elements of one, two and four bytes. */
    public static final long BYTES = 0x0101010101010101L;
    public static final long CHARS = 0x0001000100010001L;
    public static final long INTS = 0x0000000100000001L;

    private static final int WORD = Long.BYTES;

    private Words() {}

    /** How many bytes are the same before the first that differs; all of them if none does. */
    public static int agreement(Object left, int from, Object right, int to, int bytes) {
        int at = 0;
        for (int last = bytes - WORD; at < last; at += WORD) {
            long leftWord = Raw.getLongUnaligned(left, from + at);
            long rightWord = Raw.getLongUnaligned(right, to + at);
            if (leftWord != rightWord) {
                return at + firstByte(leftWord ^ rightWord);
            }
        }
        long difference = endingAt(left, from + bytes) ^ endingAt(right, to + bytes);
        return Math.min(bytes, at + firstByte(lastBytes(difference, bytes - at)));
    }

    /** The offset of the first byte with this value; at least {@code end} if there is none. */
    public static int findByte(Object array, int from, int end, int value) {
        return find(array, from, end, (value & 0xff) * BYTES, BYTES, Byte.SIZE);
    }

    /** Likewise for two bytes, an even number of bytes from the start. */
    public static int findChar(Object array, int from, int end, int value) {
        return find(array, from, end, (value & 0xffff) * CHARS, CHARS, Character.SIZE) & -2;
    }

    @Inline
    private static int find(Object array, int from, int end, long pattern, long ones, int bits) {
        int at = from;
        for (int last = end - WORD; at < last; at += WORD) {
            long found = zeros(Raw.getLongUnaligned(array, at) ^ pattern, ones, bits);
            if (found != 0) {
                return at + firstByte(found);
            }
        }
        long rest = lastBytes(endingAt(array, end) ^ pattern, end - at);
        return at + firstByte(zeros(rest, ones, bits));
    }

    /** Like {@link #findByte}, where another byte must follow at a distance, perhaps after the end. */
    public static int findPair(Object array, int from, int end, int first, int second, int distance) {
        long firsts = (first & 0xff) * BYTES;
        long seconds = (second & 0xff) * BYTES;
        int at = from;
        for (int last = end - WORD; at < last; at += WORD) {
            long word = Raw.getLongUnaligned(array, at) ^ firsts
                    | Raw.getLongUnaligned(array, at + distance) ^ seconds;
            long found = zeros(word, BYTES, Byte.SIZE);
            if (found != 0) {
                return at + firstByte(found);
            }
        }
        long word = endingAt(array, end) ^ firsts | endingAt(array, end + distance) ^ seconds;
        return at + firstByte(zeros(lastBytes(word, end - at), BYTES, Byte.SIZE));
    }

    /** The range is not empty. */
    public static boolean hasNegativeByte(Object array, int from, int end) {
        long signs = BYTES << Byte.SIZE - 1;
        int at = from;
        for (int last = end - WORD; at < last; at += WORD) {
            if ((Raw.getLongUnaligned(array, at) & signs) != 0) {
                return true;
            }
        }
        return (lastBytes(endingAt(array, end), end - at) & signs) != 0;
    }

    /** The pattern repeats one element. No element is written in parts. */
    public static void fill(Object array, int from, int end, long pattern) {
        int bytes = end - from;
        if (bytes >= WORD) {
            Raw.putLongUnaligned(array, from, pattern);
            for (int at = from + WORD & -WORD, last = end - WORD; at < last; at += WORD) {
                Raw.putLong(array, at, pattern);
            }
            Raw.putLongUnaligned(array, end - WORD, pattern);
        } else if (bytes >= Integer.BYTES) {
            Raw.putIntUnaligned(array, from, (int) pattern);
            Raw.putIntUnaligned(array, end - Integer.BYTES, (int) pattern);
        } else if (bytes == Character.BYTES && (from & 1) == 0) {
            Raw.putChar(array, from, (char) pattern);
        } else if (bytes > 0) {
            Raw.putByte(array, from, (byte) pattern);
            Raw.putByte(array, from + (bytes >> 1), (byte) pattern);
            Raw.putByte(array, end - 1, (byte) pattern);
        }
    }

    @Inline
    private static long endingAt(Object array, int end) {
        return Raw.getLongUnaligned(array, end - WORD);
    }

    /** The last one to eight bytes of a word, moved to its start. A count of none gives all eight. */
    @Inline
    private static long lastBytes(long word, int count) {
        return word >>> -count * Byte.SIZE;
    }

    /** Sets the top bit of the first element that is zero, and none before it. */
    @Inline
    private static long zeros(long word, long ones, int bits) {
        return word - ones & ~word & ones << bits - 1;
    }

    /** The index of the first byte that is not zero; eight if there is none. */
    @Inline
    private static int firstByte(long word) {
        return Long.numberOfTrailingZeros(word) >>> 3;
    }
}
