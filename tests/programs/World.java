/** The state that generated methods work on. Each method runs once in each of its variants. */
class World {
    static final String VARIANTS = "01234567";
    static final int[] INTS = {0, 1, -1, 7, Integer.MAX_VALUE, Integer.MIN_VALUE, 12345, -77};
    static final int[] COUNTS = {0, 20, 5, 600, 1, 13, 8, 64};
    static final int[] LENGTHS = {24, 64, 9, 800};
    static final IllegalStateException FAILURE = new IllegalStateException();

    interface Shape {
        int scale(int value);
        default int sides() { return 4; }
    }

    static class Cell {
        final int fixed;
        int x, y;
        byte b;
        short s;
        char c;
        long wide;
        Cell next;
        int[] row = table;

        Cell(int x, int y) { this.x = x; this.y = y; fixed = x ^ y; }
        int sum() { return x + y + fixed; }
        int offset(int value) { return value + x; }
        synchronized int add(int value) { return y += value; }
    }

    static class Solid extends Cell implements Shape {
        int z;

        Solid(int z) { super(z, 1); this.z = z; }
        @Override int offset(int value) { return value - z; }
        @Override public int scale(int value) { return value * z; }
    }

    static class Flat implements Shape {
        @Override public int scale(int value) { return value + total; }
    }

    static class Tile extends Flat {
        @Override public int sides() { return total++ & 7; }
    }

    static class Ring implements Shape {
        @Override public int scale(int value) { return risky(value) - 1; }
        @Override public int sides() { return 0; }
    }

    /** Arrays of each type, with sizes around those of vectors and strips. Most have room to spare. */
    static class Rows {
        static final int[] SIZES = {17, 64, 1700, 33, 15, 131, 80, 16};
        static final int[] SPARES = {64, 70, 65, 64, 0, 1, 100, 64};
        static final double[] ODDITIES = {Double.NaN, -0.0, 0.0, 1e30, -1e30, 2.5, -0.5, 1e-42};

        final int size;
        final int[] ints, others;
        final byte[] bytes, octets;
        final short[] shorts;
        final char[] chars;
        final boolean[] flags;
        final long[] longs;
        final float[] floats;
        final double[] doubles;

        Rows(int k) {
            size = SIZES[k];
            int length = size + SPARES[k];
            ints = new int[length];
            others = k % 3 == 1 ? ints : new int[length];
            bytes = new byte[length];
            octets = k % 2 == 0 ? bytes : new byte[length];
            shorts = new short[k == 6 ? size - 30 : length];
            chars = k == 3 ? null : new char[length];
            flags = new boolean[length];
            longs = new long[length];
            floats = new float[length];
            doubles = new double[length];
            long noise = k;
            for (int i = 0; i < length; i++) {
                noise = noise * 6364136223846793005L + 1442695040888963407L;
                int word = i % 11 == 0 ? INTS[i & 7] : (int) (noise >> 32) >> (k & 1) * 20;
                ints[i] = word;
                others[i] ^= word >>> 3;
                bytes[i] = (byte) word;
                octets[i] += i;
                shorts[i % shorts.length] = (short) (word >> 2);
                if (chars != null) chars[i] = (char) (i < 70 ? word & 127 : word);
                longs[i] = noise >> (i & 32);
                doubles[i] = i % 7 == 0 ? ODDITIES[i & 7] : word / 7.0;
                floats[i] = (float) doubles[i];
            }
        }

        long digest() {
            long digest = 0;
            for (int i = 0; i < ints.length; i++) {
                digest = digest * 31 + ints[i] + others[i] * 3L + bytes[i] * 5 + octets[i] * 7 + longs[i];
                digest += shorts[i % shorts.length] * 11 + (chars == null ? 0 : chars[i] * 13) + (flags[i] ? 17 : 0);
                digest += Float.floatToIntBits(floats[i]) * 19L + Double.doubleToLongBits(doubles[i]) * 23;
            }
            return digest;
        }
    }

    interface Subject {
        long run(int a, int b, int n, long l, double x, int[] u, int[] v, Cell p, Cell q, Shape shape);
    }

    static int total;
    static Cell shared;
    static int[] table;
    static byte[] bytes;
    static short[] shorts;
    static char[] chars;
    static long[] longs;
    static boolean[] flags;
    static Cell[] cells;
    static Shape[] shapes;
    static Rows rows;
    static String text;
    static String[] texts = {
        "", "a", "abab", "abcabcabd-abcd", "abcabcabd-abcd", "abcabcabd-abce\u00ff", "ab\u0161cab\u6162",
        "abcd".repeat(50)
    };

    static int sign(int value) { return value < 0 ? -1 : value > 9 ? 1 : 0; }
    static int clamp(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }
    static int bump(int value) { return total += value; }
    static boolean isOdd(int value) { return (value & 1) != 0; }

    static int risky(int value) {
        if ((value & 31) == 5) throw FAILURE;
        return value;
    }

    /**
     * Prints a digest of all that the subject returns, throws and leaves behind. A run for a profile
     * takes only the first variants, so that the others go where the profile says that nothing does.
     * The argument lists the variants, one digit each.
     */
    static void check(long seed, Subject subject, String[] args) {
        String variants = args.length > 0 ? args[0] : VARIANTS;
        long digest = 0;
        for (char variant : variants.toCharArray()) digest = digest * 1000003 + run(subject, variant - '0');
        System.out.println("subject" + seed + " " + digest);
    }

    /** The variants differ in sizes and values, and in what is null or is an alias. */
    private static long run(Subject subject, int k) {
        int length = LENGTHS[k % LENGTHS.length];
        int[] u = new int[length], v = k % 3 == 0 ? u : new int[length + 1];
        total = k;
        table = new int[length + 3];
        bytes = new byte[length];
        shorts = new short[length + 2];
        chars = new char[length];
        longs = new long[length];
        flags = new boolean[length];
        cells = k == 5 ? new Solid[length] : new Cell[length];
        Cell p = k % 2 == 0 ? new Cell(k, 3) : new Solid(k), q = k % 3 == 1 ? p : new Solid(-k);
        p.next = k == 4 ? null : q;
        q.next = p;
        shared = q;
        Shape flat = new Flat();
        shapes = k < 2 ? new Shape[] {flat, flat, flat, flat, flat, flat, flat, new Tile()}
                : new Shape[] {new Ring(), flat, new Tile(), new Solid(k), value -> ~value, flat, new Ring(), null};
        rows = new Rows(k);
        text = texts[k + 3 & 7];
        for (int i = 0; i < length; i++) {
            u[i] = i * k - 7;
            v[i] ^= i * 77777777;
            table[i] = i;
            bytes[i] = (byte) (i * 37);
            shorts[i] = (short) (i * 9999);
            chars[i] = (char) (i * 5555);
            longs[i] = i * 0x123456789L;
            flags[i] = i % 3 == 0;
            cells[i] = p;
        }
        long digest;
        try {
            digest = subject.run(INTS[k], INTS[k * 3 + 1 & 7], COUNTS[k], INTS[k + 2 & 7] * 0x10001L,
                    INTS[k + 5 & 7] / 3.0, u, v, p, q, k < 4 ? new Flat() : new Solid(k));
        } catch (RuntimeException e) {
            digest = e.getClass().getName().hashCode();
        }
        for (int i = 0; i < length; i++) {
            digest = digest * 31 + u[i] + v[i] * 3 + bytes[i] * 5 + shorts[i] * 7 + chars[i] * 11;
            digest += table[i] * 13 + (flags[i] ? 1 : 0);
        }
        for (Cell cell : new Cell[] {p, q}) {
            digest = digest * 31 + cell.x + cell.y * 3 + cell.b * 5 + cell.s * 7 + cell.c * 11 + cell.wide;
        }
        digest = digest * 31 + (shared == null ? 0 : shared.sum());
        return (digest * 31 + rows.digest()) * 31 + total;
    }
}
