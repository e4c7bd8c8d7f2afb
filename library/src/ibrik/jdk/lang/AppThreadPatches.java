package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import ibrik.vm.Kernel;

/** What ending an app takes of threads and their groups. */
public final class AppThreadPatches {
    private AppThreadPatches() {}

    @Patch("java.lang.Thread")
    public static final class Member {
        @Shadow private volatile boolean interrupted;

        private Member() {}

        /** Runs no code of the app's, as an overriding {@code interrupt} would be. */
        @Add
        public static void interruptDirectly(Thread thread) {
            ((Member) (Object) thread).interrupted = true;
            Kernel.interrupt(ThreadPatch.of(thread).kernelId());
        }
    }

    @Patch("java.lang.ThreadGroup")
    public static final class Group {
        private Group() {}

        /** Lets it be collected. Unlike a destroyed group, it still takes threads. */
        @Add
        public static void detach(ThreadGroup group) {
            ((Group) (Object) group.getParent()).remove(group);
        }

        @Shadow
        private native void remove(ThreadGroup child);
    }
}
