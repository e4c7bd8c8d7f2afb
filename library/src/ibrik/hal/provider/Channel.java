package ibrik.hal.provider;

import ibrik.hal.HardwareException.Reason;

/**
 * An open device.
 *
 * <p>Arguments have been checked. A thread may call while another is in an operation that {@link
 * Operation#waits}, and any may call {@link #close}. The transfers of a bus come one at a time.
 */
public interface Channel {
    /** The time-out that never ends. */
    long FOR_EVER = Long.MAX_VALUE;

    /**
     * Carries out an operation of this device's kind.
     *
     * @param operation what to do, which says what the other arguments and the result mean
     * @param argument a number, or several packed into one
     * @param data bytes to send or room to receive them; never null
     * @param offset where they start
     * @param length how many there are
     * @return a result, which is never negative, or a {@link #failure}
     * @throws InterruptedException only from an operation that {@link Operation#waits}
     */
    long call(Operation operation, long argument, byte[] data, int offset, int length)
            throws InterruptedException;

    /** Gives the device back. Calls that wait then fail with {@link Reason#CLOSED}. */
    void close();

    /**
     * {@return the negative result that stands for the reason}
     *
     * @param reason why the operation failed
     */
    static long failure(Reason reason) {
        return ~reason.ordinal();
    }

    /**
     * {@return the reason that a negative result stands for}
     *
     * @param failure what {@link #call} returned
     */
    static Reason reason(long failure) {
        return Reason.values()[(int) ~failure];
    }
}
