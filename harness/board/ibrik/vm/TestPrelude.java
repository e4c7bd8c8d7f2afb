package ibrik.vm;

import ibrik.vm.agent.Agent;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** What a test build runs before {@code main}: the agent, on the board's real standard streams. */
final class TestPrelude extends Agent {
    private TestPrelude() {
        super(new Input(), new Output());
    }

    static void prepare() throws IOException {
        Census.add(Thread.currentThread(), Kernel.currentThreadId());
        new TestPrelude().start();
    }

    /** On one core, the lowest priority runs only when the higher ones are all blocked. */
    @Override
    protected void awaitIdle() {
        while (Census.hasReadyEqual()) {
            Kernel.yieldThread();
        }
    }

    @Override
    protected void abort(String message, int status) {
        byte[] bytes = Utf8.encode(message, true);
        writeAll(Kernel.STANDARD_ERROR, bytes, 0, bytes.length);
        Kernel.exit(status);
    }

    private static void writeAll(int stream, byte[] bytes, int offset, int length) {
        for (int end = offset + length; offset < end; ) {
            offset += Kernel.write(stream, bytes, offset, end - offset);
        }
    }

    private static final class Input extends InputStream {
        @Override
        public int read() {
            byte[] one = new byte[1];
            return Kernel.read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
            return Kernel.read(bytes, offset, length);
        }
    }

    private static final class Output extends OutputStream {
        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            writeAll(Kernel.STANDARD_OUTPUT, bytes, offset, length);
        }
    }
}
