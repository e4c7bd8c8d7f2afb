package ibrik.hal;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;

/**
 * One address on an {@link I2cBus}. Each method is one transaction, and throws a {@link
 * HardwareException} if the device does not answer or the bus is stuck.
 */
public final class I2cDevice {
    private final I2cBus bus;
    private final int address;

    I2cDevice(I2cBus bus, int address) {
        this.bus = bus;
        this.address = address;
    }

    /** {@return its seven-bit address} */
    public int address() {
        return address;
    }

    /** {@return whether it acknowledges its address} */
    public boolean isPresent() {
        long result = bus.transfer(address, Device.NO_DATA, 0);
        if (result < 0 && result != Channel.failure(Reason.NO_ACKNOWLEDGE)) {
            throw bus.failure(result, this, 0, 0);
        }
        return result >= 0;
    }

    /**
     * Writes bytes.
     *
     * @param bytes what to write
     */
    public void write(byte... bytes) {
        writeRead(bytes, Device.NO_DATA);
    }

    /**
     * Reads bytes.
     *
     * @param bytes the array to fill
     */
    public void read(byte[] bytes) {
        writeRead(Device.NO_DATA, bytes);
    }

    /**
     * Writes, and then reads after a repeated start.
     *
     * @param written what to write
     * @param read the array to fill
     */
    public void writeRead(byte[] written, byte[] read) {
        byte[] data = new byte[written.length + read.length];
        System.arraycopy(written, 0, data, 0, written.length);
        long result = bus.transfer(address, data, written.length);
        if (result < 0) {
            throw bus.failure(result, this, written.length, read.length);
        }
        System.arraycopy(data, written.length, read, 0, read.length);
    }

    /**
     * {@return the byte in a register, from 0 to 255}
     *
     * @param register its number, from 0 to 255
     */
    public int readRegister(int register) {
        return readRegisters(register, 1)[0] & 0xff;
    }

    /**
     * {@return the bytes that the device sends after it was given a register's number}
     *
     * @param register from 0 to 255
     * @param count how many to read
     */
    public byte[] readRegisters(int register, int count) {
        byte[] read = new byte[count];
        writeRead(new byte[] {number(register)}, read);
        return read;
    }

    /**
     * Writes a register's number and then one byte.
     *
     * @param register from 0 to 255
     * @param value a byte, with or without sign
     */
    public void writeRegister(int register, int value) {
        write(number(register), (byte) Device.checkRange("the value", value, -128, 255));
    }

    /**
     * Writes a register's number and then bytes.
     *
     * @param register from 0 to 255
     * @param values what follows it
     */
    public void writeRegisters(int register, byte... values) {
        byte[] data = new byte[1 + values.length];
        data[0] = number(register);
        System.arraycopy(values, 0, data, 1, values.length);
        write(data);
    }

    @Override
    public String toString() {
        return "device " + hex(address) + " on " + bus;
    }

    static String hex(int address) {
        return (address < 16 ? "0x0" : "0x") + Integer.toHexString(address);
    }

    private static byte number(int register) {
        return (byte) Device.checkRange("the register", register, 0, 255);
    }
}
