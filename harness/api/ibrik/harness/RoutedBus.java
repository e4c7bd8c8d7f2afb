package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import java.util.Objects;

/** A bus, whose transfers can be made to fail. */
public abstract class RoutedBus extends Routed {
    private Reason fault;
    private long failuresLeft;

    RoutedBus(Harness harness, DeviceKind kind, String name) {
        super(harness, kind, name);
    }

    /**
     * Makes every transfer fail until {@link #repair}. No device sees those transfers.
     *
     * @param reason that of the program's exception; {@link Reason#TIMED_OUT} is a stuck bus
     */
    public final void fail(Reason reason) {
        fault = Objects.requireNonNull(reason, "reason");
        failuresLeft = Long.MAX_VALUE;
        note("will fail: " + reason);
    }

    /**
     * Makes the next few transfers fail.
     *
     * @param count how many
     * @param reason that of the program's exceptions
     */
    public final void failNext(int count, Reason reason) {
        fail(reason);
        failuresLeft = count;
    }

    /** Lets transfers succeed again. */
    public final void repair() {
        failuresLeft = 0;
        note("repaired");
    }

    /** The failure of the transfer that is beginning, or 0. */
    final long takeFault() {
        return failuresLeft-- > 0 ? Channel.failure(fault) : 0;
    }
}
