package ibrik.vm.app;

import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import ibrik.jdk.lang.AppThreadPatches;
import ibrik.jdk.lang.ThreadPatch;
import ibrik.vm.Kernel;
import ibrik.vm.Shutdown;
import ibrik.vm.StackTraces;
import ibrik.vm.Threads;
import java.util.ArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * One run of an app, from its {@code main} to the end of its last thread.
 *
 * <p>A <i>supervisor</i> thread, which is not the app's and runs none of its code, sees it through:
 * it waits for the end, has the shutdown hooks run, and dooms the threads that are left. Being no
 * daemon, it also keeps the board on. The run's own lock guards all that is not volatile.
 */
final class Run {
    /** As a shell reports a death by SIGTERM. */
    private static final int STOPPED = 143;

    private static final int DOOM = 103;
    private static final byte[] NO_DATA = {};

    private static final long MILLISECOND = 1_000_000;
    private static final long NEVER = Long.MAX_VALUE;
    /** How long a stop waits for doomed threads. */
    private static final long FORCE_NANOS = 2_000 * MILLISECOND;

    private final String name;
    private final Group group;
    /** Whether the board ends with it. */
    private final boolean isLast;
    private final ArrayList<Thread> threads = new ArrayList<>();
    private final ArrayList<Thread> hooks = new ArrayList<>();
    private int status;
    /** Whether it has been asked to stop, and so has until the deadline to end its own threads. */
    private boolean hasGrace;
    private long deadline = NEVER;

    /** Null once it has ended. */
    volatile AppLoader loader;
    volatile boolean isEnding;
    volatile boolean isDoomed;

    /** Its threads are the app's, until the run has ended. */
    static final class Group extends ThreadGroup {
        volatile Run run;

        Group(Run run) {
            super(Threads.systemGroup(), "main");
            this.run = run;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable uncaught) {
            Run own = run;
            if (own == null || !own.isEnding || !isInterruption(uncaught)) {
                super.uncaughtException(thread, uncaught);
            }
        }

        private static boolean isInterruption(Throwable uncaught) {
            return uncaught instanceof InterruptedException
                    || uncaught.getCause() instanceof InterruptedException;
        }
    }

    Run(AppLoader loader, boolean isLast) {
        this.name = loader.image.name;
        this.loader = loader;
        this.isLast = isLast;
        group = new Group(this);
        loader.run = this;
    }

    synchronized void start(String[] arguments) {
        Thread main = ready(new Main(arguments));
        main.setPriority(Thread.NORM_PRIORITY);
        Thread supervisor = newThread(Threads.systemGroup(), this::supervise, "Supervisor of " + name);
        supervisor.setPriority(Thread.MAX_PRIORITY);
        try {
            supervisor.start();
        } catch (OutOfMemoryError full) {
            finish();
            throw full;
        }
        // The supervisor looks at nothing until this method is left, and tidies up if it throws.
        status = 1;
        main.start();
        status = 0;
    }

    private Thread newThread(ThreadGroup owner, Runnable task, String threadName) {
        return ready(new Thread(owner, task, threadName, 0, false));
    }

    private Thread ready(Thread thread) {
        thread.setDaemon(false);
        thread.setContextClassLoader(thread.getThreadGroup() == group ? loader : null);
        return thread;
    }

    /** With a task in place of this class, each stack trace would end in {@code Thread.run}. */
    private final class Main extends Thread {
        private final String[] arguments;

        Main(String[] arguments) {
            super(group, null, "main", Threads.mainStackBytes(), false);
            this.arguments = arguments;
        }

        @Override
        public void run() {
            try {
                loader.entryPoint.call(arguments);
            } catch (Throwable uncaught) {
                synchronized (Run.this) {
                    status = isEnding ? status : 1;
                }
                getUncaughtExceptionHandler().uncaughtException(this, uncaught);
            }
        }
    }

    synchronized void add(Thread thread) {
        if (isDoomed) {
            throw AppThreads.STOP;
        }
        threads.add(thread);
    }

    synchronized void remove(Thread thread) {
        int index = indexOf(threads, thread);
        if (index >= 0) {
            threads.remove(index);
            notifyAll();
        }
    }

    synchronized void addHook(Thread hook) {
        checkNotEnding();
        if (hook.isAlive()) {
            throw new IllegalArgumentException("Hook already running");
        } else if (indexOf(hooks, hook) >= 0) {
            throw new IllegalArgumentException("Hook previously registered");
        }
        hooks.add(hook);
    }

    synchronized boolean removeHook(Thread hook) {
        checkNotEnding();
        int index = indexOf(hooks, hook);
        return index >= 0 && hooks.remove(index) != null;
    }

    private void checkNotEnding() {
        if (isEnding) {
            throw new IllegalStateException("Shutdown in progress");
        }
    }

    /** The first status stands, unless it halts. */
    synchronized void exit(int wanted, boolean halts) {
        if (!isDoomed && (halts || !isEnding)) {
            status = wanted;
        }
        if (halts) {
            deadline = 0;
        }
        isEnding = true;
        hasGrace = false;
        notifyAll();
    }

    synchronized void stop(long graceMillis) {
        if (AppThreads.runOf(Thread.currentThread()) == this) {
            throw new AppException(Reason.NOT_STOPPED,
                    "the app " + name + " cannot wait for its own end; it can call System.exit");
        }
        long graceEnd = Kernel.nanoTime() + Math.min(graceMillis, NEVER / MILLISECOND / 2) * MILLISECOND;
        deadline = Math.min(deadline, graceEnd);
        if (!isEnding) {
            status = STOPPED;
            isEnding = hasGrace = true;
            threads.forEach(AppThreadPatches.Member::interruptDirectly);
        }
        notifyAll();
        while (loader != null) {
            if (!awaitUntil(graceEnd + FORCE_NANOS) && !threads.isEmpty()) {
                throw notStopped(threads.get(0));
            }
        }
    }

    private AppException notStopped(Thread thread) {
        StackTraceElement[] trace = StackTraces.ofThread(ThreadPatch.of(thread).kernelId());
        return new AppException(Reason.NOT_STOPPED, "the app " + name + " cannot be stopped: its thread \""
                + thread.getName() + "\" stays " + (trace.length == 0 ? "alive" : "in " + trace[0])
                + ", where nothing can end it safely; reset the board");
    }

    synchronized int waitFor() throws InterruptedException {
        while (loader != null) {
            wait();
        }
        return status;
    }

    synchronized int status() {
        return status;
    }

    private void supervise() {
        synchronized (this) {
            while (!isEnding && hasAwaitedThread()) {
                awaitUntil(NEVER);
            }
            isEnding = true;
            awaitTidyEnd(startHooks());
            isDoomed = true;
            for (long pause = MILLISECOND; !threads.isEmpty(); pause = Math.min(2 * pause, FORCE_NANOS / 8)) {
                for (int index = 0; index < threads.size(); index++) {
                    doom(threads.get(index));
                }
                awaitUntil(Kernel.nanoTime() + pause);
            }
            finish();
        }
        if (isLast) {
            Shutdown.exit(status());
        }
    }

    /** Gives the thread that waits for them, or null. */
    private Thread startHooks() {
        if (hooks.isEmpty() || deadline == 0) {
            return null;
        }
        try {
            Thread[] all = hooks.toArray(new Thread[0]);
            Thread runner = newThread(group, () -> runHooks(all), "Shutdown");
            runner.setPriority(Thread.NORM_PRIORITY);
            runner.start();
            return runner;
        } catch (OutOfMemoryError full) {
            return null;
        }
    }

    private static void runHooks(Thread[] all) {
        for (Thread hook : all) {
            hook.start();
        }
        for (Thread hook : all) {
            while (hook.isAlive()) {
                try {
                    hook.join();
                } catch (InterruptedException ignored) {
                    // Only the deadline ends this wait.
                }
            }
        }
    }

    private void awaitTidyEnd(Thread runner) {
        while (indexOf(threads, runner) >= 0 || hasGrace && hasAwaitedThread()) {
            if (!awaitUntil(deadline)) {
                return;
            }
        }
    }

    /** From now on it throws where it would run the app's code, or be told of an interrupt. */
    private static void doom(Thread thread) {
        Kernel.device(0, DOOM, ThreadPatch.of(thread).kernelId(), NO_DATA, 0, 0);
        AppThreadPatches.Member.interruptDirectly(thread);
        // Its idle workers take no notice of interrupts.
        if (thread instanceof ForkJoinWorkerThread worker && worker.getClass().getClassLoader() == null
                && worker.getPool().getClass() == ForkJoinPool.class) {
            worker.getPool().shutdownNow();
        }
    }

    private void finish() {
        hooks.clear();
        group.run = null;
        AppThreadPatches.Group.detach(group);
        loader = null;
        notifyAll();
    }

    private boolean hasAwaitedThread() {
        for (int index = 0; index < threads.size(); index++) {
            if (!threads.get(index).isDaemon()) {
                return true;
            }
        }
        return false;
    }

    /** No interrupt ends it for good, and it allocates nothing. False if the time had come already. */
    private boolean awaitUntil(long time) {
        long left = time == NEVER ? NEVER : time - Kernel.nanoTime();
        Kernel.monitorWait(this, left > 0 ? left : MILLISECOND);
        return left > 0;
    }

    /** By identity: {@code equals} may be the app's code. */
    private static int indexOf(ArrayList<Thread> list, Thread thread) {
        int index = list.size() - 1;
        while (index >= 0 && list.get(index) != thread) {
            index--;
        }
        return index;
    }
}
