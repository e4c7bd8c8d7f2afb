package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;

/** An SPI bus. With no chip selected the program reads ones, and with several the AND of theirs. */
public final class RoutedSpiBus extends RoutedBus {
    private final List<Chip> chips = new ArrayList<>();

    private record Chip(IntPredicate isSelected, SpiTarget target) {}

    RoutedSpiBus(Harness harness, String name) {
        super(harness, DeviceKind.SPI, name);
    }

    /**
     * Puts a chip on one of the bus's own chip selects.
     *
     * @param <T> the model's class
     * @param select which, from 0 to 254
     * @param target the model
     * @return the model
     */
    public <T extends SpiTarget> T attach(int select, T target) {
        if (select < 0 || select > 254) {
            throw new IllegalArgumentException("the chip select is " + select + ", and must be from 0 to 254");
        }
        chips.add(new Chip(chosen -> chosen == select, Objects.requireNonNull(target, "target")));
        return target;
    }

    /**
     * Puts a chip on the bus that listens while the program drives a pin low.
     *
     * @param <T> the model's class
     * @param select the pin
     * @param target the model
     * @return the model
     */
    public <T extends SpiTarget> T attach(RoutedPin select, T target) {
        Objects.requireNonNull(select, "select");
        chips.add(new Chip(chosen -> select.isOutput() && !select.isHigh(), Objects.requireNonNull(target, "target")));
        return target;
    }

    @Override
    long perform(Operation operation, long argument, byte[] data) {
        long fault = data.length == 0 ? 0 : takeFault();
        if (fault != 0 || data.length == 0) {
            return fault;
        }
        byte[] sent = data.clone();
        Arrays.fill(data, (byte) 0xff);
        for (Chip chip : List.copyOf(chips)) {
            if (chip.isSelected().test((int) (argument >> 40))) {
                byte[] own = sent.clone();
                chip.target().exchange(own);
                for (int at = 0; at < own.length; at++) {
                    data[at] &= own[at];
                }
            }
        }
        return 0;
    }

    @Override
    void powerCut() {
        chips.forEach(chip -> chip.target().powerCut());
    }
}
