package ibrik.vm;

import java.util.Map;
import java.util.Objects;

/** The end of the program. The console holds nothing back, so there is nothing to flush. */
public final class Shutdown {
    private static final Object EXIT = new Object();
    private static final Object HOOKS = new Object();

    /** Null until one is added, and the code that runs them is dropped if none can be. */
    private static Map<Thread, Thread> hooks;
    private static boolean inProgress;

    private Shutdown() {}

    public static void addHook(Thread hook) {
        synchronized (HOOKS) {
            add(hook);
        }
    }

    private static void add(Thread hook) {
        checkNotInProgress();
        if (hook.isAlive()) {
            throw new IllegalArgumentException("Hook already running");
        }
        if (hooks == null) {
            hooks = new java.util.IdentityHashMap<>();
        }
        if (hooks.put(hook, hook) != null) {
            throw new IllegalArgumentException("Hook previously registered");
        }
    }

    public static boolean removeHook(Thread hook) {
        synchronized (HOOKS) {
            checkNotInProgress();
            Objects.requireNonNull(hook);
            return hooks != null && hooks.remove(hook) != null;
        }
    }

    private static void checkNotInProgress() {
        if (inProgress) {
            throw new IllegalStateException("Shutdown in progress");
        }
    }

    /** Never returns. A second caller blocks, so the first status stands. */
    public static void exit(int status) {
        synchronized (EXIT) {
            synchronized (HOOKS) {
                inProgress = true;
            }
            try {
                if (hooks != null) {
                    runHooks();
                }
            } finally {
                Profiler.exit(status);
            }
        }
    }

    private static void runHooks() {
        for (Thread hook : hooks.keySet()) {
            hook.start();
        }
        for (Thread hook : hooks.keySet()) {
            synchronized (hook) {
                while (hook.isAlive()) {
                    Kernel.monitorWait(hook, Waits.FOR_EVER);
                }
            }
        }
    }
}
