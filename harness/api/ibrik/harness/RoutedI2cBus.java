package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** An I2C bus. An address that has no model is not acknowledged. */
public final class RoutedI2cBus extends RoutedBus {
    private final Map<Integer, I2cTarget> targets = new TreeMap<>();

    RoutedI2cBus(Harness harness, String name) {
        super(harness, DeviceKind.I2C, name);
    }

    /**
     * Plugs a device in, which can be done at any time.
     *
     * @param <T> the model's class
     * @param address seven bits
     * @param target the model
     * @return the model
     * @throws IllegalArgumentException if the address is taken, or too large
     */
    public <T extends I2cTarget> T attach(int address, T target) {
        if (address < 0 || address > 0x7f || targets.containsKey(address)) {
            throw new IllegalArgumentException(String.format("0x%02x is not a free 7-bit address on %s", address, this));
        }
        targets.put(address, Objects.requireNonNull(target, "target"));
        return target;
    }

    /**
     * Unplugs a device, if there is one.
     *
     * @param address where it is
     */
    public void detach(int address) {
        note(String.format("at 0x%02x detached", address));
        targets.remove(address);
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        if (operation != Operation.I2C_TRANSFER) {
            return 0;
        }
        long fault = takeFault();
        I2cTarget target = targets.get((int) argument & 0xffff);
        if (fault != 0 || target == null || !target.acknowledges()) {
            return fault != 0 ? fault : Channel.failure(Reason.NO_ACKNOWLEDGE);
        }
        int written = (int) (argument >> 16);
        if (written > 0) {
            target.write(Arrays.copyOf(data, written));
        }
        if (data.length > written) {
            byte[] read = new byte[data.length - written];
            target.read(read);
            System.arraycopy(read, 0, data, written, read.length);
        }
        return 0;
    }

    @Override
    void powerCut() {
        targets.values().forEach(I2cTarget::powerCut);
    }
}
