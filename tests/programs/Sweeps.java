import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/**
 * The library's bulk operations at every small length and alignment, and at lengths around a vector
 * loop's turn and its strip. Each prints a digest of its results.
 */
class Sweeps {
    static final int[] LONG_LENGTHS = {63, 64, 65, 127, 128, 136, 137, 143, 144, 200, 264, 1025, 9000};
    /** What the builder computes in its interpreter must agree too. */
    static final long AT_BUILD_TIME = ("abcabcabd-abcd".indexOf("abd-") * 31L + "abcdefghijk".compareTo("abcdefghiJ"))
            * 31 + filled(13);

    static long digest;
    /** The program is given an argument on a board with little memory. */
    static boolean isCramped;

    interface Sweep { void run(int from, int length, int mark); }

    static void note(long value) { digest = digest * 1000003 + value; }

    static int filled(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, 1, length - 1, (byte) -3);
        return Arrays.hashCode(bytes);
    }

    /** The mark is a place in the range, or just after it. */
    static void sweep(String name, Sweep sweep) {
        digest = 0;
        for (int from = 0; from < 9; from++) {
            for (int length = 0; length < 27; length++) {
                for (int mark = 0; mark <= length; mark++) sweep.run(from, length, mark);
            }
        }
        for (int length : LONG_LENGTHS) {
            if (isCramped && length > 1000) break;
            for (int mark : new int[] {0, 17, length / 2, length - 9, length - 1, length}) {
                sweep.run(mark % 7, length, mark);
            }
        }
        System.out.println(name + " " + digest);
    }

    /** Letters, with one other character. */
    static String text(int length, int at, char other, char last) {
        char[] chars = new char[length + 1];
        for (int i = 0; i < length; i++) chars[i] = (char) ('a' + (i & 3));
        chars[at] = other;
        if (length > 0 && last != 0) chars[length - 1] = last;
        return new String(chars, 0, length);
    }

    static void fill(int from, int length, int mark) {
        if (mark != length) return;
        int to = from + length, size = to + from % 3;
        boolean[] flags = new boolean[size];
        byte[] bytes = new byte[size];
        char[] chars = new char[size];
        short[] shorts = new short[size];
        int[] ints = new int[size];
        long[] longs = new long[size];
        Arrays.fill(shorts, (short) -5);
        Arrays.fill(flags, from, to, true);
        Arrays.fill(bytes, from, to, (byte) -2);
        Arrays.fill(chars, from, to, '\ufe01');
        Arrays.fill(shorts, from, to, (short) -300);
        Arrays.fill(ints, from, to, -70000);
        Arrays.fill(longs, from, to, -1L << 40);
        note(Arrays.deepHashCode(new Object[] {flags, bytes, chars, shorts, ints, longs}));
    }

    static void mismatch(int from, int length, int mark) {
        byte[] bytes = new byte[from + length + 1], others = new byte[length + 3];
        char[] chars = new char[from + length + 1];
        double[] doubles = new double[length + 1];
        bytes[from + mark] = (byte) 0x80;
        chars[from + mark] = 0x100;
        doubles[mark] = -0.0;
        others[2] = 1;
        note(Arrays.mismatch(bytes, from, from + length, others, 3, 3 + length));
        note(Arrays.compare(chars, from, from + length, new char[length], 0, length));
        note(Arrays.mismatch(doubles, new double[length]));
    }

    static void compare(int from, int length, int mark) {
        for (char last : new char[] {0, '\u0416'}) {
            String left = text(length, mark, '\u00e9', last), right = text(length + from % 2, length, 'a', last);
            note(left.compareTo(right) * 31L + right.compareTo(left));
            note((left.equals(right) ? 1 : 0) + 2L * left.hashCode());
            note(new StringBuilder(left).compareTo(new StringBuilder(right)));
        }
    }

    static void search(int from, int length, int mark) {
        for (char last : new char[] {0, '\u7878'}) {
            String text = text(length, mark, 'x', last);
            for (int unit : new int[] {'x', 'y', 'w', 0, 0x178, 0x7878, -1}) note(text.indexOf(unit, from - 1));
            for (String pattern : new String[] {"x", "dx", "xbc", "axcd", "abcdabcdx", "d\0"}) {
                note(text.indexOf(pattern, from - 1));
            }
            note(new StringBuilder(text + "x").deleteCharAt(length).indexOf("x", from));
        }
    }

    static void recode(int from, int length, int mark) {
        byte[] bytes = text(from + length + 1, from + mark, '\u00e9', '\0').getBytes(StandardCharsets.ISO_8859_1);
        note(new String(bytes, from, length, StandardCharsets.UTF_8).hashCode());
        String wide = text(from + length + 1, from + mark, '\u0100', '\0');
        note(wide.substring(from, from + length).hashCode());
        note(Arrays.hashCode(wide.getBytes(StandardCharsets.ISO_8859_1)));
        note(Arrays.hashCode(new String(bytes, StandardCharsets.ISO_8859_1).toCharArray()));
        note((new String(bytes, from, length, StandardCharsets.ISO_8859_1) + '\u0416').hashCode());
    }

    static void copy(int from, int length, int mark) {
        byte[] bytes = new byte[length + 40];
        int[] ints = new int[length + 40];
        for (int i = 0; i < bytes.length; i++) ints[i] = bytes[i] = (byte) (i * 7 + 1);
        note(Arrays.hashCode(Arrays.copyOfRange(bytes, from, from + length)));
        note(Arrays.hashCode(Arrays.copyOfRange(bytes, bytes.length - mark, bytes.length + from)));
        System.arraycopy(bytes, from, bytes, mark % 19, length);
        System.arraycopy(ints, from, ints, mark % 19, length);
        note(Arrays.hashCode(bytes) * 31L + Arrays.hashCode(ints));
    }

    static void buffer(int from, int length, int mark) {
        ByteBuffer buffer = ByteBuffer.allocate(from + length + 12);
        buffer.order(mark % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        buffer.putLong(from, 0x8899aabbccddeeffL).putInt(from + mark, 0x81828384);
        note(buffer.getLong(mark) + buffer.getInt(from + 1) + Arrays.hashCode(buffer.array()));
    }

    /** Moduli of all ones, and of a single one between zeros, make the longest carries. */
    static void powers() {
        digest = 0;
        Random random = new Random(1);
        for (int bits = 2; bits < 600; bits += 1 + bits / 16) {
            BigInteger top = BigInteger.ONE.shiftLeft(bits), any = new BigInteger(bits, random);
            for (BigInteger modulus : new BigInteger[] {top.subtract(BigInteger.ONE), top.setBit(0), any.setBit(0)}) {
                BigInteger exponent = new BigInteger(40, random);
                note(any.modPow(exponent, modulus).hashCode());
                note(modulus.subtract(BigInteger.TWO).modPow(exponent, modulus).hashCode());
            }
        }
        note(BigInteger.TEN.modPow(BigInteger.TEN.pow(20), BigInteger.ONE.shiftLeft(256).subtract(BigInteger.ONE)).hashCode());
        System.out.println("powers " + digest);
    }

    /** Short significands make ties, and an addend near the product makes it cancel. */
    static void fusedSums() {
        digest = 0;
        Random random = new Random(2);
        double[] edges = {0.0, -0.0, 1, -3, 1e-45, 3e38, 0x1.8p-449, 1e-300, 1e300, Double.MIN_VALUE, 1 / 0.0, 0 / 0.0};
        for (double a : edges) for (double b : edges) for (double c : edges) noteFused(a, b, c);
        for (int i = 0; i < 20_000; i++) {
            double a = sparse(random), b = sparse(random);
            noteFused(a, b, i % 3 == 0 ? -a * b : Math.scalb(sparse(random), random.nextInt(240) - 120));
        }
        System.out.println("fused " + digest);
    }

    static double sparse(Random random) {
        double fraction = random.nextBoolean() ? random.nextDouble() : Math.scalb(1.0, -random.nextInt(53));
        return random.nextBoolean() ? 1 + fraction : fraction - 2;
    }

    static void noteFused(double a, double b, double c) {
        note(Double.doubleToLongBits(Math.fma(a, b, c)));
        note(Float.floatToIntBits(Math.fma((float) a, (float) b, (float) c)));
    }

    public static void main(String[] args) {
        isCramped = args.length > 0;
        System.out.println("initializer " + AT_BUILD_TIME);
        sweep("fill", Sweeps::fill);
        sweep("mismatch", Sweeps::mismatch);
        sweep("compare", Sweeps::compare);
        sweep("search", Sweeps::search);
        sweep("recode", Sweeps::recode);
        sweep("copy", Sweeps::copy);
        sweep("buffer", Sweeps::buffer);
        powers();
        fusedSums();
    }
}
