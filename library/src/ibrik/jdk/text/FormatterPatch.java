package ibrik.jdk.text;

import ibrik.patch.Add;
import ibrik.patch.OnConstants;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Locales;
import ibrik.vm.LeftOutError;
import java.util.ArrayList;
import java.util.List;
import java.util.UnknownFormatConversionException;

/** Reads format strings without a regular expression, which would double the size of a program. */
@Patch("java.util.Formatter")
final class FormatterPatch {
    @Add private static final String FLAGS = "-#+ 0,(<";

    @Replace
    @OnConstants("ibrik.platform.Locales$Keeper.onConstants")
    private List<Object> parse(String format) {
        List<Object> parts = new ArrayList<>();
        for (int at = 0; at < format.length(); ) {
            int percent = format.indexOf('%', at);
            if (percent == at) {
                at = parseSpecifier(format, at + 1, parts);
            } else {
                int end = percent < 0 ? format.length() : percent;
                parts.add(new Text(this, format, at, end));
                at = end;
            }
        }
        return parts;
    }

    /** Reads {@code [index$][flags][width][.precision]conversion}, and returns where it ends. */
    @Add
    private int parseSpecifier(String format, int start, List<Object> parts) {
        if (start == format.length()) {
            throw new UnknownFormatConversionException("%");
        }
        int dollar = skipDigits(format, start);
        int flags = dollar > start && peek(format, dollar) == '$' ? dollar + 1 : start;
        int width = flags;
        while (FLAGS.indexOf(peek(format, width)) >= 0) {
            width++;
        }
        int precision = skipDigits(format, width);
        int end = peek(format, precision) == '.' ? skipDigits(format, precision + 1) : precision;
        char conversion = peek(format, end);
        if (end == precision + 1 || !(conversion == '%' || isLetter(conversion))) {
            throw new UnknownFormatConversionException(format.substring(start, start + 1));
        }
        char next = peek(format, end + 1);
        boolean isDate = (conversion | 0x20) == 't' && (next == '%' || isLetter(next));
        if (isDate && !Locales.formatsDates) {
            throw new LeftOutError("Formatting dates with %t", "--locales en-US");
        }

        Specifier specifier = new Specifier(this, 's');
        specifier.index(format, flags > start ? start : -1, flags);
        specifier.flags(format, flags, width);
        specifier.width(format, precision > width ? width : -1, precision);
        specifier.precision(format, end > precision ? precision : -1, end);
        parts.add(specifier);
        if (Locales.formatsDates && isDate) {
            specifier.makeDate(conversion == 'T', next);
            return end + 2;
        }
        specifier.conversion(conversion);
        switch (conversion | 0x20) {
            case 'b', 'h', 's' -> specifier.checkGeneral();
            case 'c' -> specifier.checkCharacter();
            case 'd', 'o', 'x' -> specifier.checkInteger();
            case 'a', 'e', 'f', 'g' -> specifier.checkFloat();
            default -> specifier.checkText();
        }
        return end + 1;
    }

    @Add
    private static char peek(String format, int at) {
        return at < format.length() ? format.charAt(at) : 0;
    }

    @Add
    private static boolean isLetter(char c) {
        return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    }

    @Add
    private static int skipDigits(String format, int at) {
        while (peek(format, at) >= '0' && peek(format, at) <= '9') {
            at++;
        }
        return at;
    }

    @Patch("java.util.Formatter$FixedString")
    static final class Text {
        @Shadow
        Text(FormatterPatch outer, String format, int start, int end) {}
    }

    /** A part whose start is negative is absent. */
    @Patch("java.util.Formatter$FormatSpecifier")
    static final class Specifier {
        @Shadow
        Specifier(FormatterPatch outer, char conversion) {}

        @Shadow native void index(String format, int start, int end);
        @Shadow native void flags(String format, int start, int end);
        @Shadow native void width(String format, int start, int end);
        @Shadow native void precision(String format, int start, int end);
        @Shadow native void conversion(char conversion);
        @Shadow native void checkGeneral();
        @Shadow native void checkCharacter();
        @Shadow native void checkInteger();
        @Shadow native void checkFloat();
        @Shadow native void checkText();
        @Shadow native void checkDateTime();

        @Shadow private boolean dt;
        @Shadow private Flags f;

        /** Unless this is live, nothing that prints a date is. */
        @Add
        void makeDate(boolean isUpperCase, char conversion) {
            dt = true;
            if (isUpperCase) {
                f.add(Flags.UPPERCASE);
            }
            conversion(conversion);
            checkDateTime();
        }
    }

    @Patch("java.util.Formatter$Flags")
    static final class Flags {
        @Shadow static Flags UPPERCASE;

        @Shadow native Flags add(Flags more);
    }
}
