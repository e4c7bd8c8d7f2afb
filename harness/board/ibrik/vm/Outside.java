package ibrik.vm;

import ibrik.vm.agent.Agent;
import ibrik.vm.agent.Timeline;

/**
 * Stands in for the library's class of this name in a test build: time is the {@link Timeline}'s, and
 * the standard streams are channels of the {@link Agent}, which has the console to itself.
 */
public final class Outside {
    private Outside() {}

    /** A timed wait is an endless one, which the kernel's own interrupt flag ends. */
    private static final class Timeout extends Timeline.Alarm {
        private final int thread = Kernel.currentThreadId();

        Timeout(long nanoseconds) {
            setAfter(nanoseconds);
        }

        @Override
        protected void ring() {
            Kernel.interrupt(thread);
        }

        /** It may have rung after a notification, and must not end the next wait. */
        void end() {
            if (!cancel()) {
                Kernel.clearInterrupt();
            }
        }
    }

    public static long nanoTime() {
        return Timeline.read();
    }

    public static long wallTime() {
        return Timeline.readWall();
    }

    static void sleep(long nanoseconds) {
        if (nanoseconds > 0) {
            Timeout timeout = new Timeout(nanoseconds);
            Kernel.sleep(Waits.FOR_EVER);
            timeout.end();
        }
    }

    static void park(long nanoseconds) {
        if (nanoseconds <= 0) {
            Kernel.park(0);
            return;
        }
        Timeout timeout = new Timeout(nanoseconds);
        Kernel.park(Waits.FOR_EVER);
        timeout.end();
    }

    static boolean monitorWait(Object monitor, long nanoseconds) {
        Timeout timeout = new Timeout(nanoseconds);
        boolean isOwner = Kernel.monitorWait(monitor, Waits.FOR_EVER);
        timeout.end();
        return isOwner;
    }

    static void started(Thread thread, int id) {
        Census.add(thread, id);
    }

    static int write(int stream, byte[] bytes, int offset, int length) {
        Agent.print(stream, bytes, offset, length);
        return length;
    }

    static int read(byte[] bytes, int offset, int length) {
        return Agent.readInput(bytes, offset, length);
    }

    static int available() {
        return Agent.availableInput();
    }
}
