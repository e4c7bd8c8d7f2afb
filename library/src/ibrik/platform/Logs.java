package ibrik.platform;

import java.nio.charset.StandardCharsets;
import java.util.TimeZone;

/**
 * Keeps logging small. Libraries ask for a logger and hardly ever write to it, so the image holds
 * the JDK's configuration and formatting only if the application shows that it uses them.
 */
public final class Logs {
    private static final String PROPERTIES = "java.util.logging.";
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** Whether the application may read a configuration, or set a property of logging. */
    public static boolean isConfigured;
    /**
     * Whether {@code java.util.logging} is in the image, and so serves {@code System.Logger} too.
     */
    static boolean hasManager;
    /** Whether the class path provides a {@code System.LoggerFinder}. */
    static boolean hasFinder;

    private Logs() {}

    /** The two lines that {@code SimpleFormatter} writes by default, and any stack trace. */
    public static String format(
            long millis, String source, String level, String message, Throwable thrown) {
        StringBuilder text =
                new StringBuilder(time(millis)).append(' ').append(source).append('\n');
        text.append(level).append(": ").append(message);
        if (thrown != null) {
            java.io.ByteArrayOutputStream trace = new java.io.ByteArrayOutputStream();
            thrown.printStackTrace(new java.io.PrintStream(trace));
            text.append('\n').append(trace.toString(StandardCharsets.UTF_8));
        }
        return text.append('\n').toString();
    }

    private static String time(long millis) {
        if (Locales.formatsDates) {
            return String.format("%tb %<td, %<tY %<tl:%<tM:%<tS %<Tp", millis);
        }
        boolean isUtc = !Zones.hasOthers() || Zones.isDefaultUtc();
        long local = isUtc ? millis : millis + TimeZone.getDefault().getOffset(millis);
        int seconds = (int) (Math.floorMod(local, MILLIS_PER_DAY) / 1000);
        long day = Math.floorDiv(local, MILLIS_PER_DAY);
        int year = 1970;
        int month = 0;
        for (; day < 0; day += daysBefore(year, 12)) {
            year--;
        }
        for (; day >= daysBefore(year, 12); year++) {
            day -= daysBefore(year, 12);
        }
        while (day >= daysBefore(year, month + 1)) {
            month++;
        }
        int hour = seconds / 3600;
        return MONTHS.substring(3 * month, 3 * month + 3) + " "
                + twoDigits((int) day - daysBefore(year, month) + 1)
                + ", " + year + " " + ((hour + 11) % 12 + 1) + ":" + twoDigits(seconds / 60 % 60)
                + ":"
                + twoDigits(seconds % 60) + (hour < 12 ? " AM" : " PM");
    }

    /** January is month 0. */
    private static int daysBefore(int year, int month) {
        boolean isLeap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        return (367 * month + 5) / 12 - (month < 2 ? 0 : isLeap ? 1 : 2);
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }

    /** The frame that called into logging, or null. */
    public static StackTraceElement caller() {
        boolean hasPassedLogger = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            boolean isLogger = name.equals("java.util.logging.Logger")
                    || name.equals(SystemLogger.class.getName());
            if (hasPassedLogger && !isLogger && !name.startsWith(PROPERTIES)
                    && !name.startsWith("sun.util.logging.")
                    && !name.equals("java.lang.System$Logger")
                    && !name.startsWith("java.lang.reflect.")) {
                return frame;
            }
            hasPassedLogger |= isLogger;
        }
        return null;
    }

    static final class Keeper {
        private Keeper() {}

        static void onManager(Class<?> user, Object[] arguments) {
            hasManager = true;
        }

        static void onSystemLogger(Class<?> user, Object[] arguments) {
            for (int entry = 0; entry < ClassPath.ENTRIES.length; entry++) {
                hasFinder |= Inputs.file(
                        entry, "META-INF/services/java.lang.System$LoggerFinder") != null;
            }
        }

        static void onConfiguration(Class<?> user, Object[] arguments) {
            if (ClassPath.holds(user)) {
                consider(PROPERTIES + "config.file");
            }
        }

        static void onConstants(Class<?> user, Object[] constants) {
            for (int index = 0; ClassPath.holds(user) && index < constants.length; index++) {
                if (constants[index] instanceof String text) {
                    consider(text);
                }
            }
        }

        /** The text may be the name of a property. */
        static void consider(String text) {
            if (text.startsWith(PROPERTIES + "config.") || text.startsWith(PROPERTIES + "manager")
                    || text.startsWith(PROPERTIES + "SimpleFormatter.")) {
                isConfigured = hasManager = Locales.formatsDates = true;
            }
        }
    }
}
