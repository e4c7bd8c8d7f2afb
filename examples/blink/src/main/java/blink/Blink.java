package blink;

import ibrik.hal.Board;
import ibrik.hal.DeviceKind;
import ibrik.hal.DigitalInput;
import ibrik.hal.DigitalOutput;
import ibrik.hal.Edge;
import ibrik.hal.Ticker;
import java.time.Duration;

/** Blinks an LED. Each press of the button switches between slow and fast. */
public final class Blink {
    private static final long SLOW_NANOSECONDS = 500_000_000;
    private static final long FAST_NANOSECONDS = 100_000_000;
    private static final Duration DEBOUNCE = Duration.ofMillis(20);

    private Blink() {}

    public static void main(String[] arguments) throws InterruptedException {
        DigitalOutput led = DigitalOutput.open("led", true);
        DigitalInput button = Board.has(DeviceKind.PIN, "button") ? DigitalInput.open("button") : null;
        if (button != null) {
            // Both edges, so that the bounces of a release are dropped too.
            button.watch(Edge.BOTH, DEBOUNCE);
        }

        long pace = SLOW_NANOSECONDS;
        long due = Ticker.nanoTime() + pace;
        System.out.println("slow");
        while (true) {
            if (isPressedBefore(button, due)) {
                pace = pace == SLOW_NANOSECONDS ? FAST_NANOSECONDS : SLOW_NANOSECONDS;
                due = Ticker.nanoTime() + pace;
                System.out.println(pace == SLOW_NANOSECONDS ? "slow" : "fast");
            } else {
                led.toggle();
                due += pace;
            }
        }
    }

    /** Returns at a press, or else at the deadline. */
    private static boolean isPressedBefore(DigitalInput button, long deadline) throws InterruptedException {
        for (long left; (left = deadline - Ticker.nanoTime()) > 0; ) {
            Duration time = Duration.ofNanos(left);
            if (button == null) {
                Ticker.sleep(time);
            } else if (button.awaitEdge(time).filter(it -> it.edge() == Edge.RISING).isPresent()) {
                return true;
            }
        }
        return false;
    }
}
