package ibrik.zip;

/**
 * A Huffman code for writing.
 *
 * <p>Many codes are equally good. This is the one that zlib chooses, which follows from how a binary
 * heap orders equal weights, and from which words make room when some would be too long.
 */
final class Encoder {
    final byte[] lengths;
    /** One more than the last symbol that has a word. */
    final int size;
    private final char[] words;

    Encoder(byte[] lengths) {
        this.lengths = lengths;
        words = Format.codeWords(lengths, 0, lengths.length);
        int end = lengths.length;
        while (lengths[end - 1] == 0) {
            end--;
        }
        size = end;
    }

    static Encoder forCounts(int[] counts, int longestWord) {
        return new Encoder(new Tree(counts).lengths(longestWord));
    }

    void write(BitOutput output, int symbol) {
        output.write(words[symbol], lengths[symbol]);
    }

    /** In bits, of symbols that occur so often. */
    int cost(int[] counts) {
        int bits = 0;
        for (int symbol = 0; symbol < counts.length; symbol++) {
            bits += counts[symbol] * lengths[symbol];
        }
        return bits;
    }

    /** Its nodes are the symbols, and after them those that join two others. */
    private static final class Tree {
        /** A key is a node's weight and then its height, so of two equals the flatter goes first. */
        private static final int HEIGHT_BITS = 8;
        private static final int HEIGHT_MASK = (1 << HEIGHT_BITS) - 1;

        private final int symbols;
        private final int[] keys;
        private final char[] parents;
        /** The nodes as they left the heap: the lightest first, and the root last. */
        private final char[] order;
        private int ordered;
        /** It starts at index 1. */
        private final char[] heap;
        private int heapSize;

        Tree(int[] counts) {
            symbols = counts.length;
            keys = new int[2 * symbols];
            parents = new char[2 * symbols];
            order = new char[2 * symbols];
            heap = new char[symbols + 1];
            int last = -1;
            for (int symbol = 0; symbol < symbols; symbol++) {
                if (counts[symbol] != 0) {
                    addLeaf(symbol, counts[symbol]);
                    last = symbol;
                }
            }
            // Some readers refuse a code of fewer than two words.
            while (heapSize < 2) {
                addLeaf(last < 2 ? ++last : 0, 1);
            }
            for (int place = heapSize / 2; place > 0; place--) {
                sink(place);
            }
            for (int joint = symbols; heapSize > 1; joint++) {
                joinLightest(joint);
            }
            order[ordered++] = heap[1];
        }

        private void addLeaf(int symbol, int weight) {
            keys[symbol] = weight << HEIGHT_BITS;
            heap[++heapSize] = (char) symbol;
        }

        private void joinLightest(int joint) {
            char first = order[ordered++] = heap[1];
            heap[1] = heap[heapSize--];
            sink(1);
            char second = order[ordered++] = heap[1];
            int height = 1 + Math.max(keys[first] & HEIGHT_MASK, keys[second] & HEIGHT_MASK);
            keys[joint] = (keys[first] & ~HEIGHT_MASK) + (keys[second] & ~HEIGHT_MASK) + height;
            heap[1] = parents[first] = parents[second] = (char) joint;
            sink(1);
        }

        private void sink(int place) {
            char node = heap[place];
            for (int child = 2 * place; child <= heapSize; place = child, child *= 2) {
                if (child < heapSize && keys[heap[child + 1]] <= keys[heap[child]]) {
                    child++;
                }
                if (keys[node] <= keys[heap[child]]) {
                    break;
                }
                heap[place] = heap[child];
            }
            heap[place] = node;
        }

        byte[] lengths(int longest) {
            byte[] depths = new byte[2 * symbols];
            int[] leavesAt = new int[longest + 1];
            int tooDeep = 0;
            for (int index = ordered - 2; index >= 0; index--) {
                int node = order[index];
                int depth = depths[parents[node]] + 1;
                tooDeep += depth > longest ? 1 : 0;
                depths[node] = (byte) Math.min(depth, longest);
                leavesAt[depths[node]] += node < symbols ? 1 : 0;
            }
            if (tooDeep > 0) {
                makeRoom(leavesAt, tooDeep);
                for (int index = 0, depth = longest; index < ordered; index++) {
                    if (order[index] < symbols) {
                        while (leavesAt[depth] == 0) {
                            depth--;
                        }
                        leavesAt[depth]--;
                        depths[order[index]] = (byte) depth;
                    }
                }
            }
            return java.util.Arrays.copyOf(depths, symbols);
        }

        /** The deepest leaf above the last level moves down, and takes one from there as its sibling. */
        private static void makeRoom(int[] leavesAt, int tooDeep) {
            int longest = leavesAt.length - 1;
            for (; tooDeep > 0; tooDeep -= 2) {
                int depth = longest - 1;
                while (leavesAt[depth] == 0) {
                    depth--;
                }
                leavesAt[depth]--;
                leavesAt[depth + 1] += 2;
                leavesAt[longest]--;
            }
        }
    }
}
