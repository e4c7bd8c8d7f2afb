package ibrik.hal;

import ibrik.hal.provider.Operation;
import java.time.Duration;

/** A pin that is high for a share of each period. It starts low, and closing it leaves it low. */
public final class PwmOutput extends Device {
    private final int period;

    private PwmOutput(String name, int hertz) {
        super(DeviceKind.PWM, name);
        period = 1_000_000_000 / hertz;
        setUp(Operation.PWM_SET, (long) period << 32, "run at " + hertz + " Hz");
    }

    /**
     * {@return an output}
     *
     * @param name its name on the board
     * @param hertz the periods in a second
     * @throws HardwareException if it is missing, in use, or cannot run at that rate
     */
    public static PwmOutput open(String name, int hertz) {
        return new PwmOutput(name, checkRange("the frequency", hertz, 1, 1_000_000_000));
    }

    /** {@return the time from one rising edge to the next} */
    public Duration period() {
        return Duration.ofNanos(period);
    }

    /**
     * Sets the share of each period for which the pin is high.
     *
     * @param share from 0 to 1
     */
    public void setDutyCycle(double share) {
        if (!(share >= 0 && share <= 1)) {
            throw new IllegalArgumentException("the duty cycle must be from 0 to 1");
        }
        set((long) (share * period + 0.5));
    }

    /**
     * Sets how long the pin is high in each period, as a servo is told its position.
     *
     * @param width from zero to the period
     */
    public void setPulseWidth(Duration width) {
        if (width.isNegative() || nanoseconds(width) > period) {
            throw new IllegalArgumentException("the pulse width must be from 0 to " + period + " ns");
        }
        set(nanoseconds(width));
    }

    private void set(long high) {
        call(Operation.PWM_SET, (long) period << 32 | high);
    }
}
