package ibrik.hal;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A pin whose level is read, and whose edges can wake a thread.
 *
 * <p>From {@link #watch} on, edges are queued with their times, so none is missed between two waits.
 * If the queue overflows, one wait fails with {@link Reason#OVERRUN} where edges are missing.
 */
public final class DigitalInput extends Device {
    private volatile boolean isWatched;
    private long debounce;
    private long quietUntil;

    private DigitalInput(String name, Pull pull) {
        super(DeviceKind.PIN, name);
        setUp(Operation.PIN_INPUT, pull.ordinal(), "it is no input, or has no such resistor");
    }

    /**
     * {@return an input with no resistor}
     *
     * @param name its name on the board
     * @throws HardwareException if it is missing, in use, or no input
     */
    public static DigitalInput open(String name) {
        return open(name, Pull.NONE);
    }

    /**
     * {@return an input}
     *
     * @param name its name on the board
     * @param pull its resistor
     * @throws HardwareException if it is missing, in use, no input, or has no such resistor
     */
    public static DigitalInput open(String name, Pull pull) {
        return new DigitalInput(name, Objects.requireNonNull(pull, "pull"));
    }

    /** {@return the level now} */
    public boolean isHigh() {
        return call(Operation.PIN_READ, 0) != 0;
    }

    /**
     * Starts to queue edges, and forgets those queued before.
     *
     * @param edge which ones
     * @throws HardwareException if the pin has no interrupt
     */
    public void watch(Edge edge) {
        watch(edge, Duration.ZERO);
    }

    /**
     * Starts to queue the edges of a contact that bounces.
     *
     * @param edge which ones
     * @param debounce for how long after an edge further ones are dropped
     * @throws HardwareException if the pin has no interrupt
     */
    public synchronized void watch(Edge edge, Duration debounce) {
        this.debounce = Math.min(nanoseconds(debounce), 1L << 62);
        quietUntil = 0;
        check(attempt(Operation.PIN_WATCH, edge.ordinal() + 1, NO_DATA, 0, 0), "watch for edges");
        isWatched = true;
    }

    /**
     * {@return the oldest edge in the queue, once there is one}
     *
     * @throws IllegalStateException before {@link #watch}
     * @throws InterruptedException if the thread is interrupted
     */
    public EdgeEvent awaitEdge() throws InterruptedException {
        return next(Channel.FOR_EVER);
    }

    /**
     * {@return the oldest edge in the queue, or nothing if none comes in time}
     *
     * @param timeout how long to wait
     * @throws IllegalStateException before {@link #watch}
     * @throws InterruptedException if the thread is interrupted
     */
    public Optional<EdgeEvent> awaitEdge(Duration timeout) throws InterruptedException {
        return Optional.ofNullable(next(nanoseconds(timeout)));
    }

    /**
     * Hands each edge to a listener, on a new daemon thread of the caller's priority. The thread
     * ends when the pin is closed or it is interrupted. It goes on after an overrun.
     *
     * @param listener what to call
     * @return the thread
     * @throws IllegalStateException before {@link #watch}
     */
    public Thread onEdge(Consumer<? super EdgeEvent> listener) {
        Objects.requireNonNull(listener, "listener");
        checkWatched();
        Thread thread = new Thread(() -> listen(listener), toString());
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void listen(Consumer<? super EdgeEvent> listener) {
        while (isOpen()) {
            EdgeEvent event;
            try {
                event = awaitEdge();
            } catch (InterruptedException end) {
                return;
            } catch (HardwareException failure) {
                if (isOpen() && failure.reason() != Reason.OVERRUN) {
                    throw failure;
                }
                continue;
            }
            listener.accept(event);
        }
    }

    private EdgeEvent next(long timeout) throws InterruptedException {
        checkWatched();
        long start = provider.nanoTime();
        for (long left = timeout; ; left = left(timeout, start)) {
            long result = await(Operation.PIN_AWAIT_EDGE, left, NO_DATA, 0, 0);
            if (result < 0) {
                return null;
            }
            if (!isBounce(result >> 1)) {
                return new EdgeEvent((result & 1) != 0 ? Edge.RISING : Edge.FALLING, result >> 1);
            }
        }
    }

    private synchronized boolean isBounce(long time) {
        if (time < quietUntil) {
            return true;
        }
        quietUntil = time + debounce;
        return false;
    }

    private void checkWatched() {
        if (!isWatched) {
            throw new IllegalStateException(this + " queues no edges: call watch first");
        }
    }
}
