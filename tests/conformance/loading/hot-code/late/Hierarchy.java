/** Compiled frames, in two threads, meet a class that overrides what they have inlined. */
public class Hierarchy implements Runnable {
    public static class Counter { public int step() { return 1; } }
    public static class Heir extends Counter {}
    public static class Tens extends Counter { public int step() { return 10; } }
    public static class Gate { public boolean isShut() { return true; } }
    public static class OpenGate extends Gate { public boolean isShut() { return false; } }

    static Counter counter = new Counter();
    static volatile Gate gate = new Gate();
    static volatile int spins;

    static Object create(String name) { return Main.create(Hierarchy.class.getClassLoader(), "Hierarchy$" + name); }

    static int once() { return counter.step(); }

    static long count(int depth) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            if (i == 12_000 && depth > 0) sum += count(depth - 1);
            if (i == 14_000 && depth == 0) counter = (Counter) create("Heir");
            if (i == 16_000 && depth == 0) counter = (Counter) create("Tens");
            sum += counter.step() + once();
        }
        return sum;
    }

    public void run() {
        System.out.println("counted " + count(2) + ", and again " + count(0));
        Thread waiter = new Thread(() -> {
            while (gate.isShut()) spins++;
        });
        waiter.start();
        while (spins < 20_000) Thread.yield();
        gate = (Gate) create("OpenGate");
        try {
            waiter.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        System.out.println("the gate has opened");
    }
}
