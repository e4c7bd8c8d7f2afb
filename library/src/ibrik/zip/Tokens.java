package ibrik.zip;

import ibrik.patch.ReadOnly;
import java.util.Arrays;

/** The literals and matches of one block, which it writes in the shortest of the three forms. */
final class Tokens {
    private static final int CAPACITY = (1 << 14) - 1;
    private static final int LONGEST_DESCRIBER = 7;

    @ReadOnly private static final Encoder FIXED_LITERALS = new Encoder(Format.fixedLiteralLengths());
    @ReadOnly private static final Encoder FIXED_DISTANCES = new Encoder(Format.fixedDistanceLengths());

    /** A byte, or a distance in the upper half and a length in the lower. */
    private int[] tokens = new int[256];
    private int count;
    private int extraBits;
    private final int[] literalCounts = new int[Format.LITERALS_AND_LENGTHS];
    private final int[] distanceCounts = new int[Format.DISTANCES];

    void clear() {
        count = extraBits = 0;
        Arrays.fill(literalCounts, 0);
        Arrays.fill(distanceCounts, 0);
    }

    boolean isEmpty() {
        return count == 0;
    }

    boolean isFull() {
        return count == CAPACITY;
    }

    void addLiteral(byte value) {
        literalCounts[value & 0xff]++;
        add(value & 0xff);
    }

    void addMatch(int distance, int length) {
        int symbol = Format.lengthSymbol(length);
        int far = Format.distanceSymbol(distance);
        literalCounts[symbol]++;
        distanceCounts[far]++;
        extraBits += Format.lengthBits(symbol) + Format.distanceBits(far);
        add(distance << 16 | length);
    }

    private void add(int token) {
        if (count == tokens.length) {
            tokens = Arrays.copyOf(tokens, 2 * count);
        }
        tokens[count++] = token;
    }

    /** The tokens stand for this part of the text. It starts below 0 if some of it has gone. */
    void writeBlock(BitOutput output, byte[] text, int start, int length, boolean isLast) {
        literalCounts[Format.END_OF_BLOCK] = 1;
        Encoder literals = Encoder.forCounts(literalCounts, Format.LONGEST_CODE);
        Encoder distances = Encoder.forCounts(distanceCounts, Format.LONGEST_CODE);
        Description description = new Description(literals, distances);
        int dynamicBytes = bytes(literals, distances, description.cost());
        int fixedBytes = bytes(FIXED_LITERALS, FIXED_DISTANCES, 0);
        if (start >= 0 && length + 4 <= Math.min(dynamicBytes, fixedBytes)) {
            output.writeStoredBlock(text, start, length, isLast);
        } else if (fixedBytes <= dynamicBytes) {
            output.write(Format.FIXED << 1 | (isLast ? 1 : 0), 3);
            write(output, FIXED_LITERALS, FIXED_DISTANCES);
        } else {
            output.write(Format.DYNAMIC << 1 | (isLast ? 1 : 0), 3);
            description.write(output);
            write(output, literals, distances);
        }
        if (isLast) {
            output.align();
        }
        clear();
    }

    private int bytes(Encoder literals, Encoder distances, int preamble) {
        return 3 + preamble + literals.cost(literalCounts) + distances.cost(distanceCounts) + extraBits + 7 >> 3;
    }

    private void write(BitOutput output, Encoder literals, Encoder distances) {
        for (int index = 0; index < count; index++) {
            int distance = tokens[index] >>> 16;
            int value = tokens[index] & 0xffff;
            if (distance == 0) {
                literals.write(output, value);
                continue;
            }
            int symbol = Format.lengthSymbol(value);
            literals.write(output, symbol);
            output.write(value - Format.leastLength(symbol), Format.lengthBits(symbol));
            int far = Format.distanceSymbol(distance);
            distances.write(output, far);
            output.write(distance - Format.leastDistance(far), Format.distanceBits(far));
        }
        literals.write(output, Format.END_OF_BLOCK);
    }

    /** The lengths of a dynamic block's two codes, in runs. */
    private static final class Description {
        private final int literalCount;
        private final int distanceCount;
        /** Each is a symbol, and above its byte the value of its extra bits. */
        private final char[] items;
        private int itemCount;
        private final int[] counts = new int[Format.DESCRIBERS];
        private final Encoder code;
        private int describerCount = Format.DESCRIBERS;

        Description(Encoder literals, Encoder distances) {
            literalCount = literals.size;
            distanceCount = distances.size;
            items = new char[literalCount + distanceCount];
            describe(literals);
            describe(distances);
            code = Encoder.forCounts(counts, LONGEST_DESCRIBER);
            while (code.lengths[Format.DESCRIBER_ORDER[describerCount - 1]] == 0) {
                describerCount--;
            }
        }

        private void describe(Encoder encoder) {
            for (int at = 0; at < encoder.size; ) {
                int length = encoder.lengths[at];
                int run = 0;
                for (; at < encoder.size && encoder.lengths[at] == length; at++) {
                    run++;
                }
                if (length != 0) {
                    add(length, 0);
                    run--;
                }
                while (run >= 3) {
                    int part = Math.min(run, length == 0 ? 138 : 6);
                    int symbol = length != 0 ? Format.REPEAT : part <= 10 ? Format.FEW_ZEROS : Format.MANY_ZEROS;
                    add(symbol, part - Format.leastRun(symbol));
                    run -= part;
                }
                for (; run > 0; run--) {
                    add(length, 0);
                }
            }
        }

        private void add(int symbol, int extra) {
            counts[symbol]++;
            items[itemCount++] = (char) (extra << 8 | symbol);
        }

        int cost() {
            int bits = 5 + 5 + 4 + 3 * describerCount + code.cost(counts);
            for (int symbol = Format.REPEAT; symbol < Format.DESCRIBERS; symbol++) {
                bits += counts[symbol] * Format.describerBits(symbol);
            }
            return bits;
        }

        void write(BitOutput output) {
            output.write(literalCount - Format.FIRST_LENGTH, 5);
            output.write(distanceCount - 1, 5);
            output.write(describerCount - 4, 4);
            for (int index = 0; index < describerCount; index++) {
                output.write(code.lengths[Format.DESCRIBER_ORDER[index]], 3);
            }
            for (int index = 0; index < itemCount; index++) {
                int symbol = items[index] & 0xff;
                code.write(output, symbol);
                output.write(items[index] >> 8, Format.describerBits(symbol));
            }
        }
    }
}
