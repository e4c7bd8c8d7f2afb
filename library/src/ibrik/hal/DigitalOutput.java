package ibrik.hal;

import ibrik.hal.provider.Operation;

/** A pin that is driven high or low. Closing it leaves the level as it is. */
public final class DigitalOutput extends Device {
    private boolean isHigh;

    private DigitalOutput(String name, boolean high) {
        super(DeviceKind.PIN, name);
        setUp(Operation.PIN_OUTPUT, high ? 1 : 0, "it is no output");
        isHigh = high;
    }

    /**
     * {@return a pin that is driven low}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing, in use, or no output
     */
    public static DigitalOutput open(String name) {
        return open(name, false);
    }

    /**
     * {@return a pin that is driven at the given level, and never at the other first}
     *
     * @param name its name on the board
     * @param high the first level
     * @throws HardwareException if it is missing, in use, or no output
     */
    public static DigitalOutput open(String name, boolean high) {
        return new DigitalOutput(name, high);
    }

    /**
     * Drives the pin.
     *
     * @param high the level
     */
    public synchronized void set(boolean high) {
        call(Operation.PIN_WRITE, high ? 1 : 0);
        isHigh = high;
    }

    /** Drives the pin at the other level. */
    public synchronized void toggle() {
        set(!isHigh);
    }

    /** {@return the level that the hardware reports for the pin} */
    public boolean isHigh() {
        return call(Operation.PIN_READ, 0) != 0;
    }
}
