package ibrik.harness;

import ibrik.vm.agent.TraceText;
import java.util.ArrayDeque;
import java.util.List;

/** What a failure shows: the end of the console, and the last events. */
final class Report {
    private static final int SHOWN = 25;
    private static final int LONGEST_LINE = 160;

    private final ArrayDeque<Event> events = new ArrayDeque<>();
    private long count;

    private record Event(long time, String text) {}

    /** A failure whose message has the report. */
    static final class Failure extends AssertionError {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    /** Carries the report on any other failure, whose type and message tools rely on. */
    static final class Attachment extends Exception {
        private static final long serialVersionUID = 1;

        Attachment(String report) {
            super(report, null, false, false);
        }

        @Override
        public String toString() {
            return "the harness's report, " + getMessage();
        }
    }

    void add(long time, String text) {
        if (count++ >= SHOWN) {
            events.remove();
        }
        events.add(new Event(time, text));
    }

    String describe(Console console) {
        List<Console.Line> lines = console.withUnfinished();
        StringBuilder text = new StringBuilder(heading("console", lines.size()));
        for (Console.Line line : lines.subList(Math.max(0, lines.size() - SHOWN), lines.size())) {
            text.append(row(line.time(), line.text()));
        }
        text.append(heading("events", count));
        events.forEach(event -> text.append(row(event.time(), event.text())));
        return text.toString();
    }

    private static String heading(String name, long count) {
        return "\n  " + name + (count == 0 ? ": nothing" : count > SHOWN ? ", the last " + SHOWN + " of " + count + ":" : ":");
    }

    private static String row(long time, String text) {
        String shown = text.length() > LONGEST_LINE ? text.substring(0, LONGEST_LINE) + "..." : text;
        return String.format("\n  %16s  %s", TraceText.seconds(time), shown);
    }
}
