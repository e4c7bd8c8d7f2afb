package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.vm.agent.Message;
import ibrik.vm.agent.TraceText;
import java.util.Objects;

/** The test's end of a device that the program opens by name. It lasts across resets. */
public abstract class Routed {
    private static final Operation[] OPERATIONS = Operation.values();

    final Harness harness;
    final DeviceKind kind;
    final int channel;
    private final String name;

    Routed(Harness harness, DeviceKind kind, String name) {
        this.harness = harness;
        this.kind = kind;
        this.name = Objects.requireNonNull(name, "name");
        channel = harness.nextChannel();
    }

    /** {@return the name that the program opens it by} */
    public final String name() {
        return name;
    }

    /** {@return the harness that it belongs to, from which a model takes its time} */
    public final Harness harness() {
        return harness;
    }

    @Override
    public final String toString() {
        return TraceText.device(kind, name);
    }

    /** Changes the message's data in place, and gives the result. */
    final long serve(Message message) {
        Operation operation = OPERATIONS[message.code];
        byte[] before = message.data.clone();
        if (message.kind == Message.POST) {
            // Noted first, so that it comes before what models do about it.
            note(TraceText.call(operation, message.value, before, before, before.length));
            return perform(operation, message.value, message.data);
        }
        long result = perform(operation, message.value, message.data);
        note(TraceText.call(operation, message.value, before, message.data, result));
        return result;
    }

    final void note(String event) {
        harness.note(this + " " + event);
    }

    /** As {@link Channel#call}. */
    abstract long perform(Operation operation, long argument, byte[] data);

    /** The value of its route. */
    long atBoot() {
        return 0;
    }

    /** The program has closed it. */
    void close() {
        note("close");
    }

    /** The processor's side is as it is after a reset. */
    void reset() {}

    /** So is the rest of the board. */
    void powerCut() {
        reset();
    }
}
