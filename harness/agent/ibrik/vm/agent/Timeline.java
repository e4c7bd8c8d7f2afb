package ibrik.vm.agent;

/**
 * Board time in a test build. It stands still while any thread can run, and then jumps to the next
 * alarm. So nothing that a program sees depends on how fast the board, the host or the link is.
 */
public final class Timeline {
    /** How often a program may look at the clock or a device at one instant before it is polling. */
    private static final int FREE_STEPS = 256;
    private static final long SHORTEST_NAP = 1_000;
    private static final long LONGEST_NAP = 1_000_000;

    private static final Object LOCK = new Object();
    private static volatile long now;
    /** The wall clock at time 0, in nanoseconds since 1970. */
    private static volatile long epoch;
    /** By deadline, and then in the order of setting. */
    private static Alarm first;
    private static int steps;
    private static long napped;
    private static int napping;

    private Timeline() {}

    /** Ends one thread's timed wait. */
    public abstract static class Alarm {
        private long deadline;
        private Alarm next;

        /** Called while every thread of the program is blocked. */
        protected abstract void ring();

        public final void setAfter(long nanoseconds) {
            synchronized (LOCK) {
                deadline = nanoseconds < Message.NEVER - now ? now + nanoseconds : Message.NEVER;
                Alarm before = null;
                for (next = first; next != null && next.deadline <= deadline; next = next.next) {
                    before = next;
                }
                follow(before, this);
            }
        }

        /** Returns false if it has rung. */
        public final boolean cancel() {
            synchronized (LOCK) {
                for (Alarm it = first, before = null; it != null; before = it, it = it.next) {
                    if (it == this) {
                        follow(before, next);
                        return true;
                    }
                }
                return false;
            }
        }

        private static void follow(Alarm before, Alarm alarm) {
            if (before == null) {
                first = alarm;
            } else {
                before.next = alarm;
            }
        }
    }

    static long now() {
        return now;
    }

    /** The clock, as the program reads it. */
    public static long read() {
        step();
        return now;
    }

    /** The wall clock, likewise. */
    public static long readWall() {
        return read() + epoch;
    }

    static long wall() {
        return now + epoch;
    }

    static void setWall(long nanoseconds) {
        epoch = nanoseconds - now;
    }

    /**
     * Counts something that a loop could poll. Such a loop never blocks, and would stop time for
     * ever, so it is made to sleep: an eighth of what it has spent so far, which keeps short spins exact
     * and long ones quick.
     */
    public static void step() {
        long nap;
        synchronized (LOCK) {
            if (steps < FREE_STEPS) {
                steps++;
                return;
            }
            nap = Math.max(SHORTEST_NAP, Math.min(napped / 8, LONGEST_NAP));
            napped += nap;
            napping++;
        }
        Latch over = new Latch();
        over.setAfter(nap);
        over.await();
        synchronized (LOCK) {
            napping--;
        }
    }

    static long nextDeadline() {
        synchronized (LOCK) {
            return first == null ? Message.NEVER : first.deadline;
        }
    }

    /** No alarm is due before {@code time}. */
    static void moveTo(long time) {
        synchronized (LOCK) {
            if (time > now && napping == 0) {
                steps = 0;
                napped = 0;
            }
            now = Math.max(now, time);
        }
    }

    /** One at a time, so that threads which are due together still run in a fixed order. */
    static void ringNext() {
        Alarm due;
        synchronized (LOCK) {
            due = first;
            if (due == null) {
                return;
            }
            first = due.next;
            moveTo(due.deadline);
        }
        due.ring();
    }
}
