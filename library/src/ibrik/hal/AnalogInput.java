package ibrik.hal;

import ibrik.hal.provider.Operation;

/** One channel of an analog-to-digital converter. */
public final class AnalogInput extends Device {
    private final long range;

    private AnalogInput(String name) {
        super(DeviceKind.ADC, name);
        range = setUp(Operation.ADC_RANGE, 0, null);
    }

    /**
     * {@return a channel}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing or in use
     */
    public static AnalogInput open(String name) {
        return new AnalogInput(name);
    }

    /** {@return a new sample, from 0 to {@link #maximum}} */
    public synchronized int read() {
        return (int) call(Operation.ADC_READ, 0);
    }

    /** {@return a new sample, in volts} */
    public double readVolts() {
        return read() * referenceVolts() / maximum();
    }

    /** {@return the largest sample, such as 4095 for twelve bits} */
    public int maximum() {
        return (int) range;
    }

    /** {@return the voltage of the largest sample} */
    public double referenceVolts() {
        return (range >> 32) / 1e6;
    }
}
