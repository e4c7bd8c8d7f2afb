package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.ArrayCopy;
import ibrik.vm.Build;
import ibrik.vm.ConsoleInput;
import ibrik.vm.ConsoleOutput;
import ibrik.vm.Heap;
import ibrik.vm.Kernel;
import ibrik.vm.Outside;
import ibrik.vm.SystemProperties;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** The JDK's three phases of start-up never run: this initializer does their work at build time. */
@Patch("java.lang.System")
final class SystemPatch {
    @Add private static final int INPUT_BUFFER_BYTES = 512;

    @Shadow static InputStream in;
    @Shadow static PrintStream out;
    @Shadow static PrintStream err;

    @Shadow
    private static native void setJavaLangAccess();

    @Replace
    @Name("<clinit>")
    static void initialize() {
        setJavaLangAccess();
        in = new BufferedInputStream(ConsoleInput.INSTANCE, INPUT_BUFFER_BYTES);
        out = new PrintStream(new ConsoleOutput(Kernel.STANDARD_OUTPUT), true);
        err = new PrintStream(new ConsoleOutput(Kernel.STANDARD_ERROR), true);
    }

    @Replace
    private static void setIn0(InputStream stream) {
        in = stream;
    }

    @Replace
    private static void setOut0(PrintStream stream) {
        out = stream;
    }

    @Replace
    private static void setErr0(PrintStream stream) {
        err = stream;
    }

    @Replace
    public static java.io.Console console() {
        return null;
    }

    @Replace
    @SuppressWarnings("removal")
    public static SecurityManager getSecurityManager() {
        return null;
    }

    @Replace
    private static boolean allowSecurityManager() {
        return false;
    }

    @Replace
    public static long nanoTime() {
        return Outside.nanoTime();
    }

    @Replace
    public static long currentTimeMillis() {
        return Build.assumesFarFuture() ? Build.FAR_FUTURE_MILLIS : Outside.wallTime() / 1_000_000;
    }

    @Replace
    @Inline
    public static void arraycopy(Object from, int start, Object to, int target, int count) {
        ArrayCopy.copy(from, start, to, target, count);
    }

    @Replace
    public static int identityHashCode(Object object) {
        return object == null ? 0 : Heap.identityHash(object);
    }

    @Replace
    public static String lineSeparator() {
        return "\n";
    }

    @Shadow
    private static native void checkKey(String key);

    @Replace
    public static String getProperty(String key) {
        checkKey(key);
        return SystemProperties.get(key);
    }

    @Replace
    public static String getProperty(String key, String fallback) {
        String value = getProperty(key);
        return value != null ? value : fallback;
    }

    @Replace
    public static String setProperty(String key, String value) {
        checkKey(key);
        return (String) SystemProperties.table().setProperty(key, value);
    }

    @Replace
    public static String clearProperty(String key) {
        checkKey(key);
        return (String) SystemProperties.table().remove(key);
    }

    @Replace
    public static Properties getProperties() {
        return SystemProperties.table();
    }

    @Replace
    public static void setProperties(Properties properties) {
        SystemProperties.replace(properties);
    }

    @Replace
    public static String getenv(String name) {
        Objects.requireNonNull(name);
        return null;
    }

    @Replace
    public static Map<String, String> getenv() {
        return Collections.emptyMap();
    }
}
