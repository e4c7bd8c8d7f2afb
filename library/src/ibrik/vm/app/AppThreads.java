package ibrik.vm.app;

import ibrik.vm.Frames;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/** Where the library of an open world asks whether a thread, or the code that it runs, is an app's. */
public final class AppThreads {
    /** What unwinds a doomed thread. There is one, since the heap may be full. */
    static final Error STOP = new Stop();

    /** Until then, nothing here has to look. */
    static volatile boolean hasAnyRun;

    private AppThreads() {}

    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super("the app has ended", null, false, false);
        }
    }

    /** The common pool serves everybody, whoever made it start a worker. */
    static Run runOf(Thread thread) {
        for (ThreadGroup group = thread.getThreadGroup(); group != null; group = group.getParent()) {
            if (group instanceof Run.Group own) {
                boolean isCommon = thread instanceof ForkJoinWorkerThread worker
                        && worker.getClass().getClassLoader() == null
                        && worker.getPool() == ForkJoinPool.commonPool();
                return isCommon ? null : own.run;
            }
        }
        return null;
    }

    /** It throws if the thread would belong to an app that has ended. */
    public static void starting(Thread thread) {
        Run run = runOf(thread);
        if (run != null) {
            run.add(thread);
        }
    }

    /** Or it could not be started. It is still in its group. */
    public static void ending(Thread thread) {
        Run run = runOf(thread);
        if (run != null) {
            run.remove(thread);
        }
    }

    /** A doomed thread has come to a poll in loaded code. */
    public static void throwIfInApp() {
        AppLoader loader = AppLoader.behind(Frames.innermostLoader());
        if (loader != null && loader.run != null && loader.run.isDoomed) {
            throw STOP;
        }
    }

    /** Whatever is about to throw an {@code InterruptedException} has put its own state in order. */
    public static void throwIfDoomed() {
        Run run = hasAnyRun ? runOf(Thread.currentThread()) : null;
        if (run != null && run.isDoomed) {
            throw STOP;
        }
    }

    /** Returns only if the caller is the firmware. */
    public static void exit(int status, boolean halts) {
        Run run = runOfCaller();
        if (run == null) {
            return;
        }
        run.exit(status, halts);
        while (runOf(Thread.currentThread()) == run) {
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException early) {
                // The shutdown hooks are still running.
            }
        }
        throw STOP;
    }

    /** False if the caller is the firmware. */
    public static boolean addHook(Thread hook) {
        Run run = runOfCaller();
        if (run != null) {
            run.addHook(hook);
        }
        return run != null;
    }

    public static boolean removeHook(Thread hook) {
        Run run = runOfCaller();
        return run != null && run.removeHook(Objects.requireNonNull(hook));
    }

    private static Run runOfCaller() {
        AppLoader loader = hasAnyRun ? AppLoader.behind(Frames.callingLoader()) : null;
        return loader == null ? null : loader.run;
    }
}
