package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Operation;
import java.util.Objects;
import java.util.function.DoubleSupplier;

/** A channel of a converter. It starts at 0 V, with twelve bits for 3.3 V, and clips as a real one does. */
public final class RoutedAnalogInput extends Routed {
    private DoubleSupplier volts = () -> 0;
    private int maximum = 4095;
    private long microvolts = 3_300_000;

    RoutedAnalogInput(Harness harness, String name) {
        super(harness, DeviceKind.ADC, name);
    }

    /**
     * Describes the converter, for when the program next opens it.
     *
     * @param bits from 1 to 31
     * @param referenceVolts the voltage of the largest sample, from 0.001 to 1000
     */
    public void setRange(int bits, double referenceVolts) {
        if (bits < 1 || bits > 31 || !(referenceVolts >= 0.001 && referenceVolts <= 1000)) {
            throw new IllegalArgumentException("no converter has " + bits + " bits for " + referenceVolts + " V");
        }
        maximum = (1 << bits) - 1;
        microvolts = Math.round(referenceVolts * 1e6);
    }

    /**
     * Applies a steady voltage.
     *
     * @param volts how much
     */
    public void setVolts(double volts) {
        note("set to " + volts + " V");
        this.volts = () -> volts;
    }

    /**
     * Applies a signal.
     *
     * @param volts asked for each sample; it can look at {@link Harness#now}
     */
    public void setVolts(DoubleSupplier volts) {
        this.volts = Objects.requireNonNull(volts, "volts");
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        if (operation == Operation.ADC_RANGE) {
            return microvolts << 32 | maximum;
        }
        return Math.max(0, Math.min(maximum, Math.round(volts.getAsDouble() * 1e6 / microvolts * maximum)));
    }
}
