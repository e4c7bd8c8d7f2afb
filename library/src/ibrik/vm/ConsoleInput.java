package ibrik.vm;

import java.io.InputStream;

/** Standard input. */
public final class ConsoleInput extends InputStream {
    public static final ConsoleInput INSTANCE = new ConsoleInput();

    private ConsoleInput() {}

    @Override
    public int read() {
        byte[] one = new byte[1];
        return Outside.read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        ConsoleOutput.checkRange(bytes, offset, length);
        return length == 0 ? 0 : Outside.read(bytes, offset, length);
    }

    @Override
    public int available() {
        return Outside.available();
    }
}
