package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;

/**
 * {@code fma} in floating point, where the JDK's own goes through {@code BigDecimal}. A sum that is
 * rounded to odd keeps in its last bit whether it was exact, so that rounding it again does no harm.
 */
@Patch("java.lang.Math")
final class MathPatch {
    @Original("fma")
    @Cold
    private static native double fmaOfAnySize(double a, double b, double c);

    @Replace
    public static float fma(float a, float b, float c) {
        double product = (double) a * b;
        return (float) (Double.isFinite(product + c) ? sumToOdd(product, c) : product + c);
    }

    /** Within these bounds nothing overflows, and the parts of the product lose no bits. */
    @Replace
    public static double fma(double a, double b, double c) {
        double product = a * b;
        if (a == 0 || b == 0) {
            return product + c;
        }
        double least = Math.min(Math.abs(a), Math.abs(b));
        double greatest = Math.max(Math.abs(a), Math.abs(b));
        if (!(least > 0x1p-450 && greatest < 0x1p450 && Math.abs(c) < 0x1p900)) {
            return fmaOfAnySize(a, b, c);
        }
        double aHigh = upperHalf(a);
        double bHigh = upperHalf(b);
        double aLow = a - aHigh;
        double bLow = b - bHigh;
        double lost = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
        return product + c + sumToOdd(lostInSum(product, c), lost);
    }

    /** Rounds to 26 bits, so that the product of two such halves is exact. */
    @Add
    @Inline
    private static double upperHalf(double value) {
        double scaled = value * (0x1p27 + 1);
        return scaled - (scaled - value);
    }

    /** Exactly what {@code a + b} rounds away. */
    @Add
    @Inline
    private static double lostInSum(double a, double b) {
        double sum = a + b;
        double share = sum - a;
        return a - (sum - share) + (b - share);
    }

    @Add
    @Inline
    private static double sumToOdd(double a, double b) {
        double lost = lostInSum(a, b);
        long bits = Double.doubleToRawLongBits(a + b);
        // Where the signs differ, the sum was rounded away from zero.
        long towardsZero = (bits ^ Double.doubleToRawLongBits(lost)) >> Long.SIZE - 1;
        return lost == 0 ? a + b : Double.longBitsToDouble(bits + towardsZero | 1);
    }
}
