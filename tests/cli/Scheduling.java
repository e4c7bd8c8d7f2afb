import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** What ibrik promises of threads beyond what Java does. The argument picks the scene. */
public class Scheduling {
    static volatile boolean done;
    static volatile Object garbage;

    interface Body {
        void run() throws InterruptedException;
    }

    static Thread start(String name, int priority, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        }, name);
        thread.setPriority(priority);
        thread.start();
        return thread;
    }

    /** Without inheritance the middle thread would keep the low one, and so the high one, waiting. */
    static void inversion() throws InterruptedException {
        Object lock = new Object();
        Thread.currentThread().setPriority(10);
        CountDownLatch locked = new CountDownLatch(1);
        start("low", 1, () -> {
            synchronized (lock) {
                locked.countDown();
                System.out.println("low");
            }
            System.out.println("low again");
        });
        locked.await();
        start("middle", 5, () -> {
            while (!done) {}
            System.out.println("middle");
        });
        synchronized (lock) {
            System.out.println("high");
        }
        done = true;
    }

    static void deadlock() throws InterruptedException {
        Object[] locks = {new StringBuilder(), new int[0]};
        CountDownLatch holding = new CountDownLatch(2);
        Thread[] threads = new Thread[2];
        for (int index = 0; index < 2; index++) {
            Object first = locks[index], second = locks[1 - index];
            threads[index] = start("philosopher " + index, 5, () -> {
                synchronized (first) {
                    holding.countDown();
                    holding.await();
                    synchronized (second) {}
                }
            });
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        }
        System.exit(0);
    }

    static int fall(int depth) {
        return fall(depth + 1) + 1;
    }

    static void exhaustion() throws InterruptedException {
        int[] started = new int[2];
        for (int round = 0; round < 2; round++) {
            CountDownLatch released = new CountDownLatch(1);
            List<Thread> threads = new ArrayList<>();
            try {
                while (true) threads.add(start("waiter", 5, released::await));
            } catch (OutOfMemoryError expected) {
                started[round] = threads.size();
            }
            released.countDown();
            for (Thread thread : threads) thread.join();
            Thread.sleep(20);
        }
        System.out.println("threads: " + (started[0] > 100 && started[1] > started[0] * 9 / 10));
        start("faller", 5, () -> {
            try {
                fall(0);
            } catch (StackOverflowError expected) {
                System.out.println("stack");
            }
        }).join();
    }

    static void slowReader() throws IOException, InterruptedException {
        start("allocator", 5, () -> {
            while (!done) {
                garbage = new byte[20_000];
                Thread.sleep(1);
            }
        });
        int count = 0, hash = 0;
        for (int reads = 1; ; reads++) {
            byte[] buffer = new byte[700];
            int length = System.in.read(buffer);
            if (length < 0) break;
            for (int index = 0; index < length; index++) hash = 31 * hash + buffer[index];
            count += length;
            if (reads % 20 == 0) {
                System.gc();
                Thread.sleep(1);
            }
        }
        done = true;
        System.out.println(count + " " + hash);
    }

    static int fail(int depth) {
        if (depth == 0) throw new IllegalStateException("bottom");
        return fail(depth - 1) + 1;
    }

    /** An urgent thread looks on and collects, in the middle of zeroing, copying and throwing. */
    static void longServices() throws InterruptedException {
        int[] shifting = new int[50_000];
        int[] midCopy = {0};
        Thread urgent = start("urgent", 10, () -> {
            for (int round = 0; !done; round++) {
                LockSupport.parkNanos(5_000 + round % 50 * 100);
                if (shifting[1] != shifting[shifting.length - 1]) midCopy[0]++;
                if (round % 8 == 0) System.gc();
            }
        });
        int wrong = 0;
        for (int round = 1; round <= 12; round++) {
            int[] source = new int[shifting.length];
            Object[] references = new Object[20_000];
            for (int value : source) wrong += value;
            for (Object element : references) wrong += element == null ? 0 : 1;
            for (int at = 0; at < source.length; at++) source[at] = round;
            System.arraycopy(source, 0, shifting, 0, source.length);

            for (int at = 0; at < 2000; at++) references[at] = at;
            System.arraycopy(references, 0, references, 3, 2000);
            System.arraycopy(references, 3, references, 1, 2000);
            for (int at = 0; at < 2000; at++) wrong += references[at + 1].equals(at) ? 0 : 1;
            try {
                fail(500);
            } catch (IllegalStateException thrown) {
                boolean isWhole = thrown.getStackTrace().length == 503;
                wrong += isWhole && thrown.getMessage().equals("bottom") ? 0 : 1;
            }
        }
        done = true;
        urgent.join();
        System.out.println(wrong + " wrong; met a copy halfway: " + (midCopy[0] > 0));
    }

    static void longSleep() throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(3_600_000);
        System.out.println((System.nanoTime() - start) / 1_000_000);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "inversion" -> inversion();
            case "deadlock" -> deadlock();
            case "exhaustion" -> exhaustion();
            case "slow-reader" -> slowReader();
            case "long-services" -> longServices();
            case "long-sleep" -> longSleep();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
