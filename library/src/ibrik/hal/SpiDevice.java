package ibrik.hal;

import java.util.Arrays;

/**
 * One chip on an {@link SpiBus}. Each method is one transaction, for all of which the chip is
 * selected. SPI has no acknowledgement, so a missing chip only reads as zeros or ones.
 */
public final class SpiDevice {
    private final SpiBus bus;
    private final DigitalOutput select;
    private final long settings;

    SpiDevice(SpiBus bus, DigitalOutput select, long settings) {
        this.bus = bus;
        this.select = select;
        this.settings = settings;
    }

    /**
     * Sends bytes, and replaces each by the one that came in at the same time.
     *
     * @param bytes what is sent and received
     */
    public void exchange(byte[] bytes) {
        bus.transfer(select, settings, bytes);
    }

    /**
     * Sends bytes, and drops what comes in.
     *
     * @param bytes what to send
     */
    public void write(byte... bytes) {
        exchange(bytes.clone());
    }

    /**
     * Sends bytes, and then reads while it sends zeros.
     *
     * @param written what to send first
     * @param read the array to fill
     */
    public void writeRead(byte[] written, byte[] read) {
        byte[] data = Arrays.copyOf(written, written.length + read.length);
        exchange(data);
        System.arraycopy(data, written.length, read, 0, read.length);
    }
}
