package ibrik.hal;

import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import java.time.Duration;

/**
 * The registers of a device that the board's description names, for a driver written in Java.
 *
 * <p>Each read or write is one access of that width, in program order. An offset outside the block
 * is an {@link IndexOutOfBoundsException}, and one that is no multiple of the width an {@link
 * IllegalArgumentException}.
 */
public final class Registers extends Device {
    private final byte[] value = new byte[4];
    private final int size;

    private Registers(String name) {
        super(DeviceKind.REGISTERS, name);
        size = (int) setUp(Operation.REGISTERS_SIZE, 0, null);
    }

    /**
     * {@return a block of registers}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing or in use
     */
    public static Registers open(String name) {
        return new Registers(name);
    }

    /** {@return how many bytes the block spans} */
    public int size() {
        return size;
    }

    /**
     * {@return a register of 8 bits, without sign}
     *
     * @param offset in bytes
     */
    public int read8(int offset) {
        return read(offset, 1);
    }

    /**
     * {@return a register of 16 bits, without sign}
     *
     * @param offset in bytes
     */
    public int read16(int offset) {
        return read(offset, 2);
    }

    /**
     * {@return a register of 32 bits}
     *
     * @param offset in bytes
     */
    public int read32(int offset) {
        return read(offset, 4);
    }

    /**
     * Writes a register of 8 bits.
     *
     * @param offset in bytes
     * @param bits of which the low 8 count
     */
    public void write8(int offset, int bits) {
        write(offset, 1, bits);
    }

    /**
     * Writes a register of 16 bits.
     *
     * @param offset in bytes
     * @param bits of which the low 16 count
     */
    public void write16(int offset, int bits) {
        write(offset, 2, bits);
    }

    /**
     * Writes a register of 32 bits.
     *
     * @param offset in bytes
     * @param bits what to write
     */
    public void write32(int offset, int bits) {
        write(offset, 4, bits);
    }

    /**
     * Reads a register of 32 bits, and writes it back with some changed. No other thread comes between.
     *
     * @param offset in bytes
     * @param mask which bits change
     * @param bits what they become
     */
    public synchronized void modify32(int offset, int mask, int bits) {
        write32(offset, read32(offset) & ~mask | bits & mask);
    }

    /**
     * Waits for the device's interrupt. It is masked from then until the next wait, so the driver
     * can remove its cause in between.
     *
     * @throws HardwareException if the device has no interrupt
     * @throws InterruptedException if the thread is interrupted
     */
    public void awaitInterrupt() throws InterruptedException {
        await(Operation.REGISTERS_AWAIT_INTERRUPT, Channel.FOR_EVER, NO_DATA, 0, 0);
    }

    /**
     * Waits a while for the device's interrupt, as {@link #awaitInterrupt()} does.
     *
     * @param timeout how long
     * @return whether it came
     * @throws HardwareException if the device has no interrupt
     * @throws InterruptedException if the thread is interrupted
     */
    public boolean awaitInterrupt(Duration timeout) throws InterruptedException {
        return await(Operation.REGISTERS_AWAIT_INTERRUPT, nanoseconds(timeout), NO_DATA, 0, 0) >= 0;
    }

    private synchronized int read(int offset, int width) {
        call(Operation.REGISTERS_READ, checked(offset, width), value, 0, width);
        return LittleEndian.get(value, width);
    }

    private synchronized void write(int offset, int width, int bits) {
        LittleEndian.put(value, bits);
        call(Operation.REGISTERS_WRITE, checked(offset, width), value, 0, width);
    }

    private int checked(int offset, int width) {
        if (offset < 0 || offset > size - width) {
            throw new IndexOutOfBoundsException(
                    "offset " + offset + " is outside the " + size + " bytes of " + this);
        }
        if (offset % width != 0) {
            throw new IllegalArgumentException(
                    "offset " + offset + " of " + this + " is no multiple of " + width);
        }
        return offset;
    }
}
