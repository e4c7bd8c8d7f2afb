package ibrik.jdk.util;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.security.AccessControlContext;

/** Fork and join without access contexts, class loaders or reflection. */
@SuppressWarnings("removal")
final class ForkJoinPatches {
    private ForkJoinPatches() {}

    @Patch("java.util.concurrent.ForkJoinPool")
    static final class Pool {
        @Shadow private static int poolIds;

        @Replace
        static AccessControlContext contextWithPermissions(java.security.Permission... granted) {
            return null;
        }

        /** The original goes through a handle to a static field. */
        @Replace
        private static int getAndAddPoolIds(int count) {
            synchronized (Pool.class) {
                return (poolIds += count) - count;
            }
        }
    }

    @Patch("java.util.concurrent.ForkJoinPool$WorkQueue")
    static final class Queue {
        @Replace
        final void initializeInnocuousWorker() {
            RandomPatches.PerThread.eraseThreadLocals(Thread.currentThread());
        }
    }

    @Patch("java.util.concurrent.ForkJoinTask")
    static final class Task {
        @Shadow private Failure aux;

        /** A joining thread gets the exception itself, not a copy with its own stack trace. */
        @Replace
        private Throwable getThrowableException() {
            Failure failure = aux;
            return failure == null ? null : failure.ex;
        }
    }

    @Patch("java.util.concurrent.ForkJoinTask$Aux")
    static final class Failure {
        @Shadow Throwable ex;
    }
}
