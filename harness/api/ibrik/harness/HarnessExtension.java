package ibrik.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each test a {@link Harness}, and adds its report to the test's failure. */
final class HarnessExtension implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
    private static final Namespace NAMESPACE = Namespace.create(HarnessExtension.class);
    private static final String DEFAULT_TIMEOUT = "30";

    /** There may be only one board, so tests take turns even where JUnit would run them together. */
    private static final Semaphore TURN = new Semaphore(1);

    @Override
    public void beforeEach(ExtensionContext context) throws InterruptedException {
        Session session = Session.of(command(context));
        Duration timeout = timeout(property(context, "timeout").orElse(DEFAULT_TIMEOUT));
        TURN.acquire();
        context.getStore(NAMESPACE).put(Harness.class, new Harness(session, name(context), timeout));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Harness harness = (Harness) context.getStore(NAMESPACE).remove(Harness.class);
        if (harness != null) {
            try {
                harness.finish(context.getExecutionException().orElse(null));
            } finally {
                TURN.release();
            }
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Harness.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Object harness = context.getStore(NAMESPACE).get(Harness.class);
        if (harness == null) {
            throw new IllegalStateException("a Harness lasts for one test: take it as a parameter of a test"
                    + " or of a @BeforeEach method, not of a constructor or a @BeforeAll method");
        }
        return harness;
    }

    private static List<String> command(ExtensionContext context) {
        List<String> words = new ArrayList<>(List.of(property(context, "command").orElse("ibrik"), "harness"));
        property(context, "board").ifPresent(board -> words.add("--board=" + board));
        property(context, "port").ifPresent(port -> words.add("--port=" + port));
        property(context, "options").ifPresent(
                all -> words.addAll(List.of(all.strip().split(all.contains("\n") ? "\n" : "\\s+"))));
        words.add("--protocol=" + Session.VERSION);
        words.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass(context).getName()));
        return words;
    }

    /** A nested class has the program of the class around it. */
    private static Class<?> mainClass(ExtensionContext context) {
        for (Class<?> it = context.getRequiredTestClass(); it != null; it = it.getEnclosingClass()) {
            if (it.isAnnotationPresent(FirmwareTest.class)) {
                return it.getAnnotation(FirmwareTest.class).value();
            }
        }
        throw new IllegalStateException("put @FirmwareTest on " + context.getRequiredTestClass().getName() + " itself");
    }

    private static String name(ExtensionContext context) {
        return context.getRequiredTestClass().getName() + "." + context.getRequiredTestMethod().getName();
    }

    private static Optional<String> property(ExtensionContext context, String name) {
        return context.getConfigurationParameter("ibrik." + name).filter(value -> !value.isBlank());
    }

    private static Duration timeout(String seconds) {
        if (!seconds.matches("\\d{1,9}(\\.\\d+)?") || Double.parseDouble(seconds) == 0) {
            throw new IllegalArgumentException("ibrik.timeout is " + seconds + ", and must be a number of seconds above 0");
        }
        return Duration.ofNanos((long) (Double.parseDouble(seconds) * 1e9));
    }
}
