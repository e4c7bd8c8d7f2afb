package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Operation;
import java.time.Duration;

/** The watchdog. When it runs out the program starts again, and models keep their power. */
public final class RoutedWatchdog extends Routed {
    /** Zero while it is stopped. */
    private long timeout;
    private long fed;
    /** Tells the scheduled check from those of earlier starts. */
    private int generation;
    private int resets;
    private boolean causedReset;

    RoutedWatchdog(Harness harness) {
        super(harness, DeviceKind.WATCHDOG, "watchdog");
    }

    /** {@return whether the program has started it} */
    public boolean isRunning() {
        return timeout > 0;
    }

    /** {@return how often it has reset the board in this test} */
    public int resets() {
        return resets;
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        switch (operation) {
            case WATCHDOG_START -> {
                timeout = argument;
                fed = harness.time();
                check(++generation);
            }
            case WATCHDOG_FEED -> fed = harness.time();
            case WATCHDOG_STOP -> reset();
            default -> {
                return causedReset ? 1 : 0;
            }
        }
        return 0;
    }

    private void check(int own) {
        if (own != generation) {
            return;
        }
        long left = timeout - (harness.time() - fed);
        if (left > 0) {
            harness.schedule(Duration.ofNanos(left), () -> check(own));
            return;
        }
        note("resets the board");
        resets++;
        causedReset = true;
        harness.reset();
    }

    @Override
    void reset() {
        timeout = 0;
        generation++;
    }

    @Override
    void powerCut() {
        reset();
        causedReset = false;
    }
}
