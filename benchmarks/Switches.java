import java.util.concurrent.locks.LockSupport;

/** Run it with {@code --count}: the instructions that a thread switch takes. */
public class Switches {
    static final int ROUNDS = 10_000;

    static boolean evensTurn;

    interface Turn {
        void take(Thread other, boolean even) throws InterruptedException;
    }

    /** Two threads take turns, so each round is two switches. */
    static void measure(String label, Turn turn) throws InterruptedException {
        Thread main = Thread.currentThread();
        Thread other = new Thread(() -> {
            try {
                for (int round = 0; round < ROUNDS; round++) turn.take(main, false);
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        });
        other.start();
        long start = System.nanoTime();
        for (int round = 0; round < ROUNDS; round++) turn.take(other, true);
        System.out.println(label + ": " + (System.nanoTime() - start) / (2 * ROUNDS));
        other.join();
    }

    public static void main(String[] args) throws InterruptedException {
        measure("yield", (other, even) -> Thread.yield());
        measure("unpark and park", (other, even) -> {
            LockSupport.unpark(other);
            LockSupport.park();
        });
        Object lock = new Object();
        measure("notify and wait", (other, even) -> {
            synchronized (lock) {
                while (evensTurn != even) lock.wait();
                evensTurn = !even;
                lock.notify();
            }
        });
    }
}
