package ibrik.vm.agent;

import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The agent on a desktop JVM, which starts it through {@code -javaagent} before the program's {@code main}. */
public final class DesktopAgent extends Agent {
    private final PrintStream realError = System.err;

    private DesktopAgent() {
        super(System.in, new FileOutputStream(FileDescriptor.out));
    }

    /** The option is {@code trace}, or null. */
    public static void premain(String option, Instrumentation instrumentation)
            throws IOException, UnmodifiableClassException {
        Rewriter.install(instrumentation);
        new DesktopAgent().start();
        System.setIn(new BufferedInputStream(new Input()));
        System.setOut(new PrintStream(new Output(Message.STANDARD_OUTPUT), true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(new Output(Message.STANDARD_ERROR), true, StandardCharsets.UTF_8));
        if ("trace".equals(option)) {
            Tracer.install();
        }
    }

    @Override
    protected void awaitIdle() throws InterruptedException {
        DesktopWaits.awaitIdle();
    }

    @Override
    protected void abort(String message, int status) {
        realError.print(message);
        Runtime.getRuntime().halt(status);
    }

    private static final class Input extends InputStream {
        @Override
        public int read() {
            byte[] one = new byte[1];
            return readInput(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            return length == 0 ? 0 : readInput(bytes, offset, length);
        }

        @Override
        public int available() {
            return availableInput();
        }
    }

    private static final class Output extends OutputStream {
        private final int channel;

        Output(int channel) {
            this.channel = channel;
        }

        @Override
        public void write(int value) {
            print(channel, new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            print(channel, bytes, offset, length);
        }
    }
}
