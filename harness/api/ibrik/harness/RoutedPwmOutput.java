package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A PWM output. A test sees its settings, not its single pulses. All are zero unless it is open. */
public final class RoutedPwmOutput extends Routed {
    private final List<Runnable> listeners = new ArrayList<>();
    private long setting;

    RoutedPwmOutput(Harness harness, String name) {
        super(harness, DeviceKind.PWM, name);
    }

    /** {@return the time from one rising edge to the next} */
    public Duration period() {
        return Duration.ofNanos(setting >>> 32);
    }

    /** {@return how long it is high in each period} */
    public Duration pulseWidth() {
        return Duration.ofNanos(setting & 0xffff_ffffL);
    }

    /** {@return the share of each period for which it is high, from 0 to 1} */
    public double dutyCycle() {
        return setting == 0 ? 0 : (double) pulseWidth().toNanos() / period().toNanos();
    }

    /**
     * Calls a model whenever the settings have changed.
     *
     * @param listener what to call
     */
    public void onChange(Runnable listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        set(argument);
        return 0;
    }

    @Override
    void close() {
        super.close();
        reset();
    }

    @Override
    void reset() {
        set(0);
    }

    private void set(long next) {
        if (next != setting) {
            setting = next;
            List.copyOf(listeners).forEach(harness::asModel);
        }
    }
}
