package ibrik.hal;

/** A device is missing, is in use, or has failed. The message names it. */
public final class HardwareException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong. New reasons are added at the end. */
    public enum Reason {
        /** The board has no device of that kind and name. */
        NO_SUCH_DEVICE("is not on this board"),
        /** The device, or a pin that it needs, has an owner. */
        IN_USE("is in use"),
        /** The device was closed, before or during the call. */
        CLOSED("is closed"),
        /** The device cannot do that, or not with those settings. */
        UNSUPPORTED("cannot do that"),
        /** The device did not finish in time, as when a line of a bus is held low. */
        TIMED_OUT("is stuck"),
        /** No I2C device acknowledged the address or a byte. */
        NO_ACKNOWLEDGE("does not answer"),
        /** Another controller took the bus. */
        ARBITRATION_LOST("lost the bus to another controller"),
        /** Any other failure that the device reports. */
        FAULT("has failed"),
        /** Bytes or edges came faster than they were taken, and some are lost. */
        OVERRUN("has lost input that was not read in time"),
        /** A byte arrived with the wrong parity, and was dropped. */
        PARITY("received a byte with the wrong parity"),
        /** A byte arrived with no stop bit, and was dropped. */
        FRAMING("received a byte with no stop bit"),
        /** There is not enough memory outside the heap. */
        NO_MEMORY("has no room");

        private final String predicate;

        Reason(String predicate) {
            this.predicate = predicate;
        }
    }

    /** What went wrong. */
    private final Reason reason;
    /** The name that the device was opened by. */
    private final String device;

    /**
     * For providers. The message reads like {@code pin "led" is in use: the detail}.
     *
     * @param reason what went wrong
     * @param kind the device's kind
     * @param device its name
     * @param detail null if there is no more to say
     */
    public HardwareException(Reason reason, DeviceKind kind, String device, String detail) {
        this(reason, Device.describe(kind, device), device, detail);
    }

    HardwareException(Reason reason, String subject, String device, String detail) {
        super(subject + " " + reason.predicate + (detail == null ? "" : ": " + detail));
        this.reason = reason;
        this.device = device;
    }

    /** {@return what went wrong} */
    public Reason reason() {
        return reason;
    }

    /** {@return the name that the device was opened by; for a device on a bus, the bus's} */
    public String device() {
        return device;
    }
}
