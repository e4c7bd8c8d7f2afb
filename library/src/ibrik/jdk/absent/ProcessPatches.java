package ibrik.jdk.absent;

import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The program is the only process, gets no signals, and can load no machine code. */
final class ProcessPatches {
    private static final long OWN_ID = 1;
    /** In place of a process's id or of the time at which it started. */
    private static final long NONE = -1;

    private ProcessPatches() {}

    @Patch("java.lang.ProcessImpl")
    static final class Child {
        @Replace
        static Process start(String[] command, Map<String, String> environment, String directory,
                ProcessBuilder.Redirect[] redirects, boolean joinsErrors) throws IOException {
            throw new IOException("ibrik has no processes");
        }
    }

    @Patch("java.lang.ProcessEnvironment")
    static final class Environment {
        @Replace
        private static byte[][] environ() {
            return new byte[0][];
        }
    }

    @Patch("java.lang.ProcessHandleImpl")
    static final class Handle {
        @Shadow private static Handle current;

        @Shadow
        private Handle(long id, long startTime) {}

        @Replace
        @Name("<clinit>")
        static void initialize() {
            current = new Handle(OWN_ID, 0);
        }

        @Replace
        private static long isAlive0(long id) {
            return id == OWN_ID ? 0 : NONE;
        }

        @Replace
        private static long parent0(long id, long startTime) {
            return NONE;
        }

        @Replace
        private static int getProcessPids0(long parent, long[] ids, long[] parents, long[] startTimes) {
            return 0;
        }

        @Replace
        static CompletableFuture<Integer> completion(long id, boolean reaps) {
            return new CompletableFuture<>();
        }
    }

    @Patch("java.lang.ProcessHandleImpl$Info")
    static final class Description {
        @Replace
        private static void initIDs() {}

        @Replace
        private void info0(long id) {}
    }

    @Patch("jdk.internal.misc.Signal")
    static final class Signals {
        @Replace
        private static int findSignal0(String name) {
            throw new IllegalArgumentException("ibrik has no signals, so none is called " + name);
        }
    }

    private static UnsatisfiedLinkError noLibrary(String name) {
        return new UnsatisfiedLinkError("ibrik cannot load JNI libraries, such as ".concat(name));
    }

    @Patch("java.lang.Runtime")
    static final class Libraries {
        @Replace
        public void load(String path) {
            throw noLibrary(path);
        }

        @Replace
        public void loadLibrary(String name) {
            throw noLibrary(name);
        }
    }

    @Patch("java.lang.System")
    static final class SystemLibraries {
        @Replace
        public static void load(String path) {
            throw noLibrary(path);
        }

        @Replace
        public static void loadLibrary(String name) {
            throw noLibrary(name);
        }

        @Replace
        public static String mapLibraryName(String name) {
            return "lib".concat(name).concat(".so");
        }
    }

    /** The JDK's own natives are patched one by one, and any that is left says so when it is called. */
    @Patch("jdk.internal.loader.BootLoader")
    static final class OwnLibraries {
        @Replace
        public static void loadLibrary(String name) {}
    }
}
