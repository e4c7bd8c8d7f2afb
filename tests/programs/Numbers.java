/**
 * Every operation on {@code long}, {@code float} and {@code double}, on operands that lie where arithmetic
 * goes wrong: at the ends of words and exponents, with long runs of equal bits, and close to each other.
 */
class Numbers {
    static final int TRIALS = 10_000;
    static final int[] EXPONENTS = {0, 1, 2, 53, 511, 873, 874, 896, 897, 1023, 1054, 1075, 1086, 1150, 1535, 2046, 2047};

    interface OfLongs {
        long apply(long a, long b);
    }

    interface OfDoubles {
        double apply(double a, double b);
    }

    static long state = 1;

    static long random() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return state ^ state >>> 29;
    }

    static int below(int bound) {
        return (int) (random() >>> 40) % bound;
    }

    static long someLong() {
        long bits = switch (below(6)) {
            case 0 -> 0;
            case 1 -> 1L << below(64);
            case 2 -> -1L << below(64) ^ -1L << below(64);
            case 3 -> random() << below(64);
            case 4 -> random() >>> below(64);
            default -> random();
        };
        return (below(2) == 0 ? bits : -bits) + (below(3) == 0 ? below(3) - 1 : 0);
    }

    static double someDouble(double other) {
        long exponent = switch (below(4)) {
            case 0 -> EXPONENTS[below(EXPONENTS.length)];
            case 1 -> EXPONENTS[below(EXPONENTS.length)] + below(5) - 2;
            case 2 -> Math.getExponent(other) + 1023 + (below(113) - 56) / (1 + below(3) * 20);
            default -> below(2048);
        };
        long fraction = below(8) == 0 && other == other ? Double.doubleToLongBits(other) + below(3) - 1 : someLong();
        return Double.longBitsToDouble((long) below(2) << 63 | (exponent & 0x7ff) << 52 | fraction << 12 >>> 12);
    }

    static void longs(String name, OfLongs operation) {
        long digest = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            digest = Long.rotateLeft(digest, 5) * 31 + operation.apply(someLong(), someLong());
        }
        System.out.println(name + " " + digest);
    }

    static void doubles(String name, OfDoubles operation) {
        longs(name, (a, b) -> {
            double first = someDouble(a);
            return Double.doubleToLongBits(operation.apply(first, someDouble(first)));
        });
    }

    static int bits(boolean... flags) {
        int bits = 0;
        for (boolean flag : flags) bits = bits << 1 | (flag ? 1 : 0);
        return bits;
    }

    public static void main(String[] args) {
        longs("sums", (a, b) -> (a + b) * 3 ^ a - b ^ -a ^ 7 - b ^ a + 0xffff_ffffL ^ a - (1L << 32));
        longs("products", (a, b) -> a * b ^ (long) (int) a * (int) b ^ (a & 0xffff_ffffL) * (b >>> 32) ^ a * 1000);
        longs("upperProduct", Math::multiplyHigh);
        longs("quotient", (a, b) -> b == 0 ? 0 : a / b);
        longs("remainder", (a, b) -> b == 0 ? 0 : a % b);
        longs("constantDivisors", (a, b) -> a / 10 ^ a % 1_000_000_007 ^ a / -7 ^ b / 4096 ^ b % (1L << 40));
        longs("unsigned", (a, b) -> (int) b == 0 ? 0
                : Long.divideUnsigned(a, b) ^ Integer.divideUnsigned((int) a, (int) b)
                        ^ Integer.remainderUnsigned((int) a, (int) b));
        longs("shifts", (a, b) -> a << b ^ (a >> b) * 3 ^ (a >>> b) * 5 ^ Long.rotateLeft(a, (int) b) * 7);
        longs("constantShifts", (a, b) -> a << 1 ^ a >> 31 ^ a >>> 32 ^ b << 33 ^ b >> 63 ^ Long.rotateRight(b, 45));
        longs("counts", (a, b) -> Long.numberOfLeadingZeros(a) * 99 + Long.numberOfTrailingZeros(a)
                ^ Long.reverseBytes(b) ^ Long.bitCount(b));
        longs("longOrder", (a, b) -> bits(a < b, a <= b, a > b, a == b, a > 5, a <= -1, a >= 1L << 32, b < 0,
                a <= Long.MAX_VALUE - 1, Long.compareUnsigned(a, b) < 0) ^ Math.min(a, b) ^ Math.abs(a));
        longs("longToDouble", (a, b) -> Double.doubleToLongBits(a) ^ Double.doubleToLongBits((int) b));
        longs("longToFloat", (a, b) -> Float.floatToIntBits(a) * 31L + Float.floatToIntBits((int) b));
        longs("fromFloat", (a, b) -> {
            float number = Float.intBitsToFloat((int) a);
            return Double.doubleToLongBits(number) ^ (long) number * 31 ^ (int) number;
        });
        doubles("add", (a, b) -> a + b);
        doubles("subtract", (a, b) -> a - b);
        doubles("multiply", (a, b) -> a * b);
        doubles("divide", (a, b) -> a / b);
        doubles("root", (a, b) -> Math.sqrt(b < 0 ? Math.abs(a) : a));
        doubles("doubleOrder", (a, b) -> bits(a < b, a <= b, a > b, a >= b, a == b, !(a < b), !(a >= b), a == -a));
        doubles("extremes", (a, b) -> Math.min(a, b) - Math.max(-a, 0.0));
        doubles("rounding", (a, b) -> Math.floor(a) + Math.ceil(b) / 3 + Math.rint(a) / 7);
        doubles("toLong", (a, b) -> Double.longBitsToDouble(((long) a ^ (int) b) * 0x9e37_79b9_7f4a_7c15L >>> 2));
        doubles("toFloat", (a, b) -> (float) a);
        doubles("floats", (a, b) -> (float) Math.sqrt((float) a) + (float) a * (float) b - (float) a / (float) b);
    }
}
