package ibrik.test;

import java.io.IOException;

/**
 * Runs the tests from the place that the host names on standard input. So the same firmware
 * carries on behind a test that took the board down.
 */
public final class Runner {
    /** The first case that is not finished, and how many of its invocations are. */
    static int firstCase;
    static int finishedInvocations;

    /** What is running, for {@link Info}. */
    static Group group;
    static Case test;
    static String name;
    static int invocation;

    private Runner() {}

    /** Each of {@code classes} makes a {@link Group}, so that only one at a time takes memory. */
    public static void run(Call[] classes) throws Throwable {
        Report.open();
        firstCase = readNumber();
        finishedInvocations = readNumber();
        for (Call each : classes) {
            ((Group) each.invoke(null, Call.NO_ARGUMENTS)).run(null);
        }
        Report.halt("done");
    }

    private static int readNumber() throws IOException {
        int number = 0;
        for (int digit = System.in.read(); digit >= '0'; digit = System.in.read()) {
            number = 10 * number + digit - '0';
        }
        return number;
    }
}
