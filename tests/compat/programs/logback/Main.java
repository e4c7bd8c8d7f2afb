import ch.qos.logback.classic.LoggerContext;
import java.io.IOException;
import java.nio.file.*;
import org.slf4j.*;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Logs to the console and to a file, as `logback.xml` says. */
public class Main {
    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("logs");
        System.setProperty("run", folder.getFileName().toString());
        Logger log = LoggerFactory.getLogger(Main.class);
        Logger pump = LoggerFactory.getLogger("plant.hydraulics.pump.Controller");

        log.info("starting {} pumps at {} bar", 2, 4.5);
        log.debug("below the level");
        try (MDC.MDCCloseable job = MDC.putCloseable("job", "prime")) {
            pump.debug("valves {}", new int[] {1, 4});
            pump.warn(MarkerFactory.getMarker("SAFETY"), "pressure is {}% over", 12);
        }
        Thread watcher = new Thread(() -> pump.error("stopped", new IllegalStateException("dry run", new IOException("no flow"))), "watcher");
        watcher.start();
        watcher.join();
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        java.util.logging.Logger.getLogger("legacy").log(java.util.logging.Level.WARNING, "{0} of {1} left", new Object[] {1200, "oil"});

        ((LoggerContext) LoggerFactory.getILoggerFactory()).stop();
        Path file = folder.resolve("pump.log");
        Files.readAllLines(file).forEach(System.out::println);
        Files.delete(file);
        Files.delete(folder);
    }
}
