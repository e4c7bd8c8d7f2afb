package ibrik.harness.devices;

import ibrik.harness.RoutedPin;
import java.time.Duration;

/** An LED on a pin. It is dark unless the program drives the pin. */
public final class Led {
    private final RoutedPin pin;
    private final boolean litLevel;
    private boolean isOn;
    private int timesLit;
    private Duration changed = Duration.ZERO;
    private Duration litBefore = Duration.ZERO;

    /**
     * One that is lit by a high level.
     *
     * @param pin where it is
     */
    public Led(RoutedPin pin) {
        this(pin, true);
    }

    private Led(RoutedPin pin, boolean litLevel) {
        this.pin = pin;
        this.litLevel = litLevel;
        pin.onChange(this::update);
        update();
    }

    /**
     * {@return one that is lit by a low level}
     *
     * @param pin where it is
     */
    public static Led activeLow(RoutedPin pin) {
        return new Led(pin, false);
    }

    /** {@return whether it is lit} */
    public boolean isOn() {
        return isOn;
    }

    /** {@return whether it is dark} */
    public boolean isOff() {
        return !isOn;
    }

    /** {@return how often it has come on} */
    public int timesLit() {
        return timesLit;
    }

    /** {@return all the board time for which it has been lit} */
    public Duration timeLit() {
        return isOn ? litBefore.plus(pin.harness().now().minus(changed)) : litBefore;
    }

    private void update() {
        boolean wasOn = isOn;
        litBefore = timeLit();
        changed = pin.harness().now();
        isOn = pin.isOutput() && pin.isHigh() == litLevel;
        timesLit += isOn && !wasOn ? 1 : 0;
    }
}
