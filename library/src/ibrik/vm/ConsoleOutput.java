package ibrik.vm;

import java.io.OutputStream;

/** Standard output or standard error. Nothing is held back, so a fault loses no output. */
public final class ConsoleOutput extends OutputStream {
    private final int stream;

    public ConsoleOutput(int stream) {
        this.stream = stream;
    }

    @Override
    public void write(int value) {
        Outside.write(stream, new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        write(stream, bytes, offset, length);
    }

    public static void write(int stream, byte[] bytes, int offset, int length) {
        checkRange(bytes, offset, length);
        for (int end = offset + length; offset < end; ) {
            offset += Outside.write(stream, bytes, offset, end - offset);
        }
    }

    public static void checkRange(byte[] bytes, int offset, int length) {
        if ((offset | length) < 0 || length > bytes.length - offset) {
            throw new IndexOutOfBoundsException();
        }
    }
}
