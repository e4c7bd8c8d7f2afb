package ibrik.hal;

import ibrik.hal.provider.Operation;
import java.util.Objects;

/**
 * An SPI bus, of which the board is the controller. Bytes go most significant bit first. Transactions
 * of several threads take turns.
 *
 * <pre>{@code
 * try (SpiBus bus = SpiBus.open("spi")) {
 *     byte[] id = new byte[3];
 *     bus.device(0, SpiBus.Mode.MODE_0, 1_000_000).writeRead(new byte[] {(byte) 0x9f}, id);
 * }
 * }</pre>
 */
public final class SpiBus extends Device {
    /** The clock's polarity and phase. */
    public enum Mode {
        /** The clock rests low, and data is sampled as it rises. */
        MODE_0,
        /** The clock rests low, and data is sampled as it falls. */
        MODE_1,
        /** The clock rests high, and data is sampled as it falls. */
        MODE_2,
        /** The clock rests high, and data is sampled as it rises. */
        MODE_3
    }

    private static final int NO_SELECT = 255;

    private SpiBus(String name) {
        super(DeviceKind.SPI, name);
    }

    /**
     * {@return a bus}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing, or it or one of its pins is in use
     */
    public static SpiBus open(String name) {
        return new SpiBus(name);
    }

    /**
     * {@return the device on one of the bus's own chip selects}
     *
     * @param select which, from 0
     * @param mode the device's mode
     * @param hertz the most that its clock may be
     */
    public SpiDevice device(int select, Mode mode, int hertz) {
        checkRange("the chip select", select, 0, NO_SELECT - 1);
        return new SpiDevice(this, null, settings(select, mode, hertz));
    }

    /**
     * {@return the device that a pin selects} The pin is low during each transaction.
     *
     * @param select a pin that was opened high, and is still the caller's to close
     * @param mode the device's mode
     * @param hertz the most that its clock may be
     */
    public SpiDevice device(DigitalOutput select, Mode mode, int hertz) {
        Objects.requireNonNull(select, "select");
        return new SpiDevice(this, select, settings(NO_SELECT, mode, hertz));
    }

    /** Closes the bus, after a transaction that is under way. */
    @Override
    public synchronized void close() {
        super.close();
    }

    synchronized void transfer(DigitalOutput select, long settings, byte[] data) {
        if (select == null) {
            exchange(settings, data);
            return;
        }
        // The clock must rest at this mode's level before the chip listens.
        exchange(settings, NO_DATA);
        select.set(false);
        try {
            exchange(settings, data);
        } finally {
            select.set(true);
        }
    }

    private void exchange(long settings, byte[] data) {
        long result = attempt(Operation.SPI_TRANSFER, settings, data, 0, data.length);
        if (result < 0) {
            long select = settings >> 40;
            String chip = select == NO_SELECT ? "" : " with chip select " + select;
            check(result, "exchange " + data.length + " bytes at " + (int) settings + " Hz" + chip);
        }
    }

    private static long settings(int select, Mode mode, int hertz) {
        checkRange("the frequency", hertz, 1, Integer.MAX_VALUE);
        return (long) (select << 8 | mode.ordinal()) << 32 | hertz;
    }
}
