import java.net.IDN;
import java.nio.charset.*;
import java.text.*;
import java.time.*;
import java.time.chrono.*;
import java.time.format.*;
import java.time.temporal.*;
import java.util.*;

/** Locales, time zones, charsets and Unicode data. All but those in `flags` are named by constants. */
public class Main {
    interface Action { Object run() throws Throwable; }

    static void attempt(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable t) {
            System.out.println(label + ": " + t);
        }
    }

    static final List<Locale> LOCALES = List.of(Locale.US, Locale.ROOT, Locale.GERMANY, Locale.TAIWAN);
    static final Instant MOMENT = Instant.parse("2021-07-04T21:05:09.120Z");

    public static void main(String[] args) {
        attempt("defaults", () -> Locale.getDefault() + " " + ZoneId.systemDefault() + " " + TimeZone.getDefault().getID() + " " + Date.from(MOMENT) + String.format(" %,.2f", 1e6));
        List<Locale> locales = new ArrayList<>(LOCALES);
        locales.addAll(List.of(new Locale("ja", "JP", "JP"), Locale.forLanguageTag("ar-EG"), new Locale("hr", "HR"), Locale.forLanguageTag("EN-in".toLowerCase())));
        for (Locale locale : locales) {
            numbers(locale);
            dates(locale);
        }
        zones();
        text();
        charsets();
    }

    static void numbers(Locale locale) {
        attempt(locale + " numbers", () -> NumberFormat.getInstance(locale).format(-12345678.9) + " " + NumberFormat.getCurrencyInstance(locale).format(-1234.567) + " "
            + NumberFormat.getPercentInstance(locale).format(0.256) + " " + NumberFormat.getIntegerInstance(locale).parse("12.345,6") + String.format(locale, " %,d %.3e", 1234567, 0.5)
            + " " + NumberFormat.getCompactNumberInstance(locale, NumberFormat.Style.LONG).format(2_500_000) + " " + NumberFormat.getCurrencyInstance(locale).getCurrency());
        attempt(locale + " names", () -> Currency.getInstance("CHF").getDisplayName(locale) + " " + Currency.getInstance("USD").getSymbol(locale) + " " + Locale.TAIWAN.getDisplayName(locale));
    }

    static void dates(Locale locale) {
        ZonedDateTime time = MOMENT.atZone(ZoneId.of("America/New_York"));
        for (FormatStyle style : List.of(FormatStyle.FULL, FormatStyle.SHORT)) {
            attempt(locale + " " + style, () -> time.format(DateTimeFormatter.ofLocalizedDateTime(style).localizedBy(locale)) + " | "
                + DateFormat.getDateTimeInstance(style.ordinal(), style.ordinal(), locale).format(Date.from(MOMENT)));
        }
        attempt(locale + " pattern", () -> time.format(DateTimeFormatter.ofPattern("G QQQQ LLL EEE B w e z v O", locale)) + " " + WeekFields.of(locale) + " " + Calendar.getInstance(locale).getCalendarType());
        attempt(locale + " %t", () -> String.format(locale, "%tc %<TB %<tp %tF %<tT", time, MOMENT.toEpochMilli()));
        attempt(locale + " message", () -> new MessageFormat("{0,date,long} {1,number,currency} {1}", locale).format(new Object[] {Date.from(MOMENT), 1234.5}));
    }

    static void zones() {
        ZoneId berlin = ZoneId.of("Europe/Berlin");
        attempt("gap", () -> LocalDateTime.of(2021, 3, 28, 2, 30).atZone(berlin) + " " + berlin.getRules().nextTransition(MOMENT) + " " + berlin.getRules().getOffset(Instant.parse("1945-06-01T00:00:00Z")));
        attempt("parsed", () -> ZonedDateTime.parse("2040-01-01T00:00+05:45[Asia/Kathmandu]").toInstant());
        attempt("by name", () -> new SimpleDateFormat("yyyy-MM-dd HH:mm z", Locale.US).parse("2001-07-04 12:08 PDT").toInstant() + " " + ZonedDateTime.parse("2001-01-04 12:08 CET", DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm z", Locale.US)));
        attempt("older", () -> TimeZone.getTimeZone("PST").toZoneId() + " " + TimeZone.getTimeZone("Nowhere").getID() + " " + TimeZone.getTimeZone("GMT+3").getRawOffset() + " " + TimeZone.getTimeZone(berlin).getDisplayName(true, TimeZone.LONG, Locale.US));
        attempt("unknown", () -> ZoneId.of("Europe/Atlantis"));
        attempt("listed", () -> ZoneId.getAvailableZoneIds().contains("Pacific/Fiji") + " " + (TimeZone.getAvailableIDs().length - ZoneId.getAvailableZoneIds().size()));
        attempt("calendars", () -> HijrahDate.from(LocalDate.of(2021, 7, 4)) + " " + JapaneseDate.of(2019, 5, 1) + " " + new GregorianCalendar(1500, 1, 29).getTimeInMillis());
    }

    static void text() {
        List<String> words = new ArrayList<>(List.of("Zebra", "Äpfel", "apfel", "öl", "Ofen", "zoo"));
        attempt("collated", () -> { words.sort(Collator.getInstance(Locale.GERMANY)); return words; });
        attempt("Swedish", () -> { words.sort(Collator.getInstance(new Locale("sv"))); return words; });
        attempt("breaks", () -> {
            BreakIterator breaks = BreakIterator.getSentenceInstance(Locale.US);
            breaks.setText("It costs 3.50 now. Really? Yes.");
            return breaks.next() + " " + breaks.next() + " " + breaks.next();
        });
        attempt("Unicode", () -> Character.getName(0x1f600) + " " + Character.codePointOf("SNOWMAN") + " " + Normalizer.normalize("e\u0301", Normalizer.Form.NFC).length()
            + " " + new Bidi("abc \u05d0\u05d1", Bidi.DIRECTION_DEFAULT_LEFT_TO_RIGHT).getRunCount() + " " + "ΟΔΟΣ ΟΔΟΣ".toLowerCase(Locale.ROOT));
        attempt("marks", () -> "TITLE İ".toLowerCase(new Locale("tr")) + " " + "☃".matches("\\N{SNOWMAN}") + " " + java.util.regex.Pattern.compile("a\u030a", java.util.regex.Pattern.CANON_EQ).matcher("å").matches());
        attempt("IDN", () -> IDN.toASCII("bücher.example") + " " + IDN.toUnicode("xn--bcher-kva.example"));
    }

    static void charsets() {
        for (String name : List.of("windows-1252", "sjis", "UTF-32LE", "latin1", "no-such", "KOI" + (MOMENT.getNano() > 0 ? 8 : 0) + "-R")) {
            attempt(name, () -> Charset.forName(name) + " " + Arrays.toString("€яあ".getBytes(name)) + " " + new String(new byte[] {(byte) 0x82, (byte) 0xa0, 0, 0}, name).codePointAt(0));
        }
    }
}
