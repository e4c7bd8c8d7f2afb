public class Counter implements Runnable {
    private static int count;

    private static synchronized void add(Object garbage) {
        count++;
    }

    @Override
    public void run() {
        for (int round = 0; round < 2_000; round++) {
            add(new int[round % 50]);
        }
    }

    @Override
    public String toString() {
        return "" + count;
    }
}
