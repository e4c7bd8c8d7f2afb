package ibrik.hal;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Objects;

/**
 * A serial port. One thread may read while another writes.
 *
 * <pre>{@code
 * Uart.Settings settings = Uart.Settings.of(19_200).withParity(Uart.Parity.EVEN);
 * try (Uart uart = Uart.open("serial", settings.withDirectionPin("transmit"))) {
 *     uart.write(request);
 *     int count = uart.read(reply, 0, reply.length, Duration.ofMillis(100));
 * }
 * }</pre>
 *
 * <p>Input is queued from the moment that the port is opened. Where a byte was damaged or lost, one
 * read fails with {@link Reason#PARITY}, {@link Reason#FRAMING} or {@link Reason#OVERRUN}, and the
 * next goes on behind it.
 */
public final class Uart extends Device {
    /** The bit that may follow the data bits. */
    public enum Parity {
        /** There is none. */
        NONE,
        /** It makes the number of ones even. */
        EVEN,
        /** It makes the number of ones odd. */
        ODD
    }

    /** How a port is set up. It never changes: each {@code with} method returns a copy. */
    public static final class Settings {
        private final int baud;
        private final int dataBits;
        private final Parity parity;
        private final int stopBits;
        private final String directionPin;

        private Settings(int baud, int dataBits, Parity parity, int stopBits, String directionPin) {
            this.baud = checkRange("the baud rate", baud, 1, Integer.MAX_VALUE);
            this.dataBits = checkRange("the number of data bits", dataBits, 5, 8);
            this.parity = Objects.requireNonNull(parity, "parity");
            this.stopBits = checkRange("the number of stop bits", stopBits, 1, 2);
            this.directionPin = directionPin;
        }

        /**
         * {@return eight data bits, no parity and one stop bit}
         *
         * @param baud the bits in a second
         */
        public static Settings of(int baud) {
            return new Settings(baud, 8, Parity.NONE, 1, null);
        }

        /**
         * {@return a copy with that many data bits}
         *
         * @param bits 5 to 8
         */
        public Settings withDataBits(int bits) {
            return new Settings(baud, bits, parity, stopBits, directionPin);
        }

        /**
         * {@return a copy with that parity}
         *
         * @param parity what is sent and checked
         */
        public Settings withParity(Parity parity) {
            return new Settings(baud, dataBits, parity, stopBits, directionPin);
        }

        /**
         * {@return a copy with that many stop bits}
         *
         * @param bits 1 or 2
         */
        public Settings withStopBits(int bits) {
            return new Settings(baud, dataBits, parity, bits, directionPin);
        }

        /**
         * {@return a copy for RS-485} The port opens the pin, and holds it high from before the first
         * bit of each write until the last has left.
         *
         * @param name the pin that enables the transceiver's driver
         */
        public Settings withDirectionPin(String name) {
            return new Settings(baud, dataBits, parity, stopBits, Objects.requireNonNull(name));
        }

        /** {@return the bits in a second} */
        public int baud() {
            return baud;
        }

        /** {@return how long one byte takes on the wire, with its start, parity and stop bits} */
        public Duration characterTime() {
            return Duration.ofNanos(characterNanoseconds());
        }

        /** {@return text such as {@code 19200 8E1}} */
        @Override
        public String toString() {
            return baud + " " + dataBits + "NEO".charAt(parity.ordinal()) + stopBits;
        }

        private long characterNanoseconds() {
            int bits = 1 + dataBits + (parity == Parity.NONE ? 0 : 1) + stopBits;
            return bits * 1_000_000_000L / baud;
        }
    }

    /** A transmitter is stuck once it has had the time for this many bytes, and a second more. */
    private static final int LONGEST_QUEUE = 256;

    private final Object writing = new Object();
    private final Settings settings;
    private final DigitalOutput direction;

    private Uart(String name, Settings settings) {
        super(DeviceKind.UART, name);
        this.settings = settings;
        long frame = settings.dataBits | settings.parity.ordinal() << 8 | settings.stopBits << 16;
        setUp(Operation.UART_CONFIGURE, frame << 32 | settings.baud, settings.toString());
        String pin = settings.directionPin;
        try {
            direction = pin == null ? null : DigitalOutput.open(pin);
        } catch (RuntimeException failure) {
            super.close();
            throw failure;
        }
    }

    /**
     * {@return a port with eight data bits, no parity and one stop bit}
     *
     * @param name its name on the board
     * @param baud the bits in a second
     * @throws HardwareException if it is missing, in use, or cannot come within 3% of the rate
     */
    public static Uart open(String name, int baud) {
        return open(name, Settings.of(baud));
    }

    /**
     * {@return a port}
     *
     * @param name its name on the board
     * @param settings its rate and frame
     * @throws HardwareException if it is missing, in use, or cannot be set up so
     */
    public static Uart open(String name, Settings settings) {
        return new Uart(name, Objects.requireNonNull(settings, "settings"));
    }

    /** {@return what it was opened with} */
    public Settings settings() {
        return settings;
    }

    /** {@return how many bytes can be read without waiting} */
    public int available() {
        return (int) call(Operation.UART_AVAILABLE, 0);
    }

    /**
     * Waits for one byte, and takes as many as have come.
     *
     * @param bytes where to put them
     * @param offset from where
     * @param length how many at most
     * @return how many were read
     * @throws InterruptedException if the thread is interrupted
     */
    public int read(byte[] bytes, int offset, int length) throws InterruptedException {
        return read(bytes, offset, length, Channel.FOR_EVER);
    }

    /**
     * Waits a while for one byte, and takes as many as have come.
     *
     * @param bytes where to put them
     * @param offset from where
     * @param length how many at most
     * @param timeout how long to wait for the first
     * @return how many were read, which is 0 if none came in time
     * @throws InterruptedException if the thread is interrupted
     */
    public int read(byte[] bytes, int offset, int length, Duration timeout)
            throws InterruptedException {
        return read(bytes, offset, length, nanoseconds(timeout));
    }

    /**
     * Sends all of an array, as {@link #write(byte[], int, int)} does.
     *
     * @param bytes what to send
     * @throws InterruptedException if the thread is interrupted
     */
    public void write(byte[] bytes) throws InterruptedException {
        write(bytes, 0, bytes.length);
    }

    /**
     * Sends bytes, with no other thread's among them. It returns when the last is queued,
     * or with a direction pin when the last has left.
     *
     * @param bytes what to send
     * @param offset from where
     * @param length how many
     * @throws InterruptedException if the thread is interrupted; some may have been sent
     */
    public void write(byte[] bytes, int offset, int length) throws InterruptedException {
        checkBounds(offset, length, bytes.length);
        synchronized (writing) {
            if (direction == null || !isOpen()) {
                queue(bytes, offset, length);
                return;
            }
            direction.set(true);
            try {
                queue(bytes, offset, length);
                drain();
            } finally {
                if (direction.isOpen()) {
                    direction.set(false);
                }
            }
        }
    }

    /**
     * Waits until all that was written has left.
     *
     * @throws InterruptedException if the thread is interrupted
     */
    public void drain() throws InterruptedException {
        synchronized (writing) {
            transmit(Operation.UART_DRAIN, NO_DATA, 0, 0);
        }
    }

    /**
     * {@return the input as a stream, whose reads wait for ever} A failure is an {@link
     * java.io.IOException} with the {@link HardwareException} as its cause. Closing it closes the port.
     */
    public InputStream inputStream() {
        return new UartStreams.Input(this, Channel.FOR_EVER);
    }

    /**
     * {@return the input as a stream, whose reads give up with an {@link
     * java.io.InterruptedIOException}}
     *
     * @param timeout how long each read waits for its first byte
     */
    public InputStream inputStream(Duration timeout) {
        return new UartStreams.Input(this, nanoseconds(timeout));
    }

    /** {@return the output as a stream} Flushing it drains the port, and closing it closes the port. */
    public OutputStream outputStream() {
        return new UartStreams.Output(this);
    }

    /** Closes the port and its direction pin. What has not left yet may be lost: see {@link #drain}. */
    @Override
    public void close() {
        super.close();
        synchronized (writing) {
            if (direction != null) {
                direction.close();
            }
        }
    }

    int read(byte[] bytes, int offset, int length, long timeout) throws InterruptedException {
        checkBounds(offset, length, bytes.length);
        if (length == 0) {
            return 0;
        }
        return (int) Math.max(0, await(Operation.UART_READ, timeout, bytes, offset, length));
    }

    private void queue(byte[] bytes, int offset, int length) throws InterruptedException {
        for (int sent = 0; sent < length; ) {
            sent += transmit(Operation.UART_WRITE, bytes, offset + sent, length - sent);
        }
    }

    private int transmit(Operation operation, byte[] bytes, int offset, int length)
            throws InterruptedException {
        long patience = LONGEST_QUEUE * settings.characterNanoseconds() + 1_000_000_000;
        long count = await(operation, patience, bytes, offset, length);
        if (count < 0) {
            throw failure(Reason.TIMED_OUT, "it sends nothing");
        }
        return (int) count;
    }
}
