package ibrik.jdk.math;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.Layout;
import ibrik.vm.Raw;
import ibrik.vm.Words;

/**
 * The inner loop of {@code modPow} on digits of 64 bits, which takes a quarter of the products. A
 * magnitude starts with its highest {@code int}, so digits are at falling offsets, halves exchanged.
 */
@Patch("java.math.BigInteger")
final class BigIntegerPatch {
    @Replace
    private static int[] implMontgomerySquare(
            int[] a, int[] modulus, int length, long inverse, int[] product) {
        return implMontgomeryMultiply(a, a, modulus, length, inverse, product);
    }

    /**
     * Each round adds one digit of {@code b} times {@code a} to the product, and the multiple of the
     * modulus that clears its lowest digit, which it drops. The caller has checked that every array
     * has {@code length} elements, an even number. The product is none of the others.
     */
    @Replace
    private static int[] implMontgomeryMultiply(
            int[] a, int[] b, int[] modulus, int length, long inverse, int[] product) {
        int highest = Layout.ARRAY_ELEMENTS;
        int lowest = highest + Integer.BYTES * length - Long.BYTES;
        Words.fill(product, highest, lowest + Long.BYTES, 0);
        long excess = 0;
        for (int round = lowest; round >= highest; round -= Long.BYTES) {
            long factor = digit(b, round);
            long held = digit(product, lowest);
            long sum = digit(a, lowest) * factor + held;
            long carry = Raw.multiplyHighUnsigned(digit(a, lowest), factor) + carry(sum, held);
            long multiple = sum * inverse;
            long spill = Raw.multiplyHighUnsigned(digit(modulus, lowest), multiple) + carry(0, sum);
            for (int at = lowest - Long.BYTES; at >= highest; at -= Long.BYTES) {
                long own = digit(a, at);
                long part = digit(product, at) + carry;
                sum = own * factor + part;
                carry = Raw.multiplyHighUnsigned(own, factor) + carry(part, carry) + carry(sum, part);
                own = digit(modulus, at);
                part = sum + spill;
                sum = own * multiple + part;
                spill = Raw.multiplyHighUnsigned(own, multiple) + carry(part, spill) + carry(sum, part);
                setDigit(product, at + Long.BYTES, sum);
            }
            long part = carry + excess;
            setDigit(product, highest, part + spill);
            excess = carry(part, excess) + carry(part + spill, part);
        }
        reduceOnce(product, modulus, lowest, excess != 0);
        return product;
    }

    /** Subtracts the modulus from a number below twice that, unless it is below it already. */
    @Add
    private static void reduceOnce(int[] number, int[] modulus, int lowest, boolean hasExcess) {
        int first = Layout.ARRAY_ELEMENTS;
        while (first < lowest && digit(number, first) == digit(modulus, first)) {
            first += Long.BYTES;
        }
        if (!hasExcess && Raw.isBelow(digit(number, first), digit(modulus, first))) {
            return;
        }
        long borrow = 0;
        for (int at = lowest; at >= Layout.ARRAY_ELEMENTS; at -= Long.BYTES) {
            long own = digit(number, at);
            long difference = own - digit(modulus, at);
            setDigit(number, at, difference - borrow);
            borrow = carry(own, difference) + carry(difference, borrow);
        }
    }

    /** 1 if a sum has wrapped round, which leaves it below each of its terms. */
    @Add
    @Inline
    private static long carry(long sum, long term) {
        return Raw.isBelow(sum, term) ? 1 : 0;
    }

    @Add
    @Inline
    private static long digit(int[] magnitude, int offset) {
        return Long.rotateRight(Raw.getLongUnaligned(magnitude, offset), Integer.SIZE);
    }

    @Add
    @Inline
    private static void setDigit(int[] magnitude, int offset, long digit) {
        Raw.putLongUnaligned(magnitude, offset, Long.rotateRight(digit, Integer.SIZE));
    }
}
