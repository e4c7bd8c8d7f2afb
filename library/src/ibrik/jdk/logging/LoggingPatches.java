package ibrik.jdk.logging;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.OnBoard;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.Logs;
import ibrik.vm.Keep;
import ibrik.vm.LeftOutError;
import java.io.InputStream;
import java.security.Permission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.ResourceBundle;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.logging.ConsoleHandler;
import java.util.logging.Filter;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.LoggingPermission;

/** {@code java.util.logging} with the JDK's default configuration built in. See {@link Logs}. */
final class LoggingPatches {
    private static final String CONFIGURATION = "ibrik.platform.Logs$Keeper.onConfiguration";

    private LoggingPatches() {}

    @Patch("java.util.logging.LogManager")
    @OnBoard
    static class Manager {
        @Add private static final int HANDLERS_TO_BE_MADE = 3;

        @Shadow private static Level defaultLevel;
        @Shadow private static Manager manager;
        @Shadow static Permission controlPermission;
        @Shadow private Properties props;
        @Shadow private int globalHandlersState;

        @Shadow
        protected Manager() {}

        @Replace
        @Name("<clinit>")
        static void initialize() throws ReflectiveOperationException {
            defaultLevel = Level.INFO;
            controlPermission = new LoggingPermission("control", null);
            String own = property("java.util.logging.manager");
            manager = own == null
                    ? new Manager() : (Manager) Class.forName(own).getConstructor().newInstance();
        }

        /** Is known to be null unless the image was built for a configuration. */
        @Add
        @OnUse("ibrik.platform.Logs$Keeper.onManager")
        @OnConstants("ibrik.platform.Logs$Keeper.onConstants")
        static String property(String name) {
            String value = System.getProperty(name);
            if (Logs.isConfigured) {
                Keep.matching("java.util.logging.*Handler#<init>()");
                Keep.matching("java.util.logging.*Formatter#<init>()");
                return value;
            }
            if (value != null) {
                throw new LeftOutError("Configuring java.util.logging", "-D" + name + "=" + value);
            }
            return null;
        }

        @Shadow public native void reset();
        @Shadow native Logger demandLogger(String name, String bundle, Module module);

        @Shadow @OnUse(CONFIGURATION)
        public native void readConfiguration(InputStream stream);

        @Shadow @OnUse(CONFIGURATION)
        public native void updateConfiguration(
                InputStream stream, Function<String, BiFunction<String, String, String>> mapper);

        @Original("readConfiguration")
        private native void readNamedConfiguration();

        @Replace
        public void readConfiguration() {
            if (property("java.util.logging.config.class") != null
                    || property("java.util.logging.config.file") != null) {
                readNamedConfiguration();
                return;
            }
            reset();
            props.put("handlers", "java.util.logging.ConsoleHandler");
            props.put(".level", "INFO");
            props.put("java.util.logging.ConsoleHandler.level", "INFO");
            props.put("java.util.logging.ConsoleHandler.formatter",
                    "java.util.logging.SimpleFormatter");
            props.put("java.util.logging.FileHandler.pattern", "%h/java%u.log");
            props.put("java.util.logging.FileHandler.limit", "50000");
            Logger root = getLogger("");
            if (root != null) {
                root.setLevel(Level.INFO);
            }
            globalHandlersState = HANDLERS_TO_BE_MADE;
        }

        @Shadow public native Logger getLogger(String name);

        @Original("createLoggerHandlers")
        private native List<Handler> namedHandlers(String logger, String key);

        @Replace
        private List<Handler> createLoggerHandlers(String logger, String key) {
            if (Logs.isConfigured) {
                return namedHandlers(logger, key);
            }
            List<Handler> handlers = new ArrayList<>();
            if (props.getProperty(key) != null) {
                handlers.add(new ConsoleHandler());
            }
            return handlers;
        }

        @Original("getLevelProperty")
        private native Level namedLevel(String key, Level fallback);

        @Replace
        Level getLevelProperty(String key, Level fallback) {
            if (Logs.isConfigured) {
                return namedLevel(key, fallback);
            }
            return props.getProperty(key) != null ? Level.INFO : fallback;
        }

        @Original("getBooleanProperty")
        private native boolean namedTruth(String key, boolean fallback);

        @Replace
        boolean getBooleanProperty(String key, boolean fallback) {
            return Logs.isConfigured ? namedTruth(key, fallback) : fallback;
        }

        @Original("getFilterProperty")
        private native Filter namedFilter(String key, Filter fallback);

        @Replace
        Filter getFilterProperty(String key, Filter fallback) {
            return Logs.isConfigured ? namedFilter(key, fallback) : fallback;
        }

        @Original("getFormatterProperty")
        private native Formatter namedFormatter(String key, Formatter fallback);

        @Replace
        Formatter getFormatterProperty(String key, Formatter fallback) {
            return Logs.isConfigured ? namedFormatter(key, fallback) : fallback;
        }
    }

    @Patch("jdk.internal.logger.BootstrapLogger")
    static final class Bootstrap {
        @Replace
        public static void redirectTemporaryLoggers() {}
    }

    @Patch("jdk.internal.logger.SurrogateLogger")
    static final class Surrogate {
        @Replace
        public static String getSimpleFormat(Function<String, String> configuration) {
            String key = "java.util.logging.SimpleFormatter.format";
            String format = Manager.property(key);
            return format != null || !Logs.isConfigured ? format : configuration.apply(key);
        }
    }

    /** Every logger is the class path's, whoever asks for it. */
    @Patch("java.util.logging.Logger")
    static class Named {
        /** Unless something that sets it is live, the image needs no {@code ResourceBundle}. */
        @Add private static boolean hasBundles;
        @Shadow private boolean anonymous;

        @Shadow
        Named(String name, String bundle, Module module, LogManager manager, boolean isSystem) {}

        @Shadow private native void setupResourceInfo(String bundle, Module module);
        @Shadow private native void doSetParent(Logger parent);

        @Add
        private static Module classPath() {
            return BuiltInLoader.APPLICATION.getUnnamedModule();
        }

        @Replace
        public static Logger getLogger(String name) {
            return ((Manager) (Object) LogManager.getLogManager()).demandLogger(
                    name, null, classPath());
        }

        @Replace
        public static Logger getLogger(String name, String bundle) {
            hasBundles = true;
            Logger logger = getLogger(name);
            ((Named) (Object) logger).setupResourceInfo(bundle, classPath());
            return logger;
        }

        @Replace
        public static Named getAnonymousLogger(String bundle) {
            if (bundle != null) {
                hasBundles = true;
            }
            LogManager manager = LogManager.getLogManager();
            Named logger = new Named(null, bundle, classPath(), manager, false);
            logger.anonymous = true;
            logger.doSetParent(manager.getLogger(""));
            return logger;
        }

        @Original("doLog")
        private native void logWithBundle(LogRecord record, String bundle);

        @Replace
        private void doLog(LogRecord record, String bundle) {
            hasBundles = true;
            logWithBundle(record, bundle);
        }

        @Original("findResourceBundle")
        private native ResourceBundle loadBundle(String name, boolean useCallersModule);

        @Replace
        private ResourceBundle findResourceBundle(String name, boolean useCallersModule) {
            return hasBundles ? loadBundle(name, useCallersModule) : null;
        }
    }

    @Patch("java.util.logging.Level")
    static class Severity {
        @Shadow private String name;

        @Replace
        final String getLocalizedLevelName() {
            return name;
        }
    }

    /** Makes its {@code Instant} on demand: an instance of one brings {@code DateTimeFormatter}. */
    @Patch("java.util.logging.LogRecord")
    static class Entry {
        @Shadow private static java.util.concurrent.atomic.AtomicLong globalSequenceNumber;
        @Shadow private Level level;
        @Shadow private String message;
        @Shadow private long sequenceNumber;
        @Shadow private int threadID;
        @Shadow private long longThreadID;
        @Shadow private Instant instant;
        @Shadow private boolean needToInferCaller;
        @Add private transient long millis;

        @Replace
        public Entry(Level level, String message) {
            this.level = Objects.requireNonNull(level);
            this.message = message;
            sequenceNumber = globalSequenceNumber.getAndIncrement();
            longThreadID = Thread.currentThread().getId();
            threadID = (int) longThreadID;
            millis = System.currentTimeMillis();
            needToInferCaller = true;
        }

        @Replace
        public long getMillis() {
            return instant == null ? millis : instant.toEpochMilli();
        }

        @Replace
        public Instant getInstant() {
            return instant != null ? instant : (instant = Instant.ofEpochMilli(millis));
        }

        @Original("writeObject")
        private native void writeFields(java.io.ObjectOutputStream out);

        @Replace
        private void writeObject(java.io.ObjectOutputStream out) {
            getInstant();
            writeFields(out);
        }

        @Shadow public native void setSourceClassName(String name);
        @Shadow public native void setSourceMethodName(String name);

        @Replace
        private void inferCaller() {
            StackTraceElement caller = Logs.caller();
            setSourceClassName(caller == null ? null : caller.getClassName());
            setSourceMethodName(caller == null ? null : caller.getMethodName());
        }
    }

    @Patch("java.util.logging.SimpleFormatter")
    static class Simple extends Formatter {
        /** Here null, unless a property gives one. */
        @Shadow private String format;

        @Original("format")
        private native String formatAsConfigured(LogRecord record);

        @Override
        @Replace
        public String format(LogRecord record) {
            if (format != null) {
                return formatAsConfigured(record);
            }
            String source = record.getSourceClassName();
            String method = record.getSourceMethodName();
            source = source == null ? record.getLoggerName() : method == null
                    ? source : source + " " + method;
            return Logs.format(record.getMillis(), source, record.getLevel().getName(),
                    formatMessage(record), record.getThrown());
        }
    }
}
