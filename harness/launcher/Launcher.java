package ibrik.verify;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs a folder's tests on each board, and prints what {@code ibrik test} would. The arguments are the
 * folder, the boards joined by commas, how often, and filters.
 */
public final class Launcher implements TestExecutionListener {
    private static final Pattern FOREIGN_FRAME =
            Pattern.compile("\\s+(at (org\\.junit\\.|java\\.base/|ibrik\\.(harness|verify)\\.).*|\\.\\.\\. \\d+ more)");

    private final String board;
    private final List<String> failures = new ArrayList<>();
    private TestPlan plan;
    private boolean isQuiet;
    private int passed;
    private int skipped;

    private Launcher(String board) {
        this.board = board;
    }

    public static void main(String[] arguments) {
        List<Pattern> filters = Arrays.stream(arguments).skip(3).map(Launcher::pattern).toList();
        List<Launcher> runs = Arrays.stream(arguments[1].split(",")).map(Launcher::new).toList();
        for (Launcher run : runs) {
            for (int left = Integer.parseInt(arguments[2]); left > 0 && run.failures.isEmpty(); left--) {
                run.execute(Path.of(arguments[0]), filters);
                run.isQuiet = true;
            }
        }
        runs.forEach(run -> run.failures.forEach(System.out::print));
        System.out.println();
        for (Launcher run : runs) {
            System.out.printf("%s: %d passed, %d failed, %d skipped%n", run.board, run.passed, run.failures.size(), run.skipped);
        }
        System.exit(runs.stream().allMatch(run -> run.failures.isEmpty()) ? 0 : 1);
    }

    private void execute(Path classes, List<Pattern> filters) {
        PostDiscoveryFilter filter = (TestDescriptor test) -> FilterResult.includedIf(
                filters.isEmpty() || filters.stream().anyMatch(it -> it.matcher(name(test.getSource().orElse(null), "")).find()));
        LauncherFactory.create().execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(classes)))
                .filters(filter)
                .configurationParameter("ibrik.board", board)
                .build(), this);
        if (passed + skipped + failures.size() == 0) {
            System.err.println(filters.isEmpty()
                    ? "error: no tests were found\n  help: give a class of src/it/java methods with @Test"
                    : "error: no tests match\n  help: a filter is a part of `package.Class.method`");
            System.exit(1);
        }
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skipped += Math.max(1, plan.getDescendants(test).size());
        print("skipped", test, ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            executionSkipped(test, thrown == null ? "" : thrown.getMessage());
        } else if (thrown != null) {
            isQuiet = false;
            print("FAILED ", test, "");
            failures.add("\nFAILED on " + board + ": " + title(test) + "\n" + trace(thrown));
        } else if (test.isTest()) {
            passed++;
            print("ok     ", test, "");
        }
    }

    private void print(String verdict, TestIdentifier test, String remark) {
        if (!isQuiet) {
            System.out.println(verdict + " " + board + "  " + title(test) + remark);
        }
    }

    private static String title(TestIdentifier test) {
        String shown = test.getDisplayName();
        String name = name(test.getSource().orElse(null), shown);
        boolean saysMore = !name.equals(shown) && !shown.startsWith(name.substring(name.lastIndexOf('.') + 1) + "(");
        return saysMore ? name + " (" + shown + ")" : name;
    }

    private static String name(TestSource source, String otherwise) {
        return source instanceof MethodSource method ? method.getClassName() + "." + method.getMethodName() : otherwise;
    }

    private static String trace(Throwable thrown) {
        StringWriter text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString().lines().filter(line -> !FOREIGN_FRAME.matcher(line).matches())
                .map(line -> "    " + line.replace("\t", "    ") + "\n").collect(Collectors.joining());
    }

    private static Pattern pattern(String filter) {
        return Pattern.compile(Arrays.stream(filter.split("\\*")).map(Pattern::quote).collect(Collectors.joining(".*")));
    }
}
