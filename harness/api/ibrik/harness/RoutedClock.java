package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Operation;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A real-time clock with a battery. It knows nothing until the test or the program sets it, and until then
 * {@link System#currentTimeMillis} counts from 1970 at each start.
 */
public final class RoutedClock extends Routed {
    private static final Instant LATEST = Instant.parse("2262-01-01T00:00:00Z");

    /** What it showed when the test began, or null. */
    private Instant origin;

    RoutedClock(Harness harness) {
        super(harness, DeviceKind.CLOCK, "clock");
    }

    /** {@return what it shows, if it has been set} */
    public Optional<Instant> now() {
        return Optional.ofNullable(origin).map(it -> it.plus(harness.now()));
    }

    /**
     * Sets it, before the program starts.
     *
     * @param time after the start of 1970 and before 2262
     * @throws IllegalStateException if the program runs
     */
    public void set(Instant time) {
        if (harness.isRunning()) {
            throw new IllegalStateException("the program has read the clock: set it before powerOn");
        }
        if (time.isBefore(Instant.EPOCH.plus(Duration.ofMillis(1))) || !time.isBefore(LATEST)) {
            throw new IllegalArgumentException("the time must be after 1970 began and before 2262");
        }
        origin = time.minus(harness.now());
    }

    @Override
    long atBoot() {
        return now().map(Instant::toEpochMilli).orElse(0L);
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        if (operation == Operation.CLOCK_GET) {
            return atBoot();
        }
        origin = Instant.ofEpochMilli(argument).minus(harness.now());
        return 0;
    }
}
