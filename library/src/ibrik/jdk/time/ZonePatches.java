package ibrik.jdk.time;

import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Zones;
import ibrik.vm.Build;
import java.io.DataInput;
import java.io.DataInputStream;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesException;
import java.time.zone.ZoneRulesProvider;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Both of the JDK's models of a time zone, over {@link Zones}. */
final class ZonePatches {
    private ZonePatches() {}

    @Patch("java.time.ZoneId")
    static final class Id {
        @Replace
        public static ZoneId systemDefault() {
            TimeZone chosen = Zone.defaultTimeZone;
            if (chosen != null) {
                return chosen.toZoneId();
            }
            return Zones.isDefaultUtc() || !Zones.hasOthers()
                    ? ZoneId.ofOffset("UTC", ZoneOffset.UTC)
                    : TimeZone.getDefault().toZoneId();
        }
    }

    @Patch("java.util.TimeZone")
    abstract static class Zone {
        @Shadow static TimeZone defaultTimeZone;

        @Replace
        private static synchronized TimeZone setDefaultZone() {
            String name = System.getProperty("user.timezone", "");
            TimeZone zone = TimeZone.getTimeZone(name.isEmpty() ? "UTC" : name);
            return Build.isInitializingPlatform() ? zone : (defaultTimeZone = zone);
        }
    }

    @Patch("java.time.zone.ZoneRulesProvider")
    abstract static class Provider {
        @Shadow private static CopyOnWriteArrayList<ZoneRulesProvider> PROVIDERS;
        /** Here, only those that the program has registered. */
        @Shadow private static ConcurrentMap<String, ZoneRulesProvider> ZONES;
        @Shadow private static Set<String> ZONE_IDS;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            PROVIDERS = new CopyOnWriteArrayList<>();
            ZONES = new ConcurrentHashMap<>();
        }

        @Replace
        public static synchronized Set<String> getAvailableZoneIds() {
            if (ZONE_IDS == null) {
                Set<String> names = Zones.names();
                names.addAll(ZONES.keySet());
                ZONE_IDS = Collections.unmodifiableSet(names);
            }
            return ZONE_IDS;
        }

        @Replace
        private static ZoneRulesProvider getProvider(String name) {
            ZoneRulesProvider provider = BuiltIn.has(name) ? BuiltIn.INSTANCE : ZONES.get(name);
            if (provider == null) {
                throw new ZoneRulesException("Unknown time-zone ID: " + name);
            }
            return provider;
        }

        @Shadow
        protected abstract Set<String> provideZoneIds();

        @Replace
        private static synchronized void registerProvider0(ZoneRulesProvider provider) {
            ZONE_IDS = null;
            for (String name : ((Provider) (Object) provider).provideZoneIds()) {
                if (BuiltIn.has(name) || ZONES.putIfAbsent(name, provider) != null) {
                    throw new ZoneRulesException(
                            "The time zone " + name + " is registered already");
                }
            }
        }
    }

    static final class BuiltIn extends ZoneRulesProvider {
        static final BuiltIn INSTANCE = new BuiltIn();
        private static final ConcurrentMap<String, ZoneRules> DECODED = new ConcurrentHashMap<>();

        static boolean has(String name) {
            return DECODED.containsKey(name) || Zones.exists(name);
        }

        @Override
        protected Set<String> provideZoneIds() {
            return Zones.names();
        }

        @Override
        protected ZoneRules provideRules(String name, boolean forCaching) {
            ZoneRules rules = DECODED.get(name);
            if (rules == null) {
                DECODED.put(name, rules = (ZoneRules) Decoder.read(Zones.rules(name)));
            }
            return rules;
        }

        @Override
        protected NavigableMap<String, ZoneRules> provideVersions(String name) {
            NavigableMap<String, ZoneRules> versions = new TreeMap<>();
            versions.put(Zones.version(), provideRules(name, false));
            return versions;
        }
    }

    @Patch("java.time.zone.Ser")
    static final class Decoder {
        @Shadow static native java.io.Serializable read(DataInput in);
    }

    @Patch("sun.util.calendar.ZoneInfo")
    static final class Info {}

    @Patch("sun.util.calendar.ZoneInfoFile")
    static final class InfoFile {
        @Shadow private static Map<String, Info> zones;
        @Shadow private static Map<String, String> aliases;

        @Shadow static native void load(DataInputStream in);
        @Shadow public static native Info getZoneInfo(DataInput in, String name);

        @Original("<clinit>")
        private static native void setUp();

        /** It reads the clock, to tell whether a zone's standard offset is still to change. */
        @Replace
        @Name("<clinit>")
        static void initialize() {
            Build.assumeFarFuture(true);
            setUp();
            Build.assumeFarFuture(false);
        }

        @Replace
        private static Info getZoneInfo0(String name) {
            Info zone = zones.get(name);
            if (zone == null) {
                String own = aliases.getOrDefault(name, name);
                DataInput rules = Zones.rules(own);
                if (rules != null) {
                    zones.put(name, zone = getZoneInfo(rules, own));
                }
            }
            return zone;
        }
    }

    @Patch("sun.util.calendar.ZoneInfoFile$1")
    static final class InfoLoader {
        @Replace
        public Void run() {
            InfoFile.load(Zones.open());
            return null;
        }
    }
}
