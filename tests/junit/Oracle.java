import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** {@code Oracle XML CLASS...} runs JUnit's own engines, and fails unless the XML has their results. */
class Oracle implements TestExecutionListener {
    private final List<String> results = new ArrayList<>();
    private TestPlan plan;

    public static void main(String[] args) throws Exception {
        Oracle oracle = new Oracle();
        for (String name : List.of(args).subList(1, args.length)) {
            var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name));
            LauncherFactory.create().execute(request.build(), oracle);
        }
        List<String> reported = read(args[0]);
        oracle.results.stream().filter(it -> !reported.contains(it)).forEach(it -> System.err.println("JUnit: " + it));
        reported.stream().filter(it -> !oracle.results.contains(it)).forEach(it -> System.err.println("ibrik: " + it));
        System.exit(reported.equals(oracle.results) ? 0 : 1);
    }

    private static List<String> read(String file) throws Exception {
        NodeList cases = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File(file))
                .getElementsByTagName("testcase");
        List<String> results = new ArrayList<>();
        for (int at = 0; at < cases.getLength(); at++) {
            Element test = (Element) cases.item(at);
            String result = test.getAttribute("classname") + "." + test.getAttribute("name").split(" ")[0];
            if (test.getElementsByTagName("*").item(0) instanceof Element first && first.hasAttribute("message")) {
                result += " " + first.getTagName() + " " + first.getAttribute("type") + " " + first.getAttribute("message");
            }
            results.add(result);
        }
        return results;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        add(test, " skipped  " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        String outcome = switch (result.getStatus()) {
            case SUCCESSFUL -> "";
            case ABORTED -> " skipped  " + thrown.getMessage();
            case FAILED -> (thrown instanceof AssertionError ? " failure " : " error ")
                    + thrown.getClass().getName() + " " + Objects.toString(thrown.getMessage(), "");
        };
        if (test.isTest()) {
            add(test, outcome);
        } else if (thrown != null) {
            plan.getChildren(test).forEach(child -> add(child, outcome));
        }
    }

    private void add(TestIdentifier test, String outcome) {
        MethodSource source = (MethodSource) test.getSource().orElseThrow();
        results.add(source.getClassName() + "." + source.getMethodName() + outcome);
    }
}
