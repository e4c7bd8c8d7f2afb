package ibrik.vm;

/**
 * The date and time. The board's real-time clock is read once, and the processor's timer counts on
 * from there. Until the time is known, the epoch is the reset.
 */
public final class WallTime {
    private static final long UNREAD = Long.MIN_VALUE;

    /** When the board was reset; 0 if that is not known. */
    private static volatile long reset = UNREAD;

    private WallTime() {}

    /** Since 1970. */
    public static long nanoseconds() {
        return reset() + Kernel.nanoTime();
    }

    static boolean isKnown() {
        return reset() != 0;
    }

    static synchronized void set(long milliseconds) {
        reset = milliseconds == 0 ? 0 : milliseconds * 1_000_000 - Kernel.nanoTime();
    }

    private static long reset() {
        if (reset == UNREAD) {
            read();
        }
        return reset;
    }

    private static synchronized void read() {
        if (reset == UNREAD) {
            set(Kernel.calendar());
        }
    }
}
