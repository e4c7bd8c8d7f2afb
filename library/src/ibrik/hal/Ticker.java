package ibrik.hal;

import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Provider;
import ibrik.hal.provider.Providers;
import java.time.Duration;

/**
 * A periodic timer that does not drift: tick <i>n</i> is due <i>n</i> periods after the start, however
 * long the work between ticks takes. There can be any number, each for one thread.
 *
 * <pre>{@code
 * Ticker ticker = Ticker.every(Duration.ofMillis(10));
 * while (true) {
 *     ticker.await();
 *     control();
 * }
 * }</pre>
 *
 * <p>On a board its time is that of {@link System#nanoTime}. With models of devices it is theirs.
 */
public final class Ticker {
    private final Provider provider = Providers.current();
    private final long period;
    private long last = provider.nanoTime();

    private Ticker(long period) {
        this.period = period;
    }

    /**
     * {@return a timer whose first tick is one period from now}
     *
     * @param period more than zero
     */
    public static Ticker every(Duration period) {
        long nanoseconds = Device.nanoseconds(period);
        if (nanoseconds == 0) {
            throw new IllegalArgumentException("the period must be more than zero");
        }
        return new Ticker(nanoseconds);
    }

    /** {@return nanoseconds since some fixed moment} */
    public static long nanoTime() {
        return Providers.current().nanoTime();
    }

    /**
     * Sleeps once, as finely as the board's timer allows.
     *
     * @param time how long at least
     * @throws InterruptedException if the thread is interrupted
     */
    public static void sleep(Duration time) throws InterruptedException {
        Provider provider = Providers.current();
        sleep(provider, provider.nanoTime(), Device.nanoseconds(time));
    }

    /**
     * Waits for the next tick, or returns at once if one is overdue.
     *
     * @return how many ticks were due since the last call: more than 1 if some were missed
     * @throws InterruptedException if the thread is interrupted
     */
    public long await() throws InterruptedException {
        long ticks = sleep(provider, last, period) / period;
        last += ticks * period;
        return ticks;
    }

    /** Returns the time that has passed since the start. */
    private static long sleep(Provider provider, long start, long time) throws InterruptedException {
        while (!Thread.interrupted()) {
            long passed = provider.nanoTime() - start;
            if (passed >= time) {
                return passed;
            }
            provider.park(time == Channel.FOR_EVER ? time : time - passed);
        }
        throw new InterruptedException();
    }
}
