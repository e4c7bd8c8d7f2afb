package ibrik.vm.app;

import ibrik.app.App;
import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import java.util.Optional;
import java.util.OptionalInt;

/** An app in the {@link Registry}, whose lock is held for each change. */
final class Installed implements App {
    private static final long USUAL_GRACE_MILLIS = 2_000;

    private final String name;
    /** One of these two is null. */
    final Image image;
    final AppException problem;
    /** The loader that checked it, until the first run takes that. */
    private AppLoader unused;
    /** The present or the last, or null. */
    private volatile Run run;
    volatile boolean isStored;

    Installed(Image image) {
        this.name = image.name;
        this.image = image;
        this.problem = null;
        unused = AppLoader.of(image);
    }

    Installed(String name, AppException problem) {
        this.name = name;
        this.image = null;
        this.problem = problem;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public State state() {
        Run last = run;
        if (last == null || last.loader == null) {
            return problem == null ? State.STOPPED : State.UNUSABLE;
        }
        return last.isEnding ? State.STOPPING : State.RUNNING;
    }

    @Override
    public void start(String... arguments) {
        launch(arguments, false);
    }

    /** If it {@code isLast}, the board ends with it. */
    void launch(String[] arguments, boolean isLast) {
        synchronized (Registry.CHANGES) {
            checkUsable();
            if (state() != State.STOPPED) {
                throw wrongState("has not ended; stop it first");
            }
            Run next = new Run(unused != null ? unused : AppLoader.of(image), isLast);
            unused = null;
            AppThreads.hasAnyRun = true;
            run = next;
            next.start((arguments.length != 0 ? arguments : image.arguments).clone());
        }
    }

    @Override
    public void stop() {
        stop(USUAL_GRACE_MILLIS);
    }

    @Override
    public void stop(long graceMillis) {
        if (graceMillis < 0) {
            throw new IllegalArgumentException("the grace is negative");
        }
        Run last;
        // A run that is being started has no supervisor yet.
        synchronized (Registry.CHANGES) {
            last = run;
        }
        if (last != null) {
            last.stop(graceMillis);
        }
    }

    @Override
    public int waitFor() throws InterruptedException {
        Run last = run;
        if (last == null) {
            throw wrongState("has not been started");
        }
        return last.waitFor();
    }

    @Override
    public OptionalInt exitStatus() {
        Run last = run;
        return last == null || last.loader != null ? OptionalInt.empty() : OptionalInt.of(last.status());
    }

    @Override
    public Optional<ClassLoader> classLoader() {
        Run last = run;
        return Optional.ofNullable(last == null ? null : last.loader);
    }

    @Override
    public void store(String... arguments) {
        synchronized (Registry.CHANGES) {
            checkUsable();
            Registry.store(this, arguments);
        }
    }

    @Override
    public boolean isStored() {
        return isStored;
    }

    @Override
    public void remove() {
        Registry.remove(this);
    }

    /** It has left the registry. Whoever still has it keeps no class alive. */
    void retire() {
        unused = null;
    }

    private void checkUsable() {
        if (Registry.find(name) != this) {
            throw wrongState("has been replaced or removed");
        } else if (problem != null) {
            throw new AppException(problem.reason(), problem.getMessage());
        }
    }

    private AppException wrongState(String predicate) {
        return new AppException(Reason.WRONG_STATE, "the app " + name + " " + predicate);
    }

    @Override
    public String toString() {
        return name;
    }
}
