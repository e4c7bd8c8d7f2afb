package ibrik.zip;

import ibrik.patch.ReadOnly;

/** The numbers of the DEFLATE format (RFC 1951), and of the zlib format around it (RFC 1950). */
final class Format {
    static final int WINDOW = 1 << 15;
    static final int SHORTEST_MATCH = 3;
    static final int LONGEST_MATCH = 258;
    static final int LONGEST_CODE = 15;

    static final int STORED = 0;
    static final int FIXED = 1;
    static final int DYNAMIC = 2;

    static final int END_OF_BLOCK = 256;
    static final int FIRST_LENGTH = 257;
    static final int LITERALS_AND_LENGTHS = 286;
    static final int DISTANCES = 30;

    /** The symbols that describe a dynamic block's codes, after those for the lengths 0 to 15. */
    static final int REPEAT = 16;
    static final int FEW_ZEROS = 17;
    static final int MANY_ZEROS = 18;
    static final int DESCRIBERS = 19;

    @ReadOnly
    static final byte[] DESCRIBER_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

    static final int METHOD = 8;
    static final int HAS_DICTIONARY = 0x20;
    static final int HEADER_MODULUS = 31;

    private static final int LAST_LENGTH = 285;

    private Format() {}

    /** The lengths of the fixed code for literals and lengths. Its last two symbols mean nothing. */
    static byte[] fixedLiteralLengths() {
        byte[] lengths = new byte[288];
        for (int symbol = 0; symbol < lengths.length; symbol++) {
            lengths[symbol] = (byte) (symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7);
        }
        return lengths;
    }

    static byte[] fixedDistanceLengths() {
        byte[] lengths = new byte[32];
        java.util.Arrays.fill(lengths, (byte) 5);
        return lengths;
    }

    static int describerBits(int symbol) {
        return symbol < REPEAT ? 0 : symbol == REPEAT ? 2 : symbol == FEW_ZEROS ? 3 : 7;
    }

    static int leastRun(int describer) {
        return describer == MANY_ZEROS ? 11 : 3;
    }

    /** How many extra bits follow a symbol of the first code. */
    static int lengthBits(int symbol) {
        return symbol < FIRST_LENGTH + 8 || symbol == LAST_LENGTH ? 0 : (symbol - FIRST_LENGTH >> 2) - 1;
    }

    static int leastLength(int symbol) {
        int rank = symbol - FIRST_LENGTH;
        return symbol == LAST_LENGTH ? LONGEST_MATCH
                : SHORTEST_MATCH + (rank < 8 ? rank : (4 | rank & 3) << lengthBits(symbol));
    }

    static int lengthSymbol(int length) {
        int excess = length - SHORTEST_MATCH;
        int bits = 29 - Integer.numberOfLeadingZeros(excess | 4);
        return length == LONGEST_MATCH ? LAST_LENGTH : FIRST_LENGTH + 4 * bits + (excess >> bits);
    }

    static int distanceBits(int symbol) {
        return Math.max(0, (symbol >> 1) - 1);
    }

    static int leastDistance(int symbol) {
        return 1 + (symbol < 4 ? symbol : (2 | symbol & 1) << distanceBits(symbol));
    }

    static int distanceSymbol(int distance) {
        int bits = 30 - Integer.numberOfLeadingZeros(distance - 1 | 2);
        return 2 * bits + (distance - 1 >> bits);
    }

    /** The canonical code with these lengths. Each word is reversed, as the stream has it. */
    static char[] codeWords(byte[] lengths, int from, int count) {
        int[] next = new int[LONGEST_CODE + 2];
        for (int symbol = 0; symbol < count; symbol++) {
            next[lengths[from + symbol] + 1]++;
        }
        next[1] = 0;
        for (int length = 2; length <= LONGEST_CODE; length++) {
            next[length] = next[length - 1] + next[length] << 1;
        }
        char[] words = new char[count];
        for (int symbol = 0; symbol < count; symbol++) {
            int length = lengths[from + symbol];
            if (length != 0) {
                words[symbol] = (char) (Integer.reverse(next[length]++) >>> -length);
            }
        }
        return words;
    }
}
