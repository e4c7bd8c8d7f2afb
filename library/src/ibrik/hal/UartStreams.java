package ibrik.hal;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;

/** A {@link Uart} in the terms of {@code java.io}. */
final class UartStreams {
    private UartStreams() {}

    static final class Input extends InputStream {
        private final Uart uart;
        private final long timeout;

        Input(Uart uart, long timeout) {
            this.uart = uart;
            this.timeout = timeout;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            read(one, 0, 1);
            return one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count;
            try {
                count = uart.read(bytes, offset, length, timeout);
            } catch (InterruptedException | HardwareException cause) {
                throw translate(uart, cause);
            }
            if (count == 0 && length != 0) {
                throw new InterruptedIOException(uart + " received nothing in time");
            }
            return count;
        }

        @Override
        public int available() throws IOException {
            try {
                return uart.available();
            } catch (HardwareException cause) {
                throw translate(uart, cause);
            }
        }

        @Override
        public void close() {
            uart.close();
        }
    }

    static final class Output extends OutputStream {
        private final Uart uart;

        Output(Uart uart) {
            this.uart = uart;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                uart.write(bytes, offset, length);
            } catch (InterruptedException | HardwareException cause) {
                throw translate(uart, cause);
            }
        }

        @Override
        public void flush() throws IOException {
            try {
                uart.drain();
            } catch (InterruptedException | HardwareException cause) {
                throw translate(uart, cause);
            }
        }

        @Override
        public void close() throws IOException {
            try (uart) {
                if (uart.isOpen()) {
                    flush();
                }
            }
        }
    }

    private static IOException translate(Uart uart, Exception cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return new InterruptedIOException("interrupted while waiting for " + uart);
        }
        return new IOException(cause.getMessage(), cause);
    }
}
