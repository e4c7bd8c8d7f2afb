import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;
import org.junit.platform.launcher.listeners.*;

/** JUnit's own launcher, which finds its engine as a service and the tests by name. */
public class Main {
    public static void main(String[] args) {
        SummaryGeneratingListener totals = new SummaryGeneratingListener();
        TestExecutionListener printer = new TestExecutionListener() {
            @Override public void executionSkipped(TestIdentifier test, String reason) { System.out.println(test.getDisplayName() + ": " + reason); }

            @Override public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                System.out.println(test.getDisplayName() + ": " + result.getStatus() + result.getThrowable().map(it -> " " + it).orElse(""));
            }
        };
        LauncherFactory.create().execute(
            LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(args[0])).build(), printer, totals);
        TestExecutionSummary summary = totals.getSummary();
        System.out.printf("%d found, %d passed, %d failed%n", summary.getTestsFoundCount(), summary.getTestsSucceededCount(), summary.getTestsFailedCount());
    }
}
