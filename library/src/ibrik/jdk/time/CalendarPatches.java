package ibrik.jdk.time;

import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.io.IOException;
import java.time.chrono.Chronology;
import java.util.Properties;
import sun.util.calendar.CalendarSystem;

/** The calendars other than ISO's, with no reflection and no configuration files. */
final class CalendarPatches {
    private CalendarPatches() {}

    @Patch("sun.util.calendar.CalendarSystem")
    abstract static class Systems {
        @Replace
        public static CalendarSystem forName(String name) {
            return switch (name) {
                case "gregorian" -> CalendarSystem.getGregorianCalendar();
                case "julian" -> Further.JULIAN;
                case "japanese" -> Further.JAPANESE;
                default -> null;
            };
        }
    }

    static final class Further {
        static final CalendarSystem JULIAN = (CalendarSystem) (Object) new Julian();
        static final CalendarSystem JAPANESE =
                (CalendarSystem) (Object) Local.getLocalGregorianCalendar("japanese");

        private Further() {}
    }

    @Patch("sun.util.calendar.JulianCalendar")
    static class Julian {
        @Shadow
        Julian() {}
    }

    @Patch("sun.util.calendar.LocalGregorianCalendar")
    static class Local {
        @Shadow static native Local getLocalGregorianCalendar(String name);
    }

    @Patch("java.time.chrono.AbstractChronology")
    abstract static class Chronologies {
        @Shadow static native Chronology registerChrono(Chronology chronology, String name);
    }

    @Patch("java.time.chrono.HijrahChronology")
    static final class Hijrah {
        @Shadow static Hijrah INSTANCE;

        @Shadow
        private Hijrah(String name, String type) {}

        @Replace
        @Name("<clinit>")
        static void initialize() {
            INSTANCE = new Hijrah("Hijrah-umalqura", "islamic-umalqura");
            Chronologies.registerChrono((Chronology) (Object) INSTANCE, "Hijrah");
            Chronologies.registerChrono((Chronology) (Object) INSTANCE, "islamic");
        }

        @Replace
        private static Properties readConfigProperties(
                String name, String type) throws IOException {
            Properties months = new Properties();
            months.load(Hijrah.class.getResourceAsStream(
                    "hijrah-config-Hijrah-umalqura_islamic-umalqura.properties"));
            return months;
        }
    }
}
