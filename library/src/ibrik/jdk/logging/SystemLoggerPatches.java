package ibrik.jdk.logging;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.SystemLogger;
import java.util.Objects;
import java.util.ResourceBundle;
import sun.util.logging.PlatformLogger;

/** Every way to a logger of the platform leads to {@link SystemLogger}. */
public final class SystemLoggerPatches {
    private SystemLoggerPatches() {}

    @Patch("java.lang.System")
    static final class Loggers {
        @Replace
        public static System.Logger getLogger(String name) {
            return SystemLogger.of(name, null);
        }

        @Replace
        public static System.Logger getLogger(String name, ResourceBundle bundle) {
            return SystemLogger.of(name, Objects.requireNonNull(bundle));
        }
    }

    @Patch("java.lang.System$LoggerFinder")
    abstract static class Finder {
        @Replace
        static System.LoggerFinder accessProvider() {
            return SystemLogger.finder();
        }

        @Replace
        public System.Logger getLocalizedLogger(String name, ResourceBundle bundle, Module module) {
            return new SystemLogger(name, bundle);
        }
    }

    @Patch("sun.util.logging.PlatformLogger")
    static class Platform {
        @Shadow
        private Platform(Bridge bridge) {}

        @Replace
        public static Platform getLogger(String name) {
            return new Platform(new SystemLogger(name, null));
        }
    }

    /** Those of its methods that {@code PlatformLogger} calls. */
    @Patch("sun.util.logging.PlatformLogger$Bridge")
    public interface Bridge {
        @Shadow String getName();
        @Shadow boolean isLoggable(PlatformLogger.Level level);
        @Shadow void log(PlatformLogger.Level level, String message);
        @Shadow void log(PlatformLogger.Level level, String message, Throwable thrown);
        @Shadow void log(PlatformLogger.Level level, String format, Object... values);
    }
}
