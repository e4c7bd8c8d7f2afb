package ibrik.harness.devices;

import ibrik.hal.Uart;
import ibrik.harness.Harness;
import ibrik.harness.RoutedUart;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;

/** The other end of a serial line, which a test works by hand. It always has the program's rate and frame. */
public final class SerialPeer {
    private final RoutedUart uart;
    private final Harness harness;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();

    /**
     * One that keeps all that the program writes from now on.
     *
     * @param uart where it is
     */
    public SerialPeer(RoutedUart uart) {
        this.uart = uart;
        harness = uart.harness();
        uart.onWrite(received::writeBytes);
    }

    /**
     * Sends bytes one by one, and lets the board time pass that they take on the wire.
     *
     * @param bytes what to send
     */
    public void send(byte... bytes) {
        for (byte it : bytes) {
            harness.advance(uart.settings().map(Uart.Settings::characterTime).orElse(Duration.ZERO));
            uart.send(it);
        }
    }

    /**
     * Sends text likewise, as UTF-8.
     *
     * @param text what to send
     */
    public void send(String text) {
        send(text.getBytes(StandardCharsets.UTF_8));
    }

    /** {@return all that has come and was not yet taken, which may be nothing} */
    public byte[] take() {
        return take(received.size());
    }

    /**
     * Lets board time pass until enough bytes have come.
     *
     * @param count how many to take
     * @param within the most board time that may pass
     * @return the bytes
     * @throws AssertionError if too few come
     */
    public byte[] awaitBytes(int count, Duration within) {
        harness.await(count + " bytes from " + uart, within, () -> received.size() >= count);
        return take(count);
    }

    /**
     * Lets board time pass until a line has come.
     *
     * @param within the most board time that may pass
     * @return the line, as UTF-8 and without its {@code \n} or {@code \r\n}
     * @throws AssertionError if none comes
     */
    public String awaitLine(Duration within) {
        harness.await("a line from " + uart, within, () -> lineBytes() > 0);
        return new String(take(lineBytes()), StandardCharsets.UTF_8).replaceFirst("\r?\n\\z", "");
    }

    private int lineBytes() {
        return received.toString(StandardCharsets.ISO_8859_1).indexOf('\n') + 1;
    }

    private byte[] take(int count) {
        byte[] all = received.toByteArray();
        received.reset();
        received.write(all, count, all.length - count);
        return Arrays.copyOf(all, count);
    }
}
