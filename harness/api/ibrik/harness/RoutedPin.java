package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.Pull;
import ibrik.hal.provider.Operation;
import ibrik.vm.agent.Message;
import ibrik.vm.agent.TraceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A pin. Its level is what the program drives, or else what the test drives, or else what the pin's
 * resistor gives. A pin that floats is low.
 */
public final class RoutedPin extends Routed {
    private final List<Runnable> listeners = new ArrayList<>();
    /** Each is null while that side lets go. */
    private Boolean output;
    private Boolean driven;
    private Pull pull = Pull.NONE;
    private boolean isInput;
    private boolean isHigh;

    RoutedPin(Harness harness, String name) {
        super(harness, DeviceKind.PIN, name);
    }

    /** {@return its level} */
    public boolean isHigh() {
        return isHigh;
    }

    /** {@return whether the program drives it} */
    public boolean isOutput() {
        return output != null;
    }

    /**
     * Drives it from outside. A change of level is an edge for the program.
     *
     * @param high the level
     */
    public void drive(boolean high) {
        note("driven " + TraceText.level(high ? 1 : 0));
        driven = high;
        update(isOutput());
        harness.settle();
    }

    /** Stops driving it from outside. */
    public void release() {
        note("released");
        driven = null;
        update(isOutput());
        harness.settle();
    }

    /**
     * Calls a model whenever {@link #isHigh} or {@link #isOutput} has changed.
     *
     * @param listener what to call
     */
    public void onChange(Runnable listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        boolean wasOutput = isOutput();
        if (operation == Operation.PIN_INPUT) {
            output = null;
            isInput = false;
            pull = Pull.values()[(int) argument];
            update(wasOutput);
            isInput = true;
            tellProgram();
        } else {
            isInput = false;
            output = argument != 0;
            update(wasOutput);
        }
        return 0;
    }

    @Override
    void reset() {
        boolean wasOutput = isOutput();
        output = null;
        pull = Pull.NONE;
        isInput = false;
        update(wasOutput);
    }

    private void update(boolean wasOutput) {
        boolean wasHigh = isHigh;
        isHigh = output != null ? output : driven != null ? driven : pull == Pull.UP;
        if (isHigh != wasHigh && isInput) {
            tellProgram();
        }
        if (isHigh != wasHigh || isOutput() != wasOutput) {
            List.copyOf(listeners).forEach(harness::asModel);
        }
    }

    private void tellProgram() {
        harness.send(Message.LEVEL, channel, isHigh ? 1 : 0, Message.NO_BYTES);
    }
}
