package ibrik.hal;

import ibrik.hal.provider.Operation;
import java.time.Instant;
import java.util.Optional;

/**
 * The date and time, in UTC.
 *
 * <p>On a board, {@link System#currentTimeMillis} and {@code java.time} follow this clock. It starts
 * from the board's real-time clock. Where there is none, it knows nothing until it is set, and they
 * count from 1970 at each reset.
 */
public final class WallClock {
    /** The last millisecond of the year 2261, after which nanoseconds overflow a {@code long}. */
    private static final long LATEST = 9_214_646_399_999L;

    private WallClock() {}

    /** {@return the time, or nothing if the clock does not know it} */
    public static Optional<Instant> now() {
        long milliseconds = call(Operation.CLOCK_GET, 0);
        return milliseconds == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(milliseconds));
    }

    /**
     * Sets the clock, and the board's real-time clock if it has one.
     *
     * @param time after the start of 1970 and before 2262
     * @throws HardwareException if the real-time clock cannot hold that year
     */
    public static void set(Instant time) {
        long seconds = time.getEpochSecond();
        if (seconds < 0 || seconds > LATEST / 1000 || time.toEpochMilli() == 0) {
            throw new IllegalArgumentException("the time must be after 1970 began and before 2262");
        }
        call(Operation.CLOCK_SET, time.toEpochMilli());
    }

    private static synchronized long call(Operation operation, long argument) {
        try (Device clock = new Device(DeviceKind.CLOCK, "clock") {}) {
            return clock.call(operation, argument);
        }
    }
}
