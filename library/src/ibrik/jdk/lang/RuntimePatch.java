package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.Build;
import ibrik.vm.Finalizer;
import ibrik.vm.Kernel;
import ibrik.vm.Profiler;
import ibrik.vm.Shutdown;
import ibrik.vm.app.AppThreads;

@Patch("java.lang.Runtime")
final class RuntimePatch {
    @Add private static final int ASSUMED_CORES = 4;

    @Replace
    public void exit(int status) {
        if (Build.isOpenWorld()) {
            AppThreads.exit(status, false);
        }
        Shutdown.exit(status);
    }

    @Replace
    public void halt(int status) {
        if (Build.isOpenWorld()) {
            AppThreads.exit(status, true);
        }
        Profiler.exit(status);
    }

    @Replace
    public void addShutdownHook(Thread hook) {
        if (!Build.isOpenWorld() || !AppThreads.addHook(hook)) {
            Shutdown.addHook(hook);
        }
    }

    @Replace
    public boolean removeShutdownHook(Thread hook) {
        return Build.isOpenWorld() && AppThreads.removeHook(hook) || Shutdown.removeHook(hook);
    }

    /** The JDK asks only to size its tables and its common pool, once, which is at build time. */
    @Replace
    public int availableProcessors() {
        return Build.isInitializingPlatform() ? ASSUMED_CORES : Kernel.cores();
    }

    @Replace
    public long freeMemory() {
        return totalMemory() - Integer.toUnsignedLong(Kernel.heapUsed());
    }

    @Replace
    public long totalMemory() {
        return Integer.toUnsignedLong(Kernel.heapCapacity());
    }

    @Replace
    public long maxMemory() {
        return totalMemory();
    }

    @Replace
    public void gc() {
        Kernel.collect();
    }

    @Replace
    public void runFinalization() {
        Finalizer.runPending();
    }
}
