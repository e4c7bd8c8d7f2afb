package ibrik.platform;

import ibrik.patch.OnBoard;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.vm.Build;
import java.text.MessageFormat;
import java.util.Objects;
import java.util.ResourceBundle;
import java.util.ServiceLoader;
import java.util.logging.LogRecord;
import sun.util.logging.PlatformLogger;

/**
 * A {@code System.Logger} over {@code java.util.logging} if the image has that. If not, nothing can
 * have configured it, and this writes just what it would.
 */
public final class SystemLogger implements System.Logger,
        ibrik.jdk.logging.SystemLoggerPatches.Bridge {
    private final String name;
    private final ResourceBundle bundle;

    public SystemLogger(String name, ResourceBundle bundle) {
        this.name = Objects.requireNonNull(name);
        this.bundle = bundle;
    }

    @OnUse("ibrik.platform.Logs$Keeper.onSystemLogger")
    @OnConstants("ibrik.platform.Logs$Keeper.onConstants")
    public static System.Logger of(String name, ResourceBundle bundle) {
        if (!Build.isInitializingPlatform() && Logs.hasFinder) {
            Module module = BuiltInLoader.APPLICATION.getUnnamedModule();
            return bundle == null
                    ? Finder.INSTANCE.getLogger(name, module)
                    : Finder.INSTANCE.getLocalizedLogger(name, bundle, module);
        }
        return new SystemLogger(name, bundle);
    }

    public static System.LoggerFinder finder() {
        return Finder.INSTANCE;
    }

    @OnBoard
    private static final class Finder extends System.LoggerFinder {
        static final System.LoggerFinder INSTANCE =
                ServiceLoader.load(System.LoggerFinder.class).findFirst().orElseGet(Finder::new);

        @Override
        public System.Logger getLogger(String name, Module module) {
            return new SystemLogger(name, null);
        }
    }

    @Override
    public String getName() {
        return name;
    }

    private boolean isLoggable(int severity) {
        if (Logs.hasManager) {
            return java.util.logging.Logger.getLogger(name).isLoggable(level(severity));
        }
        return severity >= Level.INFO.getSeverity();
    }

    private static java.util.logging.Level level(int severity) {
        java.util.logging.Level[] levels = {
            java.util.logging.Level.ALL, java.util.logging.Level.FINEST,
                    java.util.logging.Level.FINER,
            java.util.logging.Level.FINE, java.util.logging.Level.CONFIG,
                    java.util.logging.Level.INFO,
            java.util.logging.Level.WARNING, java.util.logging.Level.SEVERE,
        };
        for (java.util.logging.Level level : levels) {
            if (level.intValue() == severity) {
                return level;
            }
        }
        return java.util.logging.Level.OFF;
    }

    private void write(
            int severity, ResourceBundle own, String message, Throwable thrown, Object[] values) {
        if (!isLoggable(severity)) {
            return;
        }
        ResourceBundle texts = own != null ? own : bundle;
        String text = texts != null && message != null && texts.containsKey(message)
                ? texts.getString(message) : message;
        StackTraceElement caller = Logs.caller();
        if (Logs.hasManager) {
            LogRecord record = new LogRecord(level(severity), text);
            record.setLoggerName(name);
            record.setThrown(thrown);
            record.setParameters(values);
            record.setSourceClassName(caller == null ? null : caller.getClassName());
            record.setSourceMethodName(caller == null ? null : caller.getMethodName());
            java.util.logging.Logger.getLogger(name).log(record);
            return;
        }
        if (values != null && values.length > 0 && text != null && text.contains("{")) {
            text = MessageFormat.format(text, values);
        }
        String level = severity > Level.WARNING.getSeverity()
                ? "SEVERE" : severity > Level.INFO.getSeverity() ? "WARNING" : "INFO";
        String source = caller == null
                ? name : caller.getClassName() + " " + caller.getMethodName();
        System.err.print(Logs.format(System.currentTimeMillis(), source, level, text, thrown));
    }

    @Override
    public boolean isLoggable(Level level) {
        return isLoggable(level.getSeverity());
    }

    @Override
    public void log(Level level, ResourceBundle texts, String message, Throwable thrown) {
        write(level.getSeverity(), texts, message, thrown, null);
    }

    @Override
    public void log(Level level, ResourceBundle texts, String format, Object... values) {
        write(level.getSeverity(), texts, format, null, values);
    }

    @Override
    public boolean isLoggable(PlatformLogger.Level level) {
        return isLoggable(level.intValue());
    }

    @Override
    public void log(PlatformLogger.Level level, String message) {
        write(level.intValue(), null, message, null, null);
    }

    @Override
    public void log(PlatformLogger.Level level, String message, Throwable thrown) {
        write(level.intValue(), null, message, thrown, null);
    }

    @Override
    public void log(PlatformLogger.Level level, String format, Object... values) {
        write(level.intValue(), null, format, null, values);
    }
}
