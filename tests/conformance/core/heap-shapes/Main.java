/** Graphs that are hard on a marker, collections beneath initializers, and errors in tight places. */
public class Main {
    static final class Pair {
        Object first, second;
        Pair(Object first, Object second) { this.first = first; this.second = second; }
    }

    static int zero;
    static Object hoard;

    static class Inner {
        static final int[] VALUE = {40 + zero};
        static { System.gc(); }
    }

    static class Outer {
        static final int VALUE;
        static {
            int[] local = {2 + zero};
            VALUE = Inner.VALUE[0] + local[0];
        }
    }

    static class Bottomless {
        static final int VALUE = fall(zero);
    }

    static int fall(int n) { return fall(n + 1) + 1; }

    static int traceAt(int depth) { return depth == 0 ? new Throwable().getStackTrace().length : traceAt(depth - 1); }

    static int catchEverywhere(int depth) {
        try { return catchEverywhere(depth + 1); } catch (StackOverflowError e) { return new int[] {1}[0]; }
    }

    public static void main(String[] args) {
        zero = args.length;
        Pair left = null, right = null;
        Object[] wide = new Object[20_000];
        for (int i = 0; i < wide.length; i++) {
            left = new Pair(left, new Pair(new int[] {i}, null));
            right = new Pair(new Pair(new int[] {i}, null), right);
            wide[wide.length - 1 - i] = new Pair(new int[] {i}, wide);
            hoard = new byte[i % 64];
        }
        System.gc();
        long sum = 0;
        for (Object element : wide) sum += ((int[]) ((Pair) element).first)[0];
        for (Pair p = left; p != null; p = (Pair) p.first) sum += ((int[]) ((Pair) p.second).first)[0];
        for (Pair p = right; p != null; p = (Pair) p.second) sum += ((int[]) ((Pair) p.first).first)[0];
        System.out.println("deep and wide: " + sum);

        int[] mine = {zero + 7};
        System.out.println("beneath two initializers: " + Outer.VALUE + " " + mine[0]);

        for (int round = 0; round < 2; round++) {
            try { System.out.println(Bottomless.VALUE); } catch (Error e) { System.out.println(e.getClass().getName()); }
        }
        System.out.println("caught at the bottom: " + catchEverywhere(0));
        int belowMain = new Throwable().getStackTrace().length - 1;
        System.out.println("frames in a trace: " + (traceAt(10) - belowMain) + ", " + traceAt(2000));
        try { hoard = new long[zero - 5]; } catch (NegativeArraySizeException e) { System.out.println(e.getMessage()); }
        try { hoard = new long[Integer.MAX_VALUE - 8]; } catch (OutOfMemoryError e) { System.out.println("too large"); }

        long start = System.nanoTime();
        try { Thread.sleep(20); } catch (InterruptedException e) { throw new AssertionError(e); }
        System.out.println("slept long enough: " + (System.nanoTime() - start >= 20_000_000));
    }
}
