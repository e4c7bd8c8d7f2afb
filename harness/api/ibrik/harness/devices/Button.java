package ibrik.harness.devices;

import ibrik.harness.RoutedPin;
import java.time.Duration;

/** A push button with a resistor of its own, so that the pin never floats. It starts released. */
public final class Button {
    private static final Duration CLICK = Duration.ofMillis(100);

    private final RoutedPin pin;
    private final boolean pressedLevel;
    private int bounces;
    private Duration bounceTime = Duration.ZERO;
    /** Tells the bounces of this movement from those of the last. */
    private int movement;

    /**
     * One that makes the pin high while it is pressed.
     *
     * @param pin where it is
     */
    public Button(RoutedPin pin) {
        this(pin, true);
    }

    private Button(RoutedPin pin, boolean pressedLevel) {
        this.pin = pin;
        this.pressedLevel = pressedLevel;
        pin.drive(!pressedLevel);
    }

    /**
     * {@return one that makes the pin low while it is pressed}
     *
     * @param pin where it is
     */
    public static Button activeLow(RoutedPin pin) {
        return new Button(pin, false);
    }

    /**
     * Makes its contact bounce after each press and release.
     *
     * @param count how often it springs back
     * @param time the board time over which it does
     */
    public void setBounce(int count, Duration time) {
        if (count < 0 || time.isNegative()) {
            throw new IllegalArgumentException("a contact cannot bounce " + count + " times in " + time);
        }
        bounces = count;
        bounceTime = time;
    }

    /** Presses it and holds it. No time passes. */
    public void press() {
        move(pressedLevel);
    }

    /** Lets go of it. No time passes. */
    public void release() {
        move(!pressedLevel);
    }

    /** Presses it, lets 100 ms pass, and lets go of it. */
    public void click() {
        hold(CLICK);
    }

    /**
     * Presses it, lets board time pass, and lets go of it.
     *
     * @param time for how long it is down
     */
    public void hold(Duration time) {
        press();
        pin.harness().advance(time);
        release();
    }

    private void move(boolean level) {
        int own = ++movement;
        for (int edge = 1; edge <= 2 * bounces; edge++) {
            boolean next = level == (edge % 2 == 0);
            pin.harness().schedule(bounceTime.multipliedBy(edge).dividedBy(2L * bounces), () -> {
                if (own == movement) {
                    pin.drive(next);
                }
            });
        }
        pin.drive(level);
    }
}
