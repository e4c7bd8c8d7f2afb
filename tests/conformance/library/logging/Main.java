import java.io.*;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.logging.*;

/** java.util.logging and System.Logger as they are with no configuration. */
public class Main {
    static final Logger LOG = Logger.getLogger("app.main");

    public static void main(String[] args) {
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        System.setErr(new PrintStream(captured, true));
        LOG.info("shown");
        LOG.fine("hidden");
        LOG.log(Level.WARNING, () -> "lazy");
        Throwable bare = new IllegalStateException("why");
        bare.setStackTrace(new StackTraceElement[0]);
        LOG.log(Level.SEVERE, "failed", bare);
        System.Logger system = System.getLogger("app.system");
        system.log(System.Logger.Level.ERROR, "through the platform");
        system.log(System.Logger.Level.DEBUG, "hidden");
        for (String line : captured.toString().split("\n")) System.out.println(line.substring(line.indexOf("M Main") + 1));

        Logger parent = Logger.getLogger("app");
        parent.setLevel(Level.FINE);
        parent.setUseParentHandlers(false);
        parent.addHandler(new Handler() {
            public void publish(LogRecord record) { System.out.println(record.getLevel() + " " + record.getLoggerName() + " " + record.getSourceMethodName() + " " + record.getMessage()); }
            public void flush() {}
            public void close() {}
        });
        LOG.fine("now shown");
        system.log(System.Logger.Level.DEBUG, "this too");
        System.out.println((LOG.getParent() == parent) + " " + Level.parse("700") + " " + Logger.getAnonymousLogger().getParent().getHandlers().length);
        for (long millis : new long[] {0, -1, 951_782_400_000L, 1_709_294_645_000L, 4_107_585_600_000L}) {
            LogRecord record = new LogRecord(Level.CONFIG, "text");
            record.setInstant(java.time.Instant.ofEpochMilli(millis));
            System.out.print(new SimpleFormatter().format(record));
        }
        System.out.println(ManagementFactory.getRuntimeMXBean().getSpecVersion() + " " + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getCommitted() > 0));
    }
}
