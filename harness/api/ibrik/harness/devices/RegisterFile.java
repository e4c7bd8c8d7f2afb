package ibrik.harness.devices;

import ibrik.harness.I2cTarget;

/**
 * The commonest kind of I2C device: 256 registers of one byte, all zero at first. The first byte written
 * chooses a register, and each further byte written or read moves on to the next.
 *
 * <p>A subclass gives registers a behaviour by overriding {@link #onRead} and {@link #onWrite}.
 */
public class RegisterFile implements I2cTarget {
    private final byte[] registers = new byte[256];
    private int pointer;

    /** Makes one. */
    public RegisterFile() {}

    /**
     * {@return a register's value, from 0 to 255}
     *
     * @param register from 0 to 255
     */
    public final int get(int register) {
        return registers[register] & 0xff;
    }

    /**
     * Sets registers.
     *
     * @param register the first
     * @param values its value, and those of the ones that follow
     */
    public final void set(int register, int... values) {
        for (int value : values) {
            registers[register++] = (byte) value;
        }
    }

    /**
     * {@return what the program reads from a register} By default that is its value.
     *
     * @param register from 0 to 255
     */
    protected int onRead(int register) {
        return get(register);
    }

    /**
     * Takes what the program writes to a register. By default that becomes its value.
     *
     * @param register from 0 to 255
     * @param value from 0 to 255
     */
    protected void onWrite(int register, int value) {
        set(register, value);
    }

    @Override
    public final void write(byte[] bytes) {
        pointer = bytes[0];
        for (int at = 1; at < bytes.length; at++) {
            onWrite(pointer++ & 0xff, bytes[at] & 0xff);
        }
    }

    @Override
    public final void read(byte[] bytes) {
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) onRead(pointer++ & 0xff);
        }
    }
}
