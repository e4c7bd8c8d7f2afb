package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.NeverInline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Build;
import ibrik.vm.ReferenceHandler;
import java.lang.ref.ReferenceQueue;

/** The collector clears references. A thread to enqueue them starts once one has a queue. */
@Patch("java.lang.ref.Reference")
public abstract class ReferencePatch {
    @Shadow private Object referent;
    @Shadow private volatile ReferenceQueue<?> queue;
    @Shadow private ReferencePatch discovered;

    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Replace
    ReferencePatch(Object referent, ReferenceQueue<?> queue) {
        // What the snapshot refers to is never collected.
        if (queue != null && !Build.isInitializingPlatform()) {
            ReferenceHandler.ensureStarted();
        }
        this.referent = referent;
        this.queue = queue == null ? Queue.NULL : queue;
        // The collector can only clear a reference that the optimizer has left on the heap.
        reachabilityFence(this);
    }

    @Shadow
    private native void enqueueFromPending();

    /** Enqueues a reference that the collector has handed over, and returns the next in its chain. */
    @Add
    public final ReferencePatch handOn() {
        ReferencePatch following = discovered;
        discovered = null;
        enqueueFromPending();
        return following;
    }

    @Replace
    private boolean refersTo0(Object object) {
        return referent == object;
    }

    @Replace
    private void clear0() {
        referent = null;
    }

    /** An argument of a real call is alive until that call. */
    @Replace
    @NeverInline
    public static void reachabilityFence(Object object) {}

    @Patch("java.lang.ref.PhantomReference")
    static final class Phantom extends ReferencePatch {
        private Phantom() {
            super(null, null);
        }

        @Replace
        private boolean refersTo0(Object object) {
            return ((ReferencePatch) this).referent == object;
        }
    }

    @Patch("java.lang.Object")
    public abstract static class Finalizable {
        private Finalizable() {}

        @Shadow
        @Name("finalize")
        public native void runFinalizer() throws Throwable;
    }

    @Patch("java.lang.ref.ReferenceQueue")
    static final class Queue {
        @Shadow static ReferenceQueue<Object> NULL;
    }

    /** The JDK's own kind of thread for a cleaner needs a security context and a class loader. */
    @Patch("jdk.internal.ref.CleanerImpl$InnocuousThreadFactory")
    static final class CleanerThreads {
        @Replace
        public Thread newThread(Runnable task) {
            return ReferenceHandler.newDaemon(task, "Cleaner", Thread.MAX_PRIORITY - 2);
        }
    }

    /** The same for the cleaner that the JDK keeps for itself, as for a {@code Timer}'s thread. */
    @Patch("jdk.internal.ref.CleanerFactory$1")
    static final class CommonCleanerThread {
        @Replace
        public Thread newThread(Runnable task) {
            return ReferenceHandler.newDaemon(task, "Common-Cleaner", Thread.MAX_PRIORITY - 2);
        }
    }
}
