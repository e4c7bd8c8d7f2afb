package modbus;

import ibrik.hal.HardwareException;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.Uart;
import java.time.Duration;

/** RTU framing: a frame ends with its CRC, and then with silence. Lengths here leave the CRC out. */
final class Line {
    static final int LONGEST_FRAME = 256;
    static final int BROADCAST = 0;

    private static final int SHORTEST_FRAME = 4;
    /** What the standard asks above 19,200 baud. */
    private static final long SHORTEST_SILENCE_NANOSECONDS = 1_750_000;

    private final Uart uart;
    private final Duration silence;

    Line(Uart uart, int leastSilenceMilliseconds) {
        this.uart = uart;
        long standard = Math.max(uart.settings().characterTime().toNanos() * 7 / 2, SHORTEST_SILENCE_NANOSECONDS);
        silence = Duration.ofNanos(Math.max(standard, leastSilenceMilliseconds * 1_000_000L));
    }

    /** Waits for a frame that is whole. */
    int receive(byte[] frame) throws InterruptedException {
        while (true) {
            int length = readUntilSilence(frame);
            if (length >= SHORTEST_FRAME && crc(frame, length) == 0) {
                return length - 2;
            }
        }
    }

    void send(byte[] frame, int length) throws InterruptedException {
        int crc = crc(frame, length);
        frame[length] = (byte) crc;
        frame[length + 1] = (byte) (crc >> 8);
        uart.write(frame, 0, length + 2);
    }

    /** Gives 0 if a byte was damaged, or there were too many. */
    private int readUntilSilence(byte[] frame) throws InterruptedException {
        boolean isSpoiled = false;
        for (int length = 0; ; ) {
            try {
                int at = length % frame.length;
                int count = length == 0 && !isSpoiled
                        ? uart.read(frame, 0, frame.length)
                        : uart.read(frame, at, frame.length - at, silence);
                if (count == 0) {
                    return isSpoiled ? 0 : length;
                }
                isSpoiled |= length + count > frame.length;
                length = isSpoiled ? 0 : length + count;
            } catch (HardwareException failure) {
                Reason reason = failure.reason();
                if (reason != Reason.PARITY && reason != Reason.FRAMING && reason != Reason.OVERRUN) {
                    throw failure;
                }
                isSpoiled = true;
            }
        }
    }

    /** Over a frame with its CRC, it is 0. */
    private static int crc(byte[] bytes, int length) {
        int crc = 0xffff;
        for (int at = 0; at < length; at++) {
            crc ^= bytes[at] & 0xff;
            for (int bit = 0; bit < 8; bit++) {
                crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xa001 : 0);
            }
        }
        return crc;
    }
}
