package ibrik.app;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * An installed app. Each run of it has a new class loader, whose parent is the firmware's system class
 * loader, and a thread group. The threads that start in that group are the app's.
 *
 * <p>A run ends as a JVM does: when only daemons are left, or when the app's code calls
 * {@code System.exit}. Its shutdown hooks run, and then its remaining threads are ended by force.
 *
 * <p>Only ibrik implements this interface, and may add methods to it.
 */
public interface App {
    /** What an app is doing. New states are added at the end. */
    enum State {
        /** It has not been started, or has ended. */
        STOPPED,
        /** It has been started. */
        RUNNING,
        /** It is ending, and some of its threads have not yet. */
        STOPPING,
        /** It is stored, but is damaged or for another firmware. {@link App#start} says which. */
        UNUSABLE
    }

    /** {@return its name, which is that of its main class unless the build chose another} */
    String name();

    /** {@return what it is doing} */
    State state();

    /**
     * Runs its {@code main} in a new thread.
     *
     * @param arguments for {@code main}; with none, it gets those in the image
     * @throws AppException unless it is installed and {@link State#STOPPED}
     */
    void start(String... arguments);

    /** Is {@link #stop(long)} with two seconds of grace. */
    void stop();

    /**
     * Interrupts its threads and runs its shutdown hooks. Threads that are left after the grace are
     * ended by force, where they next run the app's own code or wait interruptibly. They then give up
     * their monitors, but may skip the app's {@code finally} blocks. It returns once all have ended, or
     * at once if the app is not running.
     *
     * @param graceMillis how long the app has to end by itself
     * @throws AppException if a thread has not ended two seconds after the grace, in which case the
     *     app stays {@link State#STOPPING} until it does; or if the caller is one of its threads
     */
    void stop(long graceMillis);

    /**
     * Waits until the present run has ended.
     *
     * @return its {@linkplain #exitStatus status}, or that of the last run
     * @throws InterruptedException if the caller is interrupted
     * @throws AppException if the app has never been started
     */
    int waitFor() throws InterruptedException;

    /**
     * {@return the status of a run that has ended: what the app gave to {@code System.exit}, 1 if
     * {@code main} threw, 143 if it was stopped, and else 0}
     */
    OptionalInt exitStatus();

    /**
     * {@return the class loader of the present run} Its classes are unloaded after the run, unless
     * the firmware still refers to it, to one of them or to an instance.
     */
    Optional<ClassLoader> classLoader();

    /**
     * Writes the app to the board's flash or card, in place of any of the same name. It is then
     * started at each boot. If power fails before this returns, the old one or the new is there.
     *
     * @param arguments for {@code main} at each boot; with none, it gets those in the image
     * @throws AppException if there is no room, or the flash or card fails
     */
    void store(String... arguments);

    /** {@return whether an app of this name, which may be an earlier one, is stored} */
    boolean isStored();

    /**
     * Stops the app, and removes it from the list and from the flash or card.
     *
     * @throws AppException if it does not stop, or the flash or card fails
     */
    void remove();
}
