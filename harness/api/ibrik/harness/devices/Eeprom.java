package ibrik.harness.devices;

import ibrik.harness.Harness;
import ibrik.harness.I2cTarget;
import java.time.Duration;
import java.util.Arrays;

/**
 * An I2C EEPROM of the 24C family, with its traps. A write wraps around within its page. It then takes
 * {@link #WRITE_TIME}, during which the chip does not acknowledge. If the power goes meanwhile, the
 * bytes are torn: some are new, in proportion to the time, and the rest are erased.
 */
public final class Eeprom implements I2cTarget {
    /** Where it is with its address pins low. */
    public static final int ADDRESS = 0x50;
    /** The board time that a write takes. */
    public static final Duration WRITE_TIME = Duration.ofMillis(5);

    private static final byte ERASED = (byte) 0xff;

    private final Harness harness;
    private final byte[] memory;
    private final int pageBytes;
    private int pointer;
    /** The addresses of the last write, and when it began. */
    private int[] written = {};
    private Duration began = WRITE_TIME.negated();

    /**
     * An erased one. Up to 256 bytes it takes an address of one byte, and from 4,096 on one of two.
     *
     * @param harness whose time it keeps
     * @param bytes its size: a power of two up to 65,536, but none of 512, 1,024 and 2,048
     * @param pageBytes a power of two
     */
    public Eeprom(Harness harness, int bytes, int pageBytes) {
        if (Integer.bitCount(bytes) != 1 || bytes > 256 && bytes < 4096 || bytes > 65_536
                || Integer.bitCount(pageBytes) != 1 || pageBytes < 0 || pageBytes > bytes) {
            throw new IllegalArgumentException("this model has no chip of " + bytes + " bytes in pages of " + pageBytes);
        }
        this.harness = harness;
        this.pageBytes = pageBytes;
        memory = new byte[bytes];
        Arrays.fill(memory, ERASED);
    }

    /** {@return a copy of all that it holds} */
    public byte[] contents() {
        return memory.clone();
    }

    /**
     * Changes what it holds, at once.
     *
     * @param address where
     * @param bytes to what
     */
    public void set(int address, byte... bytes) {
        System.arraycopy(bytes, 0, memory, address, bytes.length);
    }

    /** {@return whether a write is under way} */
    public boolean isWriting() {
        return harness.now().minus(began).compareTo(WRITE_TIME) < 0;
    }

    @Override
    public boolean acknowledges() {
        return !isWriting();
    }

    @Override
    public void write(byte[] bytes) {
        int start = memory.length > 256 ? 2 : 1;
        if (bytes.length < start) {
            return;
        }
        pointer = ((start == 2 ? bytes[0] << 8 : 0) | bytes[start - 1] & 0xff) & memory.length - 1;
        if (bytes.length == start) {
            return;
        }
        written = new int[bytes.length - start];
        began = harness.now();
        for (int index = 0; index < written.length; index++) {
            written[index] = pointer;
            memory[pointer] = bytes[start + index];
            pointer = pointer & -pageBytes | pointer + 1 & pageBytes - 1;
        }
    }

    @Override
    public void read(byte[] bytes) {
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = memory[pointer];
            pointer = (pointer + 1) % memory.length;
        }
    }

    @Override
    public void powerCut() {
        if (isWriting()) {
            long done = written.length * harness.now().minus(began).toNanos() / WRITE_TIME.toNanos();
            Arrays.stream(written).skip(done).forEach(address -> memory[address] = ERASED);
            began = WRITE_TIME.negated();
        }
        pointer = 0;
    }
}
