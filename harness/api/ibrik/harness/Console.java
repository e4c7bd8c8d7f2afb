package ibrik.harness;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.vm.agent.Message;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The program's standard streams. Output and error are one list of lines, as on a terminal, which goes on
 * across resets. The {@code await} methods read it in order: each starts behind the line that the last found.
 */
public final class Console {
    private final Harness harness;
    private final List<Line> lines = new ArrayList<>();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final ByteArrayOutputStream error = new ByteArrayOutputStream();
    private int next;

    record Line(long time, String text) {}

    Console(Harness harness) {
        this.harness = harness;
    }

    /** {@return every whole line so far, without its line ending} */
    public List<String> lines() {
        return lines.stream().map(Line::text).toList();
    }

    /**
     * Lets board time pass until the program prints a line, unless it has.
     *
     * @param line the whole line
     * @param within the most board time that may pass
     * @throws AssertionError if none comes
     */
    public void awaitLine(String line, Duration within) {
        await("the console line \"" + line + "\"", within, line::equals);
    }

    /**
     * Lets board time pass until the program prints a line that matches, unless it has.
     *
     * @param pattern what some part of the line must match
     * @param within the most board time that may pass
     * @return the match, with its groups
     * @throws AssertionError if none comes
     */
    public MatchResult awaitLine(Pattern pattern, Duration within) {
        Matcher matcher = pattern.matcher("");
        await("a console line with /" + pattern + "/", within, line -> matcher.reset(line).find());
        return matcher.toMatchResult();
    }

    /**
     * Gives the program standard input. It is lost unless the program runs.
     *
     * @param text with a {@code \n} for each Enter
     */
    public void type(String text) {
        harness.note("console input " + text.replace("\n", "\\n"));
        harness.send(Message.RECEIVE, Message.STANDARD_INPUT, 0, Boot.bytes(text));
        harness.settle();
    }

    /** Ends standard input, until the program is next started. */
    public void endInput() {
        harness.note("console input ends");
        harness.send(Message.RECEIVE, Message.STANDARD_INPUT, Channel.failure(Reason.CLOSED), Message.NO_BYTES);
        harness.settle();
    }

    private void await(String what, Duration within, Predicate<String> isWanted) {
        harness.await(what, within, () -> {
            while (next < lines.size()) {
                if (isWanted.test(lines.get(next++).text())) {
                    return true;
                }
            }
            return false;
        });
    }

    void append(int channel, byte[] bytes) {
        ByteArrayOutputStream line = channel == Message.STANDARD_OUTPUT ? output : error;
        for (byte it : bytes) {
            if (it == '\n') {
                lines.add(peek(line));
                line.reset();
            } else {
                line.write(it);
            }
        }
    }

    void endLines() {
        lines.addAll(unfinished());
        output.reset();
        error.reset();
    }

    List<Line> withUnfinished() {
        List<Line> all = new ArrayList<>(lines);
        all.addAll(unfinished());
        return all;
    }

    private List<Line> unfinished() {
        return List.of(output, error).stream().filter(line -> line.size() > 0).map(this::peek).toList();
    }

    private Line peek(ByteArrayOutputStream line) {
        String text = line.toString(StandardCharsets.UTF_8);
        return new Line(harness.time(), text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
    }
}
