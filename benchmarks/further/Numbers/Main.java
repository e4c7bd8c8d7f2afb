import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;

/** BigInteger and BigDecimal: a key exchange, a factorial, digits of pi and a loan's schedule. */
public class Main {
    static final BigInteger PRIME = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));

    BigInteger secret() {
        byte[] bytes = new byte[32];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) next(256);
        return new BigInteger(1, bytes);
    }

    static BigInteger factorial(int n) {
        BigInteger product = BigInteger.ONE;
        for (int i = 2; i <= n; i++) product = product.multiply(BigInteger.valueOf(i));
        return product;
    }

    /** The arctangent of 1/x, times `unit`. */
    static BigInteger arccot(int x, BigInteger unit) {
        BigInteger power = unit.divide(BigInteger.valueOf(x)), sum = power;
        BigInteger square = BigInteger.valueOf(x * x);
        for (int n = 3; power.signum() != 0; n += 2) {
            power = power.divide(square).negate();
            sum = sum.add(power.divide(BigInteger.valueOf(n)));
        }
        return sum;
    }

    static BigDecimal interestPaid(BigDecimal debt, BigDecimal yearlyRate, BigDecimal payment) {
        BigDecimal rate = yearlyRate.divide(BigDecimal.valueOf(1200), 10, RoundingMode.HALF_EVEN);
        BigDecimal total = BigDecimal.ZERO;
        while (debt.compareTo(BigDecimal.ZERO) > 0) {
            BigDecimal interest = debt.multiply(rate).setScale(2, RoundingMode.HALF_UP);
            total = total.add(interest);
            debt = debt.add(interest).subtract(payment);
        }
        return total;
    }

    long round(int seed) {
        state = seed;
        BigInteger ours = secret(), theirs = secret();
        BigInteger shared = BigInteger.valueOf(9).modPow(ours, PRIME).modPow(theirs, PRIME);
        long sum = shared.longValue() + ours.gcd(theirs).intValue();
        sum = sum * 31 + factorial(250 + next(2)).toString().hashCode();
        BigInteger unit = BigInteger.TEN.pow(200 + next(2));
        BigInteger pi = arccot(5, unit).shiftLeft(4).subtract(arccot(239, unit).shiftLeft(2));
        sum = sum * 31 + pi.toString().hashCode();
        for (int loan = 0; loan < 6; loan++) {
            BigDecimal debt = BigDecimal.valueOf(15_000_000 + next(5_000_000), 2);
            BigDecimal rate = new BigDecimal("3." + next(100));
            sum = sum * 31 + interestPaid(debt, rate, new BigDecimal("1150.00")).toString().hashCode();
        }
        return sum;
    }

    int state = seed;

    /** A pseudo-random number from 0 up to, but not including, the bound. */
    int next(int bound) {
        state = state * 1664525 + 1013904223;
        return (state >>> 8) % bound;
    }

    /** Volatile, so that no compiler can work a round out in advance. */
    static volatile int seed = 0x1b21c;

    /** Main [warmups] [rounds]: prints the checksum and the median time of one round. */
    public static void main(String[] args) {
        int warmups = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        long[] times = new long[args.length > 1 ? Integer.parseInt(args[1]) : 5];
        Main bench = new Main();
        long checksum = 0;
        for (int i = -warmups; i < times.length; i++) {
            long start = System.nanoTime();
            long result = bench.round(seed);
            times[Math.max(i, 0)] = System.nanoTime() - start;
            if (i > -warmups && result != checksum) throw new AssertionError("rounds disagree");
            checksum = result;
        }
        Arrays.sort(times);
        long median = times[times.length / 2];
        System.out.println("Numbers checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
