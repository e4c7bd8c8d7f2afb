package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Hooks;
import ibrik.vm.Kernel;
import ibrik.vm.StackTraces;
import ibrik.vm.Threads;
import ibrik.vm.Utf8;
import ibrik.vm.Waits;
import java.util.Arrays;
import java.util.Objects;

/** The JDK's {@code Thread}, over the kernel's threads. */
@Patch("java.lang.Thread")
public final class ThreadPatch {
    /** JVMTI's codes, of which the JDK asks only whether they are zero. */
    @Add private static final int STARTED = 0x0005;
    @Add private static final int ENDED = 0x0002;

    @Shadow private static Thread.UncaughtExceptionHandler defaultUncaughtExceptionHandler;
    @Shadow private Thread.UncaughtExceptionHandler uncaughtExceptionHandler;
    @Shadow private String name;
    @Shadow private int priority;
    @Shadow private boolean daemon;
    @Shadow private ThreadGroup group;
    @Shadow private long tid;
    @Shadow private long stackSize;
    @Shadow private int threadStatus;
    /** The kernel's id while the thread is alive, and else zero. */
    @Shadow private long eetop;
    @Shadow private Object blockerLock;

    @Add
    private ThreadPatch(String name, Group group) {
        this.group = (ThreadGroup) (Object) group;
        this.name = name;
        this.priority = Thread.NORM_PRIORITY;
        this.tid = nextThreadID();
        this.blockerLock = new Object();
    }

    @Shadow
    private static native long nextThreadID();

    @Shadow
    private native void exit();

    @Add
    public static Thread newMain() {
        Group group = new Group(null, (ThreadGroup) (Object) new Group(), "main");
        Thread main = new ThreadPatch("main", group).self();
        group.addUnstarted();
        group.add(main);
        return main;
    }

    /** For a daemon that the kernel has started by itself. */
    @Add
    public static Thread newAdopted(String name, ThreadGroup owner) {
        Group group = (Group) (Object) owner;
        ThreadPatch thread = new ThreadPatch(name, group);
        thread.priority = Thread.MAX_PRIORITY;
        thread.daemon = true;
        group.addUnstarted();
        group.add(thread.self());
        return thread.self();
    }

    @Add
    @Inline
    public static ThreadPatch of(Thread thread) {
        return (ThreadPatch) (Object) thread;
    }

    @Add
    @Inline
    private Thread self() {
        return (Thread) (Object) this;
    }

    @Add
    @Inline
    public int kernelId() {
        return (int) eetop;
    }

    @Add
    public void becomeAlive(int kernelId) {
        eetop = kernelId;
        threadStatus = STARTED;
    }

    /** Called by the thread itself. Wakes those that join it, and never throws. */
    @Add
    public void end() {
        try {
            exit();
        } catch (Throwable failure) {
            // Tidying up may run out of heap, and the thread must end all the same.
        }
        synchronized (this) {
            threadStatus = ENDED;
            eetop = 0;
            Kernel.monitorNotify(this, true);
        }
    }

    @Add
    public Thread.UncaughtExceptionHandler ownOrDefaultHandler() {
        Thread.UncaughtExceptionHandler own = uncaughtExceptionHandler;
        return own != null ? own : defaultUncaughtExceptionHandler;
    }

    @Replace
    private static void registerNatives() {}

    @Replace
    @Inline
    public static Thread currentThread() {
        return Threads.current();
    }

    @Replace
    @Name("yield")
    public static void giveWay() {
        Kernel.yieldThread();
    }

    @Replace
    public static void sleep(long milliseconds) throws InterruptedException {
        Waits.sleep(milliseconds);
    }

    @Replace
    public static boolean holdsLock(Object object) {
        return Kernel.holdsLock(Objects.requireNonNull(object));
    }

    @Replace
    public Thread.State getState() {
        return threadStatus == 0
                ? Thread.State.NEW
                : Thread.State.values()[Kernel.threadState(kernelId())];
    }

    @Replace
    private void start0() {
        Threads.start(self(), stackSize);
    }

    @Replace
    private void setPriority0(int priority) {
        if (eetop != 0) {
            Kernel.setPriority(kernelId(), priority);
        }
    }

    @Replace
    private void interrupt0() {
        Kernel.interrupt(kernelId());
    }

    @Replace
    private static void clearInterruptEvent() {
        Kernel.clearInterrupt();
    }

    @Replace
    private void setNativeName(String name) {
        Kernel.nameThread(kernelId(), Utf8.encode(name, false));
    }

    @Replace
    private static StackTraceElement[][] dumpThreads(Thread[] threads) {
        StackTraceElement[][] traces = new StackTraceElement[threads.length][];
        for (int index = 0; index < threads.length; index++) {
            traces[index] = StackTraces.ofThread(of(threads[index]).kernelId());
        }
        return traces;
    }

    @Replace
    private static Thread[] getThreads() {
        ThreadGroup root = currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        for (int room = root.activeCount() + 1; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) {
                return Arrays.copyOf(threads, count);
            }
        }
    }

    @Replace
    private void stop0(Object death) {
        throw Hooks.unsupported("Thread.stop");
    }

    @Replace
    private void suspend0() {
        throw Hooks.unsupported("Thread.suspend");
    }

    @Replace
    private void resume0() {}

    @Patch("java.lang.ThreadGroup")
    static final class Group {
        @Shadow
        Group() {}

        @Shadow
        Group(Void unused, ThreadGroup parent, String name) {}

        @Shadow
        native void addUnstarted();

        @Shadow
        native void add(Thread thread);
    }
}
