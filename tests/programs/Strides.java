/** Loops whose indices move at different paces, up to and past every end. */
class Strides {
    static long widen(byte[] from, byte[] to, int start, int end) {
        int at = start, target = 1;
        try {
            for (; at < end; at += 3, target += 4) to[target] = (byte) (from[at + 2] + at);
        } catch (ArrayIndexOutOfBoundsException e) {
            target = -target;
        }
        return at * 100003L + target;
    }

    static long gather(byte[] from, int start, int end) {
        long sum = 0;
        int i = start;
        try {
            for (; i >= end; i -= 2) sum = sum * 3 + from[5 * i] + from[3000 - 7 * i];
        } catch (ArrayIndexOutOfBoundsException e) {
            sum = ~sum;
        }
        return sum + i;
    }

    static long count(int start, int end) {
        long sum = 0;
        for (int i = start, j = -5; i < end && j <= 3_000_000; i += 7, j += 10) sum += i ^ j;
        return sum;
    }

    public static void main(String[] args) {
        int[] ends = {Integer.MIN_VALUE, -4, -1, 0, 1, 2, 3, 17, 428, 429, 3001, Integer.MAX_VALUE};
        long widened = 0, gathered = 0, counted = 0;
        for (int length : new int[] {0, 5, 6, 7, 2141, 3001, 4000}) {
            byte[] from = new byte[length], to = new byte[4006 - length];
            for (int i = 0; i < length; i++) from[i] = (byte) (i * 7);
            for (int start : ends) {
                for (int end : ends) {
                    widened = widened * 31 + widen(from, to, start, end);
                    gathered = gathered * 31 + gather(from, start, end);
                    if (length == 0) counted = counted * 31 + count(start, end);
                }
            }
            widened += java.util.Arrays.hashCode(to);
        }
        System.out.println("widen " + widened + "\ngather " + gathered + "\ncount " + counted);
    }
}
