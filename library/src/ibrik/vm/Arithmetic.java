package ibrik.vm;

import ibrik.patch.Inline;
import ibrik.patch.NeverInline;

/**
 * What a 32-bit processor cannot do itself: {@code long} division, and all of {@code double}, exactly as
 * IEEE 754 says. A {@code double} is passed as its bits in a {@code long}, and a {@code float} in an {@code int}.
 *
 * <p>Compiled code calls these where no safepoint may be, so they are compiled without polls. They must
 * not allocate, throw or call another class's code, and may divide only through {@link #quotient}.
 */
final class Arithmetic {
    private static final long WORD = 0xffff_ffffL;
    private static final int SIGN = Integer.MIN_VALUE;
    private static final long MAGNITUDE = Long.MAX_VALUE;
    private static final long INFINITY = 0x7ff0_0000_0000_0000L;
    private static final long NAN = 0x7ff8_0000_0000_0000L;
    private static final int BIAS = 1023;
    /** How much larger the bias of a {@code double} is than that of a {@code float}. */
    private static final int REBIAS = BIAS - 127;
    private static final int FLOAT_INFINITY = 0x7f80_0000;

    private Arithmetic() {}

    static long divide(long dividend, long divisor) {
        long sign = (dividend ^ divisor) >> 63;
        return (divideUnsigned(Math.abs(dividend), Math.abs(divisor)) ^ sign) - sign;
    }

    static long remainder(long dividend, long divisor) {
        return dividend - divide(dividend, divisor) * divisor;
    }

    /** The divisor is at most 2^63. */
    @Inline
    private static long divideUnsigned(long dividend, long divisor) {
        int high = upper(dividend);
        if (upper(divisor) == 0) {
            if (high == 0) {
                return quotient((int) dividend, (int) divisor) & WORD;
            }
            int first = quotient(high, (int) divisor);
            long rest = join(high - first * (int) divisor, (int) dividend);
            return join(first, divideToWord(rest, (int) divisor));
        }
        // The divisor's leading 32 bits give the quotient, or one more.
        int zeros = Integer.numberOfLeadingZeros(upper(divisor));
        int estimate = divideToWord(dividend >>> 1, upper(divisor << zeros)) >>> 31 - zeros;
        long least = (estimate == 0 ? 0 : estimate - 1) & WORD;
        return Raw.isBelow(dividend - least * divisor, divisor) ? least : least + 1;
    }

    /** Unsigned, for a quotient that fits 32 bits: long division with two digits of 16. */
    @NeverInline
    private static int divideToWord(long dividend, int divisor) {
        int zeros = Integer.numberOfLeadingZeros(divisor);
        divisor <<= zeros;
        dividend <<= zeros;
        int first = digit(dividend >>> 16, divisor);
        long rest = dividend - ((first & WORD) * (divisor & WORD) << 16);
        return first << 16 | digit(rest, divisor);
    }

    /** The dividend has at most 48 bits, and the divisor's highest bit is set. */
    @Inline
    private static int digit(long dividend, int divisor) {
        int digit = quotient((int) (dividend >>> 16), divisor >>> 16);
        for (long rest = dividend - (digit & WORD) * (divisor & WORD); rest < 0; rest += divisor & WORD) {
            digit--;
        }
        return digit;
    }

    /** Unsigned. The compiler makes one instruction of it. */
    @Inline
    private static int quotient(int dividend, int divisor) {
        return (int) ((dividend & WORD) / (divisor & WORD));
    }

    static long addDoubles(long a, long b) {
        if ((a & MAGNITUDE) < (b & MAGNITUDE)) {
            long smaller = a;
            a = b;
            b = smaller;
        }
        long x = a & MAGNITUDE;
        long y = b & MAGNITUDE;
        boolean subtracts = (a ^ b) < 0;
        if (x >= INFINITY) {
            return x > INFINITY || subtracts && y == INFINITY ? NAN : a;
        }
        if (y == 0) {
            return x == 0 ? a & b : a;
        }
        int exponent = Math.max(exponentField(x), 1);
        int other = Math.max(exponentField(y), 1);
        long larger = x - join(exponent - 1 << 20, 0) << 9;
        long smaller = shiftSticky(y - join(other - 1 << 20, 0) << 9, exponent - other);
        long sum = subtracts ? larger - smaller : larger + smaller;
        return sum == 0 ? 0 : round(sum, exponent + 1, upper(a) & SIGN);
    }

    static long multiplyDoubles(long a, long b) {
        long x = a & MAGNITUDE;
        long y = b & MAGNITUDE;
        int sign = upper(a ^ b) & SIGN;
        if (x >= INFINITY || y >= INFINITY) {
            return x > INFINITY || y > INFINITY || x == 0 || y == 0 ? NAN : join(sign, 0) | INFINITY;
        }
        if (x == 0 || y == 0) {
            return join(sign, 0);
        }
        int exponent = exponent(x) + exponent(y) - BIAS + 1;
        x = significand(x);
        y = significand(y) >>> 1;
        return round(Raw.multiplyHighUnsigned(x, y) | (x * y == 0 ? 0 : 1), exponent, sign);
    }

    static long divideDoubles(long a, long b) {
        long x = a & MAGNITUDE;
        long y = b & MAGNITUDE;
        int sign = upper(a ^ b) & SIGN;
        if (x >= INFINITY || y >= INFINITY || x == 0 || y == 0) {
            return x > INFINITY || y > INFINITY || x == y ? NAN : join(sign, 0) | (x > y ? INFINITY : 0);
        }
        int exponent = exponent(x) - exponent(y) + BIAS + 5;
        long rest = significand(x) >>> 11;
        long divisor = significand(y) >>> 11;
        // Four digits of 14 bits. Each is guessed a little too low, so the rest stays below three divisors.
        int leading = (int) (divisor >>> 37) + 1;
        long result = 0;
        for (int digits = 4; digits != 0; digits--) {
            long digit = quotient((int) (rest >>> 23), leading) & WORD;
            rest = (rest << 14) - digit * divisor;
            result = (result << 14) + digit;
        }
        for (; rest >= divisor; rest -= divisor) {
            result++;
        }
        return round(result << 1 | (rest == 0 ? 0 : 1), exponent, sign);
    }

    static long squareRoot(long a) {
        if (a <= 0 || a >= INFINITY) {
            return (a & MAGNITUDE) == 0 || a == INFINITY ? a : NAN;
        }
        int power = exponent(a) - BIAS;
        long rest = significand(a) >>> 9 - (power & 1);
        long twice = 0;
        for (long bit = 1L << 54; bit != 0; bit >>>= 1) {
            if (twice + bit <= rest) {
                rest -= twice + bit;
                twice += bit << 1;
            }
            rest <<= 1;
        }
        return round(twice | (rest == 0 ? 0 : 1), (power >> 1) + BIAS + 7, 0);
    }

    /** Negative, zero or positive; positive too if either is a NaN. */
    static int compareDoubles(long a, long b) {
        long x = a & MAGNITUDE;
        long y = b & MAGNITUDE;
        if (x > INFINITY || y > INFINITY) {
            return 1;
        }
        x = (x ^ a >> 63) - (a >> 63);
        y = (y ^ b >> 63) - (b >> 63);
        return x < y ? -1 : x == y ? 0 : 1;
    }

    static long longToDouble(long number) {
        if (number << 1 == 0) {
            return number == 0 ? 0 : join(SIGN | BIAS + 63 << 20, 0);
        }
        return round(Math.abs(number), BIAS + 62, upper(number) & SIGN);
    }

    static int longToFloat(long number) {
        // What a double would lose becomes one bit, far below a float's last. So only one step rounds.
        if ((number >> 53) + 1 >>> 1 != 0 && (number & 0x7ff) != 0) {
            number = number & ~0x7ff | 0x800;
        }
        return doubleToFloat(longToDouble(number));
    }

    static long doubleToLong(long a) {
        int power = exponentField(a) - BIAS;
        long sign = a >> 63;
        if (power < 0 || (a & MAGNITUDE) > INFINITY) {
            return 0;
        }
        return power >= 63 ? Long.MAX_VALUE ^ sign : ((a << 11 | Long.MIN_VALUE) >>> 63 - power ^ sign) - sign;
    }

    static int doubleToInt(long a) {
        long number = doubleToLong(a);
        return number == (int) number ? (int) number : Integer.MAX_VALUE ^ upper(number) >> 31;
    }

    static long floatToDouble(int a) {
        int x = a & ~SIGN;
        if (x < 1 << 23) {
            return x == 0 ? join(a, 0) : round(x, BIAS + 62 - 149, a & SIGN);
        }
        int rebias = x >= FLOAT_INFINITY ? 0x7ff - 0xff : REBIAS;
        return join(a & SIGN | (x >>> 3) + (rebias << 20), x << 29);
    }

    static int doubleToFloat(long a) {
        int sign = upper(a) & SIGN;
        int exponent = exponentField(a) - REBIAS;
        if (exponent >= 0xff) {
            return sign | FLOAT_INFINITY | ((a & MAGNITUDE) > INFINITY ? 1 << 22 : 0);
        }
        // A leading bit at 30, and seven bits to round away.
        int bits = (int) shiftSticky((a << 11 | Long.MIN_VALUE) >>> 1, 32 + Math.max(1 - exponent, 0));
        return sign | (Math.max(exponent - 1, 0) << 23) + (bits + 0x3f + (bits >>> 7 & 1) >>> 7);
    }

    /**
     * The double nearest to {@code bits * 2^(exponent - BIAS - 62)}. The bits are positive. If they are
     * not exact, the lowest is set, and they lead it by at least 54 places.
     */
    @NeverInline
    private static long round(long bits, int exponent, int sign) {
        int zeros = Long.numberOfLeadingZeros(bits) - 1;
        bits <<= zeros;
        exponent -= zeros + 1;
        if (!Raw.isBelow(exponent, 0x7fe)) {
            if (exponent > 0) {
                return join(sign, 0) | INFINITY;
            }
            bits = shiftSticky(bits, -exponent);
            exponent = 0;
        }
        // Ties go to even. The leading bit adds one to the exponent, and so does a carry.
        return join(sign | exponent << 20, 0) + (bits + (0x1ff + ((int) bits >>> 10 & 1)) >>> 10);
    }

    /** Shifts right what is not negative, and sets the lowest bit if any was lost. */
    @Inline
    private static long shiftSticky(long bits, int count) {
        count = Math.min(count, 63);
        long kept = bits >>> count;
        return kept << count == bits ? kept : kept | 1;
    }

    @Inline
    private static int exponentField(long a) {
        return upper(a) >>> 20 & 0x7ff;
    }

    /** For a positive, finite number: the biased exponent of its leading bit. */
    @Inline
    private static int exponent(long x) {
        return upper(x) >= 1 << 20 ? upper(x) >>> 20 : 12 - Long.numberOfLeadingZeros(x);
    }

    /** Likewise: its bits, with the leading one on top. */
    @Inline
    private static long significand(long x) {
        return upper(x) >= 1 << 20 ? x << 11 | Long.MIN_VALUE : x << Long.numberOfLeadingZeros(x);
    }

    @Inline
    private static int upper(long bits) {
        return (int) (bits >>> 32);
    }

    @Inline
    private static long join(int upper, int lower) {
        return (long) upper << 32 | lower & WORD;
    }
}
