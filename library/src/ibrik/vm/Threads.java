package ibrik.vm;

import ibrik.jdk.lang.ThreadPatch;
import ibrik.patch.Inline;
import ibrik.patch.ReadOnly;
import ibrik.vm.app.AppThreads;

/**
 * The life of Java threads, which are the kernel's. The kernel schedules and blocks them; joining,
 * daemons and the end of the program are worked out here.
 */
public final class Threads {
    static final Thread MAIN = ThreadPatch.newMain();
    private static final ThreadGroup SYSTEM = MAIN.getThreadGroup().getParent();

    private static final int USUAL_MAIN_STACK_BYTES = 1 << 20;

    @ReadOnly
    private static final byte[] LAST_WORDS =
            Utf8.encode("A thread died, and there is no memory left to say why", true);

    private static final Object CENSUS = new Object();
    /** The live threads that are no daemons, apart from the main one. Guarded by the census. */
    private static int awaited;
    /** If a program starts no thread this stays false, and the code that it guards is dropped. */
    private static boolean anyStarted;

    private Threads() {}

    @Inline
    public static Thread current() {
        return (Thread) Raw.peekReference(Raw.threadRecord() + Layout.THREAD_JAVA_THREAD);
    }

    static void enterMain() {
        Raw.pokeReference(Raw.threadRecord() + Layout.THREAD_JAVA_THREAD, MAIN);
        ThreadPatch.of(MAIN).becomeAlive(Kernel.currentThreadId());
    }

    /** The root of all groups. */
    public static ThreadGroup systemGroup() {
        return SYSTEM;
    }

    /** For the main thread of an app. */
    public static int mainStackBytes() {
        int chosen = Raw.peekInt(Kernel.launchRecord() + Layout.LAUNCH_STACK_BYTES);
        return chosen != 0 ? chosen : USUAL_MAIN_STACK_BYTES;
    }

    /** Gives the caller, which the kernel has started at the highest priority, its object. */
    static void adoptAsDaemon(String name) {
        Thread thread = ThreadPatch.newAdopted(name, SYSTEM);
        Raw.pokeReference(Raw.threadRecord() + Layout.THREAD_JAVA_THREAD, thread);
        ThreadPatch.of(thread).becomeAlive(Kernel.currentThreadId());
        Kernel.nameThread(Kernel.currentThreadId(), Utf8.encode(name, false));
    }

    /** Returns when only daemons are left. */
    static void leaveMain() {
        if (anyStarted) {
            ThreadPatch.of(MAIN).end();
            synchronized (CENSUS) {
                while (awaited > 0) {
                    Kernel.monitorWait(CENSUS, Waits.FOR_EVER);
                }
            }
        }
    }

    /** The caller holds the thread's monitor, so the thread cannot end before this returns. */
    public static void start(Thread thread, long stackBytes) {
        anyStarted = true;
        byte[] name = Utf8.encode(thread.getName(), false);
        if (Build.isOpenWorld()) {
            AppThreads.starting(thread);
        }
        count(thread, 1);
        int stack = (int) Math.max(0, Math.min(stackBytes, Integer.MAX_VALUE));
        int id = Kernel.startThread(thread, stack, thread.getPriority());
        if (id == 0) {
            count(thread, -1);
            if (Build.isOpenWorld()) {
                AppThreads.ending(thread);
            }
            throw new OutOfMemoryError("unable to create native thread: no room for its stack");
        }
        ThreadPatch.of(thread).becomeAlive(id);
        Kernel.nameThread(id, name);
        Outside.started(thread, id);
    }

    /** The whole life of every thread but the main one. Never throws. */
    static void run() {
        if (!anyStarted) {
            return;
        }
        Thread thread = current();
        ThreadPatch.of(thread).becomeAlive(Kernel.currentThreadId());
        try {
            thread.run();
        } catch (Throwable uncaught) {
            try {
                thread.getUncaughtExceptionHandler().uncaughtException(thread, uncaught);
            } catch (Throwable second) {
                reportFailedHandler(second);
            }
        }
        if (Build.isOpenWorld()) {
            AppThreads.ending(thread);
        }
        ThreadPatch.of(thread).end();
        count(thread, -1);
    }

    private static void count(Thread thread, int change) {
        if (!thread.isDaemon()) {
            synchronized (CENSUS) {
                awaited += change;
                if (awaited == 0) {
                    Kernel.monitorNotify(CENSUS, true);
                }
            }
        }
    }

    /** Does what the main thread's group would, which keeps groups out of most programs. */
    static void reportUncaughtInMain(Throwable uncaught) {
        try {
            Thread.UncaughtExceptionHandler handler = ThreadPatch.of(MAIN).ownOrDefaultHandler();
            if (handler != null) {
                handler.uncaughtException(MAIN, uncaught);
            } else {
                System.err.print("Exception in thread \"" + MAIN.getName() + "\" ");
                uncaught.printStackTrace();
            }
        } catch (Throwable second) {
            reportFailedHandler(second);
        }
    }

    private static void reportFailedHandler(Throwable failure) {
        try {
            System.err.println("\nException: " + Heap.className(failure)
                    + " thrown from the UncaughtExceptionHandler in thread \""
                    + current().getName() + "\"");
        } catch (Throwable third) {
            // The heap is too full even for that.
            ConsoleOutput.write(Kernel.STANDARD_ERROR, LAST_WORDS, 0, LAST_WORDS.length);
        }
    }
}
