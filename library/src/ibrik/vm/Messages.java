package ibrik.vm;

import ibrik.patch.Cold;
import java.util.Formattable;

/** As much of {@code String.format} as the streams need for their messages. */
public final class Messages {
    private Messages() {}

    /** Each conversion is a plain {@code %s}, or a {@code %d} of a whole number. */
    @Cold
    public static String format(String pattern, Object... arguments) {
        StringBuilder text = new StringBuilder();
        int from = 0;
        for (Object argument : arguments) {
            int at = pattern.indexOf('%', from);
            if (at < 0) {
                break;
            }
            text.append(pattern, from, at);
            text.append(argument instanceof Formattable ? String.format("%s", argument) : argument);
            from = at + 2;
        }
        return text.append(pattern, from, pattern.length()).toString();
    }
}
