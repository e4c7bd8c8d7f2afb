package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.Uart;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.vm.agent.Message;
import ibrik.vm.agent.TraceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** A UART. Bytes cross it at once; {@link ibrik.harness.devices.SerialPeer} sends them at the baud rate. */
public final class RoutedUart extends Routed {
    private final List<Consumer<byte[]>> listeners = new ArrayList<>();
    private Uart.Settings settings;

    RoutedUart(Harness harness, String name) {
        super(harness, DeviceKind.UART, name);
    }

    /** {@return its rate and frame, or nothing unless the program has it open} */
    public Optional<Uart.Settings> settings() {
        return Optional.ofNullable(settings);
    }

    /**
     * Sends bytes to the program. They are lost unless it has the port open.
     *
     * @param bytes what to send
     */
    public void send(byte... bytes) {
        deliver("sent" + TraceText.hex(bytes, 0, bytes.length), bytes, 0);
    }

    /**
     * Makes one read of the program's fail, after the bytes sent so far.
     *
     * @param reason such as {@link Reason#PARITY}, {@link Reason#FRAMING} or {@link Reason#OVERRUN}
     */
    public void sendError(Reason reason) {
        deliver("sent an error: " + reason, Message.NO_BYTES, Channel.failure(reason));
    }

    /**
     * Calls a model with the bytes of each write of the program's.
     *
     * @param listener what to call
     */
    public void onWrite(Consumer<byte[]> listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    private void deliver(String event, byte[] bytes, long failure) {
        note(settings == null ? event + ", lost: the port is not open" : event);
        if (settings != null) {
            harness.send(Message.RECEIVE, channel, failure, bytes);
        }
        harness.settle();
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        if (operation == Operation.UART_WRITE) {
            List.copyOf(listeners).forEach(listener -> listener.accept(data.clone()));
        } else {
            int frame = (int) (argument >> 32);
            settings = Uart.Settings.of((int) argument).withDataBits(frame & 0xff)
                    .withParity(Uart.Parity.values()[frame >> 8 & 0xff]).withStopBits(frame >> 16);
        }
        return 0;
    }

    @Override
    void close() {
        super.close();
        reset();
    }

    @Override
    void reset() {
        settings = null;
    }
}
