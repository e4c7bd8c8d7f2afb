import java.util.*;
import java.util.function.Supplier;
import junit.framework.*;

/** Runs JUnit 3 suites, or a sample of their tests, and prints what fails. */
final class Sample {
    private final Random random;
    private final TestResult result = new TestResult();
    private int wanted;
    private int left;

    private Sample(long seed, int wanted, int left) {
        this.random = new Random(seed);
        this.wanted = wanted;
        this.left = left;
    }

    static void runAll(Test suite) {
        int count = suite.countTestCases();
        Sample all = new Sample(0, count, count);
        all.run(suite);
        all.report();
    }

    /** Only one suite is alive at a time: all of them together would not fit a board. */
    static void run(int wanted, long seed, List<Supplier<Test>> suites) {
        int count = suites.stream().mapToInt(suite -> suite.get().countTestCases()).sum();
        System.out.println(wanted + " chosen from " + count);
        Sample sample = new Sample(seed, wanted, count);
        suites.forEach(suite -> sample.run(suite.get()));
        sample.report();
    }

    private void run(Test test) {
        if (test instanceof TestSuite suite) {
            List<Test> parts = Collections.list(suite.tests());
            // A class's tests come in the order of its methods, which no JVM promises.
            if (parts.stream().allMatch(part -> part instanceof TestCase)) {
                parts.sort(Comparator.comparing(part -> ((TestCase) part).getName()));
            }
            parts.forEach(this::run);
        } else if (random.nextInt(left--) < wanted) {
            wanted--;
            test.run(result);
        }
    }

    private void report() {
        List<TestFailure> failures = Collections.list(result.failures());
        failures.addAll(Collections.list(result.errors()));
        for (TestFailure failure : failures) {
            System.out.println("failed " + failure.failedTest() + ": " + failure.thrownException());
        }
        System.out.println(result.runCount() - failures.size() + " of " + result.runCount() + " passed");
    }
}
