package ibrik.test;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Records for the host, between the tests' own output. {@code src/events.rs} has the format. */
final class Report {
    private static final char BOUNDARY = '\u001e';
    private static final char SEPARATOR = '\u001f';

    private static PrintStream console;

    private Report() {}

    /** Keeps the console for records, whatever a test does to {@code System.out}. */
    static void open() {
        console = System.out;
        System.setOut(new PrintStream(console) {
            @Override
            public void close() {}
        });
    }

    static void send(String... fields) {
        StringBuilder record = new StringBuilder().append(BOUNDARY).append("ibrik-test");
        for (String field : fields) {
            record.append(SEPARATOR).append(field.replace(BOUNDARY, '?').replace(SEPARATOR, '?'));
        }
        byte[] bytes = record.append(BOUNDARY).toString().getBytes(StandardCharsets.UTF_8);
        console.write(bytes, 0, bytes.length);
    }

    static void sendFailure(String outcome, String nanos, Throwable failure) {
        String type = failure.getClass().getName();
        try {
            ByteArrayOutputStream trace = new ByteArrayOutputStream();
            failure.printStackTrace(new PrintStream(trace));
            String message = failure.getMessage();
            send(outcome, nanos, type, message == null ? "" : message, trace.toString(StandardCharsets.UTF_8));
        } catch (Throwable unprintable) {
            send(outcome, nanos, type, "", type);
        }
    }

    /** Waits for no thread that a test has left behind. */
    static void halt(String reason) {
        send(reason);
        Runtime.getRuntime().halt(0);
    }
}
