package ibrik.vm.agent;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.hal.provider.Provider;
import ibrik.hal.provider.Providers;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;

/** {@code --trace hal}: prints a line for each operation of another provider's devices. */
public final class Tracer implements Provider {
    private final Provider traced = Providers.current();
    private final PrintStream log = System.err;

    private Tracer() {}

    public static void install() {
        Providers.install(new Tracer());
    }

    @Override
    public List<String> names(DeviceKind kind) {
        return traced.names(kind);
    }

    @Override
    public Channel open(DeviceKind kind, String name) {
        Channel channel = traced.open(kind, name);
        return channel == null ? null : new Traced(channel, TraceText.device(kind, name));
    }

    @Override
    public long nanoTime() {
        return traced.nanoTime();
    }

    @Override
    public void park(long nanoseconds) {
        traced.park(nanoseconds);
    }

    /** In a test, the tracer's own looks at the clock must not make the program seem to poll. */
    private long now() {
        return traced instanceof Router ? Timeline.now() : traced.nanoTime();
    }

    private final class Traced implements Channel {
        private final Channel channel;
        private final String device;
        private long lastRead = -1;

        Traced(Channel channel, String device) {
            this.channel = channel;
            this.device = device;
        }

        @Override
        public long call(Operation operation, long argument, byte[] data, int offset, int length)
                throws InterruptedException {
            byte[] before = Arrays.copyOfRange(data, offset, offset + length);
            long result = channel.call(operation, argument, data, offset, length);
            if (isNews(operation, result)) {
                long time = operation == Operation.PIN_AWAIT_EDGE && result >= 0 ? result >> 1 : now();
                byte[] after = Arrays.copyOfRange(data, offset, offset + length);
                print(time, TraceText.call(operation, argument, before, after, result));
            }
            return result;
        }

        /** Polling would drown all else. */
        private boolean isNews(Operation operation, long result) {
            if (operation == Operation.PIN_READ) {
                boolean hasChanged = result != lastRead;
                lastRead = result;
                return hasChanged;
            }
            if (operation == Operation.UART_AVAILABLE || operation == Operation.UART_DRAIN) {
                return result < 0;
            }
            return !operation.waits() || operation.sends() || result != Channel.failure(Reason.TIMED_OUT);
        }

        @Override
        public void close() {
            channel.close();
            print(now(), "close");
        }

        private void print(long time, String what) {
            String line = "[hal] " + TraceText.seconds(time) + " " + device + " " + what + "\n";
            if (traced instanceof Router) {
                Agent.trace(line); // not on the console, which the test reads
            } else {
                log.print(line);
            }
        }
    }
}
