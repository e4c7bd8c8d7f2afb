package ibrik.vm;

/** The threads that the kernel has. A thread group would not do: a thread leaves it before it has ended. */
final class Census {
    private static final int RUNNABLE = 1;
    private static final int TERMINATED = 5;

    private static Census first;

    private final Thread thread;
    private final int id;
    private Census next;

    private Census(Thread thread, int id) {
        this.thread = thread;
        this.id = id;
    }

    static synchronized void add(Thread thread, int id) {
        Census added = new Census(thread, id);
        added.next = first;
        first = added;
    }

    /** For a caller of the lowest priority: whether another thread of that priority can run. */
    static boolean hasReadyEqual() {
        // Without this, one that was seen waiting could be woken by one that is not yet seen.
        int me = Kernel.currentThreadId();
        Kernel.setPriority(me, Thread.MAX_PRIORITY);
        boolean isAnyReady = isAnyReady(me);
        Kernel.setPriority(me, Thread.MIN_PRIORITY);
        return isAnyReady;
    }

    private static synchronized boolean isAnyReady(int me) {
        for (Census it = first, before = null; it != null; it = it.next) {
            int state = Kernel.threadState(it.id);
            if (state == RUNNABLE && it.id != me && it.thread.getPriority() == Thread.MIN_PRIORITY) {
                return true;
            }
            if (state != TERMINATED) {
                before = it;
            } else if (before == null) {
                first = it.next;
            } else {
                before.next = it.next;
            }
        }
        return false;
    }
}
