package ibrik.test;

/**
 * A stretch of the user's code that has one outcome. The host hears of it before it begins, and so
 * knows what to blame if the board never speaks again.
 */
final class Step {
    /** Given up when the heap runs out, to leave room for the report. */
    private static final int RESERVE_BYTES = (int) Math.min(64 << 10, Runtime.getRuntime().maxMemory() / 8);
    private static byte[] reserve = new byte[RESERVE_BYTES];

    private static Step current;

    private final long start = System.nanoTime();
    private Throwable failure;

    private Step() {}

    static Step begin(String kind, int id, int invocation, String name) {
        Report.send(kind, Integer.toString(id), Integer.toString(invocation), name);
        return current = new Step();
    }

    /** Fails the current step from another thread, since its own does not come back. */
    static void abandon(Throwable cause) {
        current.add(cause);
        current.report();
        Report.halt("restart");
    }

    /** Whether it stands for an assumption that does not hold. */
    static boolean isAbort(Throwable thrown) {
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals("org.opentest4j.TestAbortedException")
                    || type.getName().equals("org.junit.internal.AssumptionViolatedException")) {
                return true;
            }
        }
        return false;
    }

    /** The first failure is the outcome, unless it was only an assumption. */
    void add(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            reserve = null;
        }
        if (failure == null || isAbort(failure) && !isAbort(thrown)) {
            failure = thrown;
        } else if (thrown != failure) {
            failure.addSuppressed(thrown);
        }
    }

    /** Runs each of them, whatever the others throw. */
    void runAll(Fixture[] fixtures, Object[] instances) {
        for (Fixture fixture : fixtures) {
            try {
                fixture.run(instances);
            } catch (Throwable thrown) {
                add(thrown);
            }
        }
    }

    /** Says whether the step has passed. */
    boolean end() {
        Thread.interrupted();
        report();
        if (reserve == null) {
            System.gc();
            Runtime heap = Runtime.getRuntime();
            if (heap.totalMemory() - heap.freeMemory() > heap.maxMemory() / 2) {
                Report.halt("restart");
            }
            reserve = new byte[RESERVE_BYTES];
        }
        return failure == null;
    }

    private void report() {
        String nanos = Long.toString(System.nanoTime() - start);
        if (failure == null) {
            Report.send("passed", nanos);
        } else {
            String outcome = isAbort(failure) ? "aborted" : failure instanceof AssertionError ? "failed" : "error";
            Report.sendFailure(outcome, nanos, failure);
        }
    }
}
