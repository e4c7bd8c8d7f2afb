package ibrik.hal;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;

/**
 * An I2C bus, of which the board is the controller. Transactions of several threads take turns.
 *
 * <pre>{@code
 * try (I2cBus bus = I2cBus.open("i2c")) {
 *     byte[] temperature = bus.device(0x48).readRegisters(0, 2);
 * }
 * }</pre>
 */
public final class I2cBus extends Device {
    private I2cBus(String name, int hertz) {
        super(DeviceKind.I2C, name);
        setUp(Operation.I2C_CONFIGURE, hertz, "run at " + hertz + " Hz");
    }

    /**
     * {@return a bus that runs at 100 kHz at most}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing, or it or one of its pins is in use
     */
    public static I2cBus open(String name) {
        return open(name, 100_000);
    }

    /**
     * {@return a bus}
     *
     * @param name its name on the board
     * @param hertz the most that its clock may be
     * @throws HardwareException if it is missing, in use, or cannot go so slowly
     */
    public static I2cBus open(String name, int hertz) {
        return new I2cBus(name, checkRange("the frequency", hertz, 1, Integer.MAX_VALUE));
    }

    /**
     * {@return the device at an address} Nothing is sent, so it need not be there yet.
     *
     * @param address seven bits, without the bit for reading or writing
     */
    public I2cDevice device(int address) {
        return new I2cDevice(this, checkRange("the I2C address", address, 0, 0x7f));
    }

    /** Closes the bus, after a transaction that is under way. */
    @Override
    public synchronized void close() {
        super.close();
    }

    synchronized long transfer(int address, byte[] data, int written) {
        return attempt(Operation.I2C_TRANSFER, (long) written << 16 | address, data, 0, data.length);
    }

    HardwareException failure(long result, I2cDevice device, int written, int read) {
        Reason reason = Channel.reason(result);
        if (reason == Reason.NO_ACKNOWLEDGE) {
            return new HardwareException(reason, device.toString(), name(), null);
        }
        String address = I2cDevice.hex(device.address());
        return failure(reason, "write " + written + " and read " + read + " bytes at " + address);
    }
}
