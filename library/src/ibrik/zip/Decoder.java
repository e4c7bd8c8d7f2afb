package ibrik.zip;

import static ibrik.zip.Format.LONGEST_CODE;

/** A Huffman code for reading: a table for the short words, and a search by length for the rest. */
final class Decoder {
    /** A symbol that no alphabet has. Its word is one bit long. */
    static final int INVALID = 0xfff;

    private static final int TABLE_BITS = 9;

    private final char[] table = new char[1 << TABLE_BITS];
    private final char[] counts = new char[LONGEST_CODE + 1];
    /** In the order of their words. */
    private final char[] symbols;
    private final int used;
    /** What is left of the space of words. It is negative if there are too many. */
    private final int spare;

    Decoder(byte[] lengths, int from, int count) {
        for (int symbol = 0; symbol < count; symbol++) {
            counts[lengths[from + symbol]]++;
        }
        int[] places = new int[LONGEST_CODE + 2];
        int space = 1 << LONGEST_CODE;
        for (int length = 1; length <= LONGEST_CODE; length++) {
            places[length + 1] = places[length] + counts[length];
            space -= counts[length] << LONGEST_CODE - length;
        }
        spare = space;
        used = count - counts[0];
        symbols = new char[used];
        char[] words = Format.codeWords(lengths, from, count);
        for (int symbol = 0; symbol < count; symbol++) {
            int length = lengths[from + symbol];
            if (length != 0) {
                symbols[places[length]++] = (char) symbol;
            }
            if (length != 0 && length <= TABLE_BITS) {
                for (int index = words[symbol]; index < table.length; index += 1 << length) {
                    table[index] = (char) (symbol << 4 | length);
                }
            }
        }
    }

    boolean isEmpty() {
        return used == 0;
    }

    boolean isComplete() {
        return spare == 0;
    }

    /** A block's code may also have no word, or a single one of one bit. */
    boolean suitsBlock() {
        return spare == 0 || used == 0 || used == 1 && counts[1] == 1;
    }

    /** The symbol that these bits start with, times 16, plus the length of its word. */
    int decode(int bits) {
        int entry = table[bits & (1 << TABLE_BITS) - 1];
        return entry != 0 ? entry : search(bits);
    }

    private int search(int bits) {
        int rank = 0;
        for (int length = 1, place = 0; length <= LONGEST_CODE; length++, bits >>>= 1) {
            rank = rank << 1 | bits & 1;
            if (rank < counts[length]) {
                return symbols[place + rank] << 4 | length;
            }
            rank -= counts[length];
            place += counts[length];
        }
        return INVALID << 4 | 1;
    }
}
