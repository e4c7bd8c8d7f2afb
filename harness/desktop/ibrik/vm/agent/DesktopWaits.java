package ibrik.vm.agent;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import jdk.internal.misc.Unsafe;

/**
 * Board time on a desktop JVM. {@link Rewriter} sends here every call that reads the clock, waits or
 * ends a wait.
 *
 * <p>A thread's state cannot tell that the program is idle: one that has been woken still looks asleep
 * until the system runs it. So whoever ends a wait strikes it from a list first, under one lock.
 * Threads of the JVM itself keep real time.
 */
public final class DesktopWaits {
    private static final long MILLISECOND = 1_000_000;

    private static final Object LOCK = new Object();
    /** Those that nothing has ended, oldest first. */
    private static final List<Wait> WAITS = new ArrayList<>();
    /** The threads that are anywhere in {@link #block}. */
    private static final Map<Thread, Wait> BLOCKING = new IdentityHashMap<>();
    private static final Set<Thread> PERMITS = Collections.newSetFromMap(new WeakHashMap<>());

    /** It holds every thread of the program. Loading this class on the main thread settles it. */
    private static final ThreadGroup PROGRAM = Thread.currentThread().getThreadGroup();

    private DesktopWaits() {}

    private enum Kind { SLEEP, PARK, MONITOR }

    private static final class Wait extends Timeline.Alarm {
        final Thread thread = Thread.currentThread();
        final Kind kind;
        final Object monitor;
        volatile boolean isOver;

        Wait(Kind kind, Object monitor) {
            this.kind = kind;
            this.monitor = monitor == null ? this : monitor;
        }

        @Override
        protected void ring() {
            synchronized (LOCK) {
                end();
            }
            wake();
        }

        void end() {
            isOver = true;
            WAITS.remove(this);
        }

        /** A monitor of the program's may be held by a sleeping thread, so its waiter polls. */
        void wake() {
            if (monitor == this) {
                synchronized (this) {
                    notify();
                }
            }
        }

        /** The JVM itself notifies those that join a thread. */
        boolean hasEnded() {
            return isOver || monitor instanceof Thread joined && joined.getState() == Thread.State.TERMINATED;
        }
    }

    static void start() {}

    private static boolean isProgram(Thread thread) {
        return PROGRAM.parentOf(thread.getThreadGroup());
    }

    private static boolean isProgram() {
        return isProgram(Thread.currentThread());
    }

    public static long nanoTime() {
        return isProgram() ? Timeline.read() : System.nanoTime();
    }

    public static long currentTimeMillis() {
        return isProgram() ? Timeline.readWall() / MILLISECOND : System.currentTimeMillis();
    }

    public static long getNanoTimeAdjustment(long epochSeconds) {
        return Timeline.readWall() - epochSeconds * 1000 * MILLISECOND;
    }

    public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {
        sleep(rounded(milliseconds, nanoseconds));
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        if (milliseconds <= 0 || !isProgram()) {
            Thread.sleep(milliseconds);
            return;
        }
        Wait wait = new Wait(Kind.SLEEP, null);
        synchronized (wait) {
            if (!block(wait, nanoseconds(milliseconds))) {
                throw new InterruptedException("sleep interrupted");
            }
        }
    }

    public static void wait(Object monitor) throws InterruptedException {
        wait(monitor, 0);
    }

    public static void wait(Object monitor, long milliseconds, int nanoseconds) throws InterruptedException {
        wait(monitor, rounded(milliseconds, nanoseconds));
    }

    public static void wait(Object monitor, long milliseconds) throws InterruptedException {
        if (milliseconds < 0 || !Thread.holdsLock(monitor) || !isProgram()) {
            monitor.wait(milliseconds);
        } else if (!block(new Wait(Kind.MONITOR, monitor), milliseconds == 0 ? Message.NEVER : nanoseconds(milliseconds))) {
            throw new InterruptedException();
        }
    }

    public static void notify(Object monitor) {
        notify(monitor, 1);
    }

    public static void notifyAll(Object monitor) {
        notify(monitor, Integer.MAX_VALUE);
    }

    /** The JVM wakes all the waiters, and those that were not chosen wait on. */
    private static void notify(Object monitor, int count) {
        monitor.notifyAll();
        synchronized (LOCK) {
            for (Wait wait : WAITS.toArray(new Wait[0])) {
                if (wait.monitor == monitor && count-- > 0) {
                    wait.end();
                }
            }
        }
    }

    public static void park(Unsafe unsafe, boolean isDeadline, long time) {
        if (!isProgram()) {
            unsafe.park(isDeadline, time);
            return;
        }
        long left = isDeadline ? nanoseconds(Math.max(time, 0)) - Timeline.wall() : time == 0 ? Message.NEVER : time;
        Wait wait = new Wait(Kind.PARK, null);
        synchronized (wait) {
            if (!block(wait, left)) {
                wait.thread.interrupt();
            }
        }
    }

    public static void unpark(Unsafe unsafe, Object target) {
        if (!(target instanceof Thread thread && isProgram(thread))) {
            unsafe.unpark(target);
            return;
        }
        Wait wait;
        synchronized (LOCK) {
            wait = BLOCKING.get(thread);
            if (wait == null || wait.kind != Kind.PARK || wait.isOver) {
                PERMITS.add(thread);
                return;
            }
            wait.end();
        }
        wait.wake();
    }

    /** Comes after the thread's flag is set, and before the JVM wakes it. */
    public static void interrupting(Thread thread) {
        synchronized (LOCK) {
            WAITS.remove(BLOCKING.get(thread));
        }
    }

    /** Returns false for an interrupt, which it clears. The caller holds the wait's monitor. */
    private static boolean block(Wait wait, long nanoseconds) {
        synchronized (LOCK) {
            if (wait.kind == Kind.PARK && (PERMITS.remove(wait.thread) || nanoseconds <= 0)) {
                return true;
            }
            if (Thread.interrupted()) {
                return false;
            }
            wait.setAfter(nanoseconds);
            BLOCKING.put(wait.thread, wait);
            WAITS.add(wait);
            LOCK.notify();
        }
        try {
            long poll = wait.kind == Kind.MONITOR && nanoseconds != Message.NEVER ? 1 : 0;
            do {
                wait.monitor.wait(poll);
            } while (!wait.hasEnded());
            return true;
        } catch (InterruptedException interrupt) {
            synchronized (LOCK) {
                // A notification must not be lost to an interrupt.
                if (!wait.isOver) {
                    WAITS.remove(wait);
                    return false;
                }
            }
            wait.thread.interrupt();
            return true;
        } finally {
            synchronized (LOCK) {
                WAITS.remove(wait);
                BLOCKING.remove(wait.thread);
                wait.cancel();
            }
        }
    }

    /** Returns when no thread of the program can run. It never does once the program is ending. */
    static void awaitIdle() throws InterruptedException {
        synchronized (LOCK) {
            for (boolean hasWaited = false; !isIdle(hasWaited); hasWaited = true) {
                // Nothing tells that a thread has ended, or has met a held monitor.
                LOCK.wait(1);
            }
        }
    }

    private static boolean isIdle(boolean asksForOwners) {
        List<Thread> threads = liveThreads();
        boolean keepsRunning = false;
        for (Thread thread : threads) {
            if (thread.getName().equals("DestroyJavaVM") && !BLOCKING.containsKey(thread)) {
                continue; // it waits in the JVM for the others to end
            }
            if (!isWaiting(thread, threads) && !(asksForOwners && isLockedOut(thread, threads.size()))) {
                return false;
            }
            keepsRunning |= !thread.isDaemon();
        }
        // One that ended during the look may have started or joined another.
        return keepsRunning && threads.equals(liveThreads());
    }

    private static boolean isWaiting(Thread thread, List<Thread> live) {
        Wait wait = BLOCKING.get(thread);
        if (wait == null) {
            return thread.getState() == Thread.State.WAITING; // for the collector, as on a reference queue
        }
        // A thread leaves its group a little before it wakes those that join it.
        boolean joinsLeaver = wait.monitor instanceof Thread joined && joined.getState() != Thread.State.NEW
                && !live.contains(joined) && (isProgram(joined) || joined.getThreadGroup() == null);
        return WAITS.contains(wait) && !joinsLeaver && !wait.hasEnded() && !thread.isInterrupted();
    }

    /** Whether it needs a monitor that a waiting thread holds, or is in a deadlock. */
    private static boolean isLockedOut(Thread thread, int patience) {
        if (thread.getState() != Thread.State.BLOCKED) {
            return false;
        }
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), 1);
        if (info == null || info.getThreadState() != Thread.State.BLOCKED) {
            return false;
        }
        for (Thread owner : liveThreads()) {
            if (owner.getId() == info.getLockOwnerId()) {
                Wait wait = BLOCKING.get(owner);
                boolean letsGo = wait != null
                        && System.identityHashCode(wait.monitor) == info.getLockInfo().getIdentityHashCode();
                return !letsGo && (patience == 0 || isWaiting(owner, liveThreads()) || isLockedOut(owner, patience - 1));
            }
        }
        return false;
    }

    private static List<Thread> liveThreads() {
        for (int room = 16; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = PROGRAM.enumerate(threads);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }

    private static long rounded(long milliseconds, int nanoseconds) {
        if (nanoseconds < 0 || nanoseconds >= MILLISECOND) {
            throw new IllegalArgumentException("nanosecond timeout value out of range");
        }
        return nanoseconds > 0 && milliseconds >= 0 && milliseconds < Long.MAX_VALUE ? milliseconds + 1 : milliseconds;
    }

    private static long nanoseconds(long milliseconds) {
        return milliseconds < Message.NEVER / MILLISECOND ? milliseconds * MILLISECOND : Message.NEVER;
    }
}
