import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.LockSupport;

/**
 * Run it with {@code --count}: the most instructions between an interrupt and the top-priority
 * thread, whatever a lower thread is doing. With the argument {@code input} it measures the UART's
 * interrupt instead of the timer's, as keys are typed, up to a full stop.
 */
public class Latency {
    static final int WAKE_UPS = 500;

    static volatile boolean done;
    static volatile long lastSeenBusy;
    static volatile Object kept;

    static Thread keepDoing(Runnable work) {
        done = false;
        Thread thread = new Thread(() -> {
            while (!done) work.run();
        });
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.start();
        return thread;
    }

    static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    static void timer(String label, Runnable work) throws InterruptedException {
        Thread busy = keepDoing(work);
        Thread.sleep(20);
        long worst = 0;
        for (int round = 0; round < WAKE_UPS; round++) {
            long usedBefore = used();
            // Naps of many lengths, so that the interrupt meets every phase of the work.
            long nap = 10_000 + 13 * round;
            long due = System.nanoTime() + nap;
            LockSupport.parkNanos(nap);
            long late = System.nanoTime() - due;
            boolean hasCollected = used() < usedBefore;
            if (!hasCollected) worst = Math.max(worst, late);
        }
        done = true;
        busy.join();
        System.out.println("\r" + label + ": " + worst);
    }

    /** From the last sign of life of a lower thread until a read has returned the byte. */
    static void input() throws IOException {
        InputStream input = new FileInputStream(FileDescriptor.in);
        keepDoing(() -> lastSeenBusy = System.nanoTime());
        long worst = 0;
        for (long before = System.nanoTime(); input.read() != '.'; before = System.nanoTime()) {
            long late = System.nanoTime() - lastSeenBusy;
            boolean hasWaited = lastSeenBusy > before;
            if (hasWaited) worst = Math.max(worst, late);
        }
        done = true;
        System.out.println("input: " + worst);
    }

    static int fail(int depth) {
        if (depth == 0) throw new IllegalStateException();
        return fail(depth - 1) + 1;
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        Thread.currentThread().setPriority(Thread.MAX_PRIORITY);
        if (args.length > 0) {
            input();
            return;
        }
        byte[] bytes = new byte[1 << 20];
        Object[] references = new Object[1 << 16];
        byte[] returns = "\r".repeat(1000).getBytes();
        timer("spinning", () -> {});
        timer("allocating objects", () -> kept = new Object());
        timer("allocating arrays", () -> kept = new byte[100_000]);
        timer("copying bytes", () -> System.arraycopy(bytes, 1, bytes, 0, bytes.length - 1));
        timer("copying references", () -> System.arraycopy(references, 0, references, 1, 60_000));
        timer("filling", () -> java.util.Arrays.fill(bytes, (byte) 1));
        timer("hashing and searching", () -> kept = java.util.Arrays.hashCode(bytes)
                + java.util.Arrays.mismatch(bytes, 0, 60_000, bytes, 8, 60_008));
        timer("printing", () -> System.out.write(returns, 0, returns.length));
        timer("printing errors", () -> System.err.write(returns, 0, returns.length));
        timer("throwing through 100 frames", () -> {
            try {
                fail(100);
            } catch (IllegalStateException expected) {
                kept = expected;
            }
        });
        for (int index = 0; index < 100; index++) {
            Thread sleeper = new Thread(() -> LockSupport.parkNanos(Long.MAX_VALUE / 2));
            sleeper.setDaemon(true);
            sleeper.start();
        }
        timer("spinning beside 100 sleepers", () -> {});
    }
}
