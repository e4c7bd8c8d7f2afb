package ibrik.harness;

import ibrik.hal.DeviceKind;
import ibrik.vm.agent.Message;
import ibrik.vm.agent.TraceText;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A board on a test bench: its power, its time, its console, and the devices that are routed to the test.
 * A test routes devices, attaches models to them, and then calls {@link #powerOn}.
 *
 * <h2>Time</h2>
 *
 * <p>The program runs on <em>board time</em>, which passes only in {@link #advance} and the methods named
 * {@code await}. Computing and transfers take none of it, and sleeps take no real time. Every clock, sleep
 * and time-out of the program follows it, so a test gives the same result on every run and every target.
 *
 * <p>Whenever a method returns to the test, the program has done all that it can do at that instant and
 * stands still. So after {@code button.press()} a test can assert at once.
 *
 * <h2>Threads</h2>
 *
 * <p>The harness and its devices are for the test's thread, and call models on that thread. While a model
 * or a {@linkplain #schedule scheduled} action runs, it can change inputs and cut the power, but cannot wait.
 */
public final class Harness {
    private final Session session;
    private final String test;
    private final Duration patience;
    private final Report report = new Report();
    private final Console console = new Console(this);
    private final List<Routed> devices = new ArrayList<>();
    private final RoutedWatchdog watchdog = route(DeviceKind.WATCHDOG, "watchdog", RoutedWatchdog.class, () -> new RoutedWatchdog(this));
    private final RoutedClock clock = route(DeviceKind.CLOCK, "clock", RoutedClock.class, () -> new RoutedClock(this));
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final PriorityQueue<Action> actions =
            new PriorityQueue<>(Comparator.comparingLong(Action::time).thenComparingLong(Action::order));

    private List<String> arguments = List.of();
    private long time;
    private long actionCount;
    private boolean hasBegun;
    private boolean isFinished;
    private boolean isPowered;
    /** Whether the test's own code is below a model's on the stack. */
    private boolean isBusy;
    /** Null unless the program runs. */
    private Boot boot;
    private int exitStatus;
    private boolean isExitExpected;

    private record Action(long time, long order, Runnable work) {}

    Harness(Session session, String test, Duration patience) {
        this.session = session;
        this.test = test;
        this.patience = patience;
    }

    /** {@return the name of the board, or {@code desktop}} */
    public String board() {
        return session.board();
    }

    /**
     * {@return the pin of that name, which from now on is the test's} The board need not have one. A
     * device that is not routed stays the board's own, and keeps real time.
     *
     * @param name what the program opens it by
     * @throws IllegalStateException if it is not yet routed and the power is on
     */
    public RoutedPin pin(String name) {
        return route(DeviceKind.PIN, name, RoutedPin.class, () -> new RoutedPin(this, name));
    }

    /**
     * {@return the UART of that name, routed as a {@link #pin} is}
     *
     * @param name what the program opens it by
     */
    public RoutedUart uart(String name) {
        return route(DeviceKind.UART, name, RoutedUart.class, () -> new RoutedUart(this, name));
    }

    /**
     * {@return the I2C bus of that name, routed as a {@link #pin} is}
     *
     * @param name what the program opens it by
     */
    public RoutedI2cBus i2c(String name) {
        return route(DeviceKind.I2C, name, RoutedI2cBus.class, () -> new RoutedI2cBus(this, name));
    }

    /**
     * {@return the SPI bus of that name, routed as a {@link #pin} is}
     *
     * @param name what the program opens it by
     */
    public RoutedSpiBus spi(String name) {
        return route(DeviceKind.SPI, name, RoutedSpiBus.class, () -> new RoutedSpiBus(this, name));
    }

    /**
     * {@return the analog input of that name, routed as a {@link #pin} is}
     *
     * @param name what the program opens it by
     */
    public RoutedAnalogInput analogInput(String name) {
        return route(DeviceKind.ADC, name, RoutedAnalogInput.class, () -> new RoutedAnalogInput(this, name));
    }

    /**
     * {@return the PWM output of that name, routed as a {@link #pin} is}
     *
     * @param name what the program opens it by
     */
    public RoutedPwmOutput pwmOutput(String name) {
        return route(DeviceKind.PWM, name, RoutedPwmOutput.class, () -> new RoutedPwmOutput(this, name));
    }

    /** {@return the watchdog, which is always routed, since it has to keep board time} */
    public RoutedWatchdog watchdog() {
        return watchdog;
    }

    /** {@return the real-time clock, which is always routed likewise} */
    public RoutedClock clock() {
        return clock;
    }

    /** {@return the program's standard streams} */
    public Console console() {
        return console;
    }

    /**
     * Sets the arguments of {@code main}, from the next start on.
     *
     * @param arguments in place of the project's, unless there are none
     */
    public void setArguments(String... arguments) {
        this.arguments = List.of(arguments);
        this.arguments.forEach(Harness::checkText);
    }

    /**
     * Sets a system property of the program, from the next start on.
     *
     * @param name its name
     * @param value its value
     */
    public void setProperty(String name, String value) {
        if (name.isEmpty() || name.contains("=")) {
            throw new IllegalArgumentException("\"" + name + "\" cannot be the name of a property");
        }
        properties.put(checkText(name), checkText(value));
    }

    /**
     * Starts the program, and lets it run until it first waits.
     *
     * @throws IllegalStateException if the power is on, or the program cannot be built or started
     */
    public void powerOn() {
        if (isPowered || isFinished) {
            throw new IllegalStateException(isFinished ? "the test is over" : "the power is on already");
        }
        if (!hasBegun) {
            session.send(Session.BEGIN, Boot.bytes(test));
            hasBegun = true;
        }
        note("power on");
        isPowered = true;
        start();
        settle();
    }

    /**
     * Stops the program without warning, if the power is on. Models lose what their parts would, and
     * keep the rest. A board at a port is only reset.
     */
    public void cutPower() {
        if (isPowered) {
            note("power cut");
            isPowered = false;
            stop();
            devices.forEach(Routed::powerCut);
        }
    }

    /** {@return whether the power is on and the program has not ended} */
    public boolean isRunning() {
        return boot != null;
    }

    /** {@return the board time since the test began, which goes on while the power is off} */
    public Duration now() {
        return Duration.ofNanos(time);
    }

    /**
     * Lets board time pass. What is due at the very end still happens.
     *
     * @param duration how much
     * @throws AssertionError if the program ends with a status other than 0
     */
    public void advance(Duration duration) {
        runUntil(after(duration), () -> false);
    }

    /**
     * Lets board time pass until a condition holds, and stops it at that instant.
     *
     * @param what the condition in words, such as {@code "the LED is on"}
     * @param within the most board time that may pass
     * @param condition about models or the console; it is tested after each thing that the program does
     * @return the board time that has passed
     * @throws AssertionError if it does not come to hold, or the program ends with a status other than 0
     */
    public Duration await(String what, Duration within, BooleanSupplier condition) {
        long start = time;
        if (!runUntil(after(within), condition)) {
            throw failure("expected within " + words(within) + " of board time: " + what);
        }
        return Duration.ofNanos(time - start);
    }

    /**
     * Lets board time pass until the program has ended. Without this call, a status other than 0 fails
     * the test.
     *
     * @param within the most board time that may pass
     * @return its exit status
     * @throws AssertionError if it does not end
     */
    public int awaitExit(Duration within) {
        await("the program ends", within, () -> isPowered && boot == null);
        isExitExpected = true;
        return exitStatus;
    }

    /**
     * Has something happen later in board time. Actions of one instant run in the order of these calls,
     * after what the program has due then.
     *
     * @param delay from now
     * @param action what to do
     */
    public void schedule(Duration delay, Runnable action) {
        actions.add(new Action(after(delay), actionCount++, Objects.requireNonNull(action, "action")));
    }

    /**
     * Adds a line to the recent events that a failure shows.
     *
     * @param event what a model or the test did
     */
    public void note(String event) {
        report.add(time, event);
    }

    private boolean runUntil(long limit, BooleanSupplier isDone) {
        if (isBusy) {
            throw new IllegalStateException("a model cannot wait: use Harness.schedule");
        }
        for (settle(); !isDone.getAsBoolean(); settle()) {
            checkExit();
            if (time >= limit) {
                return false;
            }
            long horizon = Math.min(limit, actions.isEmpty() ? limit : actions.peek().time());
            if (boot != null && boot.nextWork() <= horizon) {
                busily(() -> boot.run(horizon, patience));
            } else {
                time = horizon;
            }
        }
        return true;
    }

    /** Does all that is due now. Below a model it does nothing: the loop that called the model will. */
    void settle() {
        while (!isBusy) {
            if (boot != null && boot.nextWork() <= time) {
                busily(() -> boot.run(time, patience));
            } else if (!actions.isEmpty() && actions.peek().time() <= time) {
                busily(actions.remove().work());
            } else {
                return;
            }
        }
    }

    /** A model that throws leaves the program waiting for a reply, so that is the end of it. */
    private void busily(Runnable work) {
        isBusy = true;
        try {
            work.run();
        } catch (RuntimeException | Error failure) {
            stop();
            throw failure;
        } finally {
            isBusy = false;
        }
    }

    /** Calls a listener from a method that the test may have called itself. */
    void asModel(Runnable listener) {
        if (isBusy) {
            listener.run();
        } else {
            busily(listener);
        }
    }

    private void start() {
        List<String> launch = new ArrayList<>();
        properties.forEach((name, value) -> launch.add("D" + name + "=" + value));
        arguments.forEach(argument -> launch.add("A" + argument));
        boot = new Boot(this, session, List.copyOf(devices), launch);
    }

    private void stop() {
        Boot stopped = boot;
        boot = null;
        if (stopped != null) {
            stopped.stop();
            console.endLines();
        }
    }

    /** What the watchdog does. */
    void reset() {
        stop();
        devices.forEach(Routed::reset);
        start();
    }

    void hasExited(int status) {
        stop();
        note("the program ends with status " + status);
        exitStatus = status;
        isExitExpected = false;
    }

    private void checkExit() {
        if (exitStatus != 0 && !isExitExpected) {
            isExitExpected = true;
            throw failure("the program ended with status " + exitStatus);
        }
    }

    AssertionError hasHung(String threads) {
        return failure("the program has kept running for " + words(patience) + " of real time, and board time"
                + " passes only while all its threads wait\n  help: look for an endless loop below, or raise"
                + " the time-out\n" + threads.stripTrailing());
    }

    void finish(Throwable thrown) {
        isFinished = true;
        isPowered = false;
        stop();
        if (thrown == null) {
            checkExit();
        } else if (!(thrown instanceof Report.Failure)) {
            thrown.addSuppressed(new Report.Attachment(describe()));
        }
    }

    AssertionError failure(String message) {
        return new Report.Failure(message + "\n" + describe());
    }

    private String describe() {
        String state = boot != null ? "running" : isPowered ? "ended" : hasBegun ? "off" : "never powered on";
        return "at " + TraceText.seconds(time) + " s of board time" + (isFinished && hasBegun ? "" : ", " + state)
                + report.describe(console);
    }

    long time() {
        return time;
    }

    void moveTo(long later) {
        time = Math.max(time, later);
    }

    /** Changes an input of the program, if it runs. */
    void send(byte kind, int channel, long value, byte[] data) {
        if (boot != null) {
            boot.send(kind, channel, value, data);
        }
    }

    int nextChannel() {
        return Message.FIRST_DEVICE + devices.size();
    }

    private <T extends Routed> T route(DeviceKind kind, String name, Class<T> type, Supplier<T> make) {
        for (Routed device : devices) {
            if (device.kind == kind && device.name().equals(name)) {
                return type.cast(device);
            }
        }
        if (isPowered) {
            throw new IllegalStateException("the " + kind.noun() + " \"" + name + "\" is not routed, and the"
                    + " power is on\n  help: route it before powerOn");
        }
        T device = make.get();
        devices.add(device);
        return device;
    }

    /** Board time ends after 146 years, where edges have no room for more. */
    private long after(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("board time cannot go back by " + words(duration.negated()));
        }
        long left = (1L << 62) - 1 - time;
        return time + (duration.compareTo(Duration.ofNanos(left)) < 0 ? duration.toNanos() : left);
    }

    private static String words(Duration duration) {
        BigDecimal seconds = BigDecimal.valueOf(duration.getSeconds()).add(BigDecimal.valueOf(duration.getNano(), 9));
        return seconds.stripTrailingZeros().toPlainString() + " s";
    }

    private static String checkText(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("a program cannot be started with a NUL character");
        }
        return text;
    }
}
