package ibrik.vm;

import ibrik.jdk.lang.ReferencePatch;

/** Puts the references that the collector has cleared in their queues. */
public final class ReferenceHandler implements Runnable {
    private static volatile boolean started;

    private ReferenceHandler() {}

    public static void ensureStarted() {
        if (!started) {
            start();
        }
    }

    private static synchronized void start() {
        if (!started) {
            // Asking makes the collector keep its list, even before the thread first runs.
            Kernel.takeReferences();
            newDaemon(new ReferenceHandler(), "Reference Handler", Thread.MAX_PRIORITY).start();
            started = true;
        }
    }

    public static Thread newDaemon(Runnable task, String name, int priority) {
        // It must not belong to an app that happens to need it first.
        Thread thread = new Thread(Build.isOpenWorld() ? Threads.systemGroup() : null, task, name, 0, false);
        if (Build.isOpenWorld()) {
            thread.setContextClassLoader(null);
        }
        thread.setDaemon(true);
        thread.setPriority(priority);
        return thread;
    }

    @Override
    public void run() {
        while (true) {
            ReferencePatch pending = (ReferencePatch) Kernel.takeReferences();
            if (pending == null) {
                Kernel.park(Long.MAX_VALUE); // a collection wakes the thread that asked last
            }
            while (pending != null) {
                pending = pending.handOn();
            }
        }
    }
}
