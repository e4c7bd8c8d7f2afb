/** Each method is called once, and changes hands in the middle of a loop. */
public class Loops implements Runnable {
    record Link(Link next, int value) {}

    static final int[] TABLE = new int[256];
    static final String NAME = "loops".toUpperCase();

    static {
        for (int i = 0; i < 20_000; i++) TABLE[i & 255] += i;
    }

    /** More values of each kind than there are registers for arguments. */
    static double manyLocals(float f, Object o) {
        long a = 1, b = 2, c = 3, d = 4, e = 5, g = 6, h = 7, j = 8, k = 9;
        double p = .1, q = .2, r = .3, s = .4, t = .5, u = .6, v = .7, w = .8, x = .9;
        Link chain = null;
        for (int i = 0; i < 20_000; i++) {
            a += b; b ^= c; c += d; d -= e; e += g; g ^= h; h += j; j -= k; k += TABLE[i & 255];
            p += q; q -= r / 2; r += s / 3; s -= t / 4; t += u / 5; u = -v; v = w; w = x; x = f;
            chain = new Link(i % 100 == 0 ? null : chain, i);
            if (i % 7000 == 6999) System.gc();
        }
        System.out.println(a + " " + k + " " + chain.next().value() + " " + o + " " + NAME);
        return p + x;
    }

    /** A slot that held a number in one loop holds an object in the next. */
    static float sharedSlots() {
        float sum = 0;
        for (int i = 0; i < 9000; i++) { long odd = 0x7654321076543211L * i; sum += odd & 3; }
        for (int i = 0; i < 9000; i++) { String text = i == 8000 ? collect() : NAME; sum += text.length(); }
        for (int i = 0; i < 30; i++) for (int j = 0; j < 30; j++) for (int k = 0; k < 30; k++) sum += i ^ j ^ k;
        return sum;
    }

    static String collect() {
        System.gc();
        return "";
    }

    synchronized int locked(Object other, int failAt) {
        synchronized (other) {
            for (int i = 0; i < 30_000; i++) {
                if (i == failAt) throw new IllegalStateException(Thread.holdsLock(this) + " " + Thread.holdsLock(other));
            }
        }
        return failAt;
    }

    static synchronized boolean holdsClass() {
        return Thread.holdsLock(Loops.class);
    }

    public void run() {
        System.out.println(manyLocals(1.5f, "kept") + " " + sharedSlots());
        Object other = new Object();
        try {
            locked(other, 25_000);
        } catch (IllegalStateException e) {
            StackTraceElement[] trace = e.getStackTrace();
            System.out.println(e.getMessage() + " " + trace[0].getLineNumber() + " " + trace[1].getMethodName());
        }
        int held = locked(other, -1);
        for (int i = 0; i < 2000; i++) held += holdsClass() ? 1 : 0;
        System.out.println(held + " " + Thread.holdsLock(this) + " " + Thread.holdsLock(other) + " " + Thread.holdsLock(Loops.class));
    }
}
