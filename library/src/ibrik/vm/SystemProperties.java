package ibrik.vm;

import ibrik.patch.ReadOnly;
import ibrik.platform.ClassPath;
import ibrik.platform.Inputs;
import java.util.Properties;

/**
 * System properties. Reading one needs no table, so {@code Properties} and its concurrent map reach
 * only programs that change or list them.
 *
 * <p>An initializer of the JDK that runs at build time sees the defaults, and no {@code -D} option.
 */
public final class SystemProperties {
    @ReadOnly
    private static final String[] DEFAULTS = {
        "file.encoding=UTF-8",
        "file.separator=/",
        "java.awt.headless=true",
        "java.class.version=61.0",
        "java.home=/",
        "java.io.tmpdir=/tmp",
        "java.library.path=",
        "java.runtime.name=ibrik",
        "java.specification.name=Java Platform API Specification",
        "java.specification.vendor=Oracle Corporation",
        "java.specification.version=17",
        "java.vendor=ibrik",
        "java.vm.name=ibrik",
        "java.vm.specification.name=Java Virtual Machine Specification",
        "java.vm.specification.vendor=Oracle Corporation",
        "java.vm.specification.version=17",
        "java.vm.vendor=ibrik",
        "line.separator=\n",
        "native.encoding=UTF-8",
        "os.name=ibrik",
        "os.version=unknown",
        "path.separator=:",
        "sun.cpu.endian=little",
        "sun.jnu.encoding=UTF-8",
        "user.country=US",
        "user.dir=/",
        "user.home=/",
        "user.language=en",
        "user.name=ibrik",
        "user.timezone=UTC",
    };

    private static volatile String[] options;
    private static volatile Properties table;

    private SystemProperties() {}

    /** Those that differ from build to build. The first initializers run before they are known. */
    private static final class OfBuild {
        @ReadOnly
        static final String[] ENTRIES = {
            "java.class.path=" + ClassPath.text(),
            "java.runtime.version=" + Inputs.jdkVersion(),
            "java.version=" + Inputs.jdkVersion(),
            "java.vm.version=" + Inputs.jdkVersion(),
            "os.arch=" + Inputs.architecture(),
            "sun.arch.data.model=" + (Inputs.architecture().contains("64") ? 64 : 32),
        };
    }

    private static String defaultOf(String name) {
        String value = find(DEFAULTS, name);
        boolean mayBeOfBuild =
                name.endsWith(".version") || name.endsWith(".path") || name.contains("arch");
        return value == null && mayBeOfBuild ? find(OfBuild.ENTRIES, name) : value;
    }

    private static Properties defaults() {
        return addAll(addAll(new Properties(), DEFAULTS), OfBuild.ENTRIES);
    }

    public static String get(String name) {
        if (Build.isInitializingPlatform()) {
            return defaultOf(name);
        }
        Properties changed = table;
        if (changed != null) {
            return changed.getProperty(name);
        }
        if (options == null) {
            options = Launch.properties();
        }
        String value = find(options, name);
        return value != null ? value : defaultOf(name);
    }

    /** Only a {@code -D} option counts. */
    public static String ofLaunch(String name, String fallback) {
        String value = find(Launch.properties(), name);
        return value != null ? value : fallback;
    }

    public static synchronized Properties table() {
        if (Build.isInitializingPlatform()) {
            return defaults();
        }
        if (table == null) {
            table = addAll(defaults(), Launch.properties());
        }
        return table;
    }

    /** Null goes back to those of the launch. */
    public static void replace(Properties properties) {
        table = properties;
    }

    /** The last entry of a name wins. */
    private static String find(String[] entries, String name) {
        for (int index = entries.length - 1; index >= 0; index--) {
            String entry = entries[index];
            if (entry.indexOf('=') == name.length() && entry.startsWith(name)) {
                return entry.substring(name.length() + 1);
            }
        }
        return null;
    }

    private static Properties addAll(Properties properties, String[] entries) {
        for (String entry : entries) {
            int equals = entry.indexOf('=');
            properties.put(entry.substring(0, equals), entry.substring(equals + 1));
        }
        return properties;
    }
}
