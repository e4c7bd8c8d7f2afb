package ibrik.hal;

import ibrik.hal.provider.Operation;
import java.time.Duration;

/**
 * A timer that resets the board unless it is fed.
 *
 * <p>Closing it does <em>not</em> stop it, so an exception that leaves a {@code try} block still ends
 * in a reset. Only {@link #stop} does.
 */
public final class Watchdog extends Device {
    private Watchdog(String name) {
        super(DeviceKind.WATCHDOG, name);
    }

    /**
     * {@return the one named {@code watchdog}, not yet started}
     *
     * @throws HardwareException if it is missing or in use
     */
    public static Watchdog open() {
        return open("watchdog");
    }

    /**
     * {@return a watchdog, not yet started}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing or in use
     */
    public static Watchdog open(String name) {
        return new Watchdog(name);
    }

    /**
     * Starts it, or gives it another time-out.
     *
     * @param timeout how long it goes unfed; the hardware rounds it up
     * @throws HardwareException if it cannot wait so long
     */
    public void start(Duration timeout) {
        long nanoseconds = nanoseconds(timeout);
        if (nanoseconds == 0) {
            throw new IllegalArgumentException("the time-out must be more than zero");
        }
        long result = attempt(Operation.WATCHDOG_START, nanoseconds, NO_DATA, 0, 0);
        check(result, "wait for " + nanoseconds / 1_000_000 + " ms");
    }

    /** Starts the time-out again. It does nothing to a watchdog that is not running. */
    public void feed() {
        call(Operation.WATCHDOG_FEED, 0);
    }

    /**
     * Switches it off.
     *
     * @throws HardwareException if this one cannot be stopped
     */
    public void stop() {
        call(Operation.WATCHDOG_STOP, 0);
    }

    /**
     * {@return whether this watchdog caused the last reset}
     *
     * @throws HardwareException if the hardware does not remember
     */
    public boolean causedLastReset() {
        return call(Operation.WATCHDOG_CAUSED_RESET, 0) != 0;
    }
}
