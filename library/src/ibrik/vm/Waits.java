package ibrik.vm;

/**
 * The waits that an interrupt ends.
 *
 * <p>An interrupt sets the thread's own flag and then the kernel's, which ends the present wait or
 * the next. So each wait tests the first flag, blocks, and tests it again.
 */
public final class Waits {
    static final long FOR_EVER = Long.MAX_VALUE;

    private static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    private Waits() {}

    public static void sleep(long milliseconds) throws InterruptedException {
        long left = nanoseconds(checkTimeout(milliseconds));
        long start = Outside.nanoTime();
        long whole = left;
        do {
            checkInterrupt("sleep interrupted");
            Outside.sleep(left);
            left = whole == FOR_EVER ? FOR_EVER : whole - (Outside.nanoTime() - start);
        } while (left > 0);
        checkInterrupt("sleep interrupted");
    }

    /** {@code Object.wait}. */
    public static void await(Object monitor, long milliseconds) throws InterruptedException {
        long timeout = checkTimeout(milliseconds) == 0 ? FOR_EVER : nanoseconds(milliseconds);
        boolean isOwner = Threads.current().isInterrupted()
                ? Kernel.holdsLock(monitor)
                : Outside.monitorWait(monitor, timeout);
        if (!isOwner) {
            Monitors.throwNotOwner();
        }
        checkInterrupt(null);
    }

    /** The time is a deadline in milliseconds, or else nanoseconds, of which zero are no limit. */
    public static void park(boolean isDeadline, long time) {
        if (time < 0 || Threads.current().isInterrupted()) {
            Outside.park(0);
        } else if (isDeadline) {
            Outside.park(nanoseconds(Math.max(0, time - System.currentTimeMillis())));
        } else {
            Outside.park(time == 0 ? FOR_EVER : time);
        }
    }

    private static long nanoseconds(long milliseconds) {
        return milliseconds < FOR_EVER / NANOSECONDS_PER_MILLISECOND
                ? milliseconds * NANOSECONDS_PER_MILLISECOND
                : FOR_EVER;
    }

    private static long checkTimeout(long milliseconds) {
        if (milliseconds < 0) {
            throw new IllegalArgumentException("timeout value is negative");
        }
        return milliseconds;
    }

    private static void checkInterrupt(String message) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException(message);
        }
    }
}
