package ibrik.platform;

import ibrik.patch.OnConstants;
import ibrik.vm.Build;
import ibrik.vm.LeftOutError;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;

/**
 * The JDK's time zones. The image knows every name, and holds the rules of those that it may need.
 */
public final class Zones {
    /** Whether the default can be anything but UTC. If not, asking for it costs next to nothing. */
    private static boolean hasOthers;

    private Zones() {}

    /** {@code lib/tzdb.dat}, in which zones that have the same rules share them. */
    private static final class Database {
        static final String VERSION;
        /** For each zone a line feed, its name, a space and the index of its rules. */
        static final String INDEX;
        static final byte[][] ALL_RULES;
        /** As {@link #ALL_RULES}, with null for those that were left out. */
        static final Object[] KEPT_RULES;

        static {
            try (DataInputStream in = open()) {
                // The format, the group and the number of versions, which is one.
                in.readByte();
                in.readUTF();
                in.readShort();
                VERSION = in.readUTF();
                String[] names = new String[in.readShort()];
                for (int index = 0; index < names.length; index++) {
                    names[index] = in.readUTF();
                }
                ALL_RULES = new byte[in.readShort()][];
                for (int index = 0; index < ALL_RULES.length; index++) {
                    ALL_RULES[index] = Inputs.freeze(in.readNBytes(in.readShort()));
                }
                StringBuilder index = new StringBuilder();
                for (int count = in.readShort(); count > 0; count--) {
                    index.append('\n').append(names[in.readShort()]).append(' ').append(
                            in.readShort());
                }
                INDEX = index.append('\n').toString();
                KEPT_RULES = new Object[ALL_RULES.length];
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
    }

    /** Only the builder can. */
    public static DataInputStream open() {
        byte[] file = Inputs.jdkFile("lib/tzdb.dat");
        if (file == null) {
            Inputs.refuse("the JDK has no lib/tzdb.dat\n  help: reinstall it, or choose another with --jdk");
        }
        return new DataInputStream(new ByteArrayInputStream(file));
    }

    public static String version() {
        return Database.VERSION;
    }

    public static Set<String> names() {
        Set<String> names = new HashSet<>();
        String index = Database.INDEX;
        for (int line = 1; line < index.length(); line = index.indexOf('\n', line) + 1) {
            names.add(index.substring(line, index.indexOf(' ', line)));
        }
        return names;
    }

    /** -1 if there is no such zone. */
    private static int indexOf(String name) {
        String index = Database.INDEX;
        int line = index.indexOf("\n" + name + " ");
        int start = line + name.length() + 2;
        return line < 0 || name.indexOf('\n') >= 0
                ? -1
                : Integer.parseInt(index, start, index.indexOf('\n', start), 10);
    }

    public static boolean exists(String name) {
        return indexOf(name) >= 0;
    }

    /** The serialized rules. Null if there is no such zone. */
    @OnConstants("ibrik.platform.Zones$Keeper.onConstants")
    public static DataInput rules(String name) {
        int index = indexOf(name);
        if (index < 0) {
            return null;
        }
        Object rules = Build.isInitializingPlatform()
                ? Database.ALL_RULES[index] : Database.KEPT_RULES[index];
        if (rules == null) {
            throw leftOut(name);
        }
        return new DataInputStream(new ByteArrayInputStream((byte[]) rules));
    }

    /** Whether the default is UTC. If not, {@code TimeZone} knows it. */
    @OnConstants("ibrik.platform.Zones$Keeper.onConstants")
    public static boolean isDefaultUtc() {
        String name = System.getProperty("user.timezone", "");
        if (name.isEmpty() || name.equals("UTC")) {
            return true;
        }
        if (!hasOthers) {
            throw leftOut(name);
        }
        return false;
    }

    /** Folds to false in most images, and so guards what only other zones need. */
    public static boolean hasOthers() {
        return hasOthers;
    }

    private static LeftOutError leftOut(String name) {
        return new LeftOutError("The time zone " + name, "--time-zones " + name);
    }

    static final class Keeper {
        private static final Set<String> NAMES = names();

        static {
            keep("UTC");
            keep("GMT");
        }

        private Keeper() {}

        private static void keep(String name) {
            int index = indexOf(name);
            Database.KEPT_RULES[index] = Database.ALL_RULES[index];
        }

        /** One value of {@code --time-zones}. */
        static void keepMatching(String pattern) {
            boolean isUsed =
                    consider(pattern) || pattern.startsWith("GMT+") || pattern.startsWith("GMT-");
            for (String name : NAMES) {
                if (Options.matches(pattern, name)) {
                    keep(name);
                    isUsed = true;
                }
            }
            if (!isUsed) {
                Inputs.refuse("--time-zones " + pattern + " names no time zone\n"
                        + "  help: write a name such as Europe/Berlin, a pattern such as Asia/*, or all");
            }
            hasOthers = true;
        }

        static void keepOfLaunch(String name) {
            consider(name);
            hasOthers |= !name.equals("UTC");
        }

        static void onAll(Class<?> user, Object[] arguments) {
            System.arraycopy(
                    Database.ALL_RULES, 0, Database.KEPT_RULES, 0, Database.ALL_RULES.length);
            hasOthers = true;
        }

        static void onConstants(Class<?> user, Object[] constants) {
            for (int index = 0; ClassPath.holds(user) && index < constants.length; index++) {
                if (constants[index] instanceof String text) {
                    consider(text);
                }
            }
        }

        /** Keeps the zone that the text names, alone or as {@code ZonedDateTime} writes it. */
        static boolean consider(String text) {
            String name = text.endsWith("]")
                    ? text.substring(text.lastIndexOf('[') + 1, text.length() - 1) : text;
            name = name.length() == 3 ? ZoneId.SHORT_IDS.getOrDefault(name, name) : name;
            if (NAMES.contains(name)) {
                keep(name);
                hasOthers |= !name.equals("UTC") && !name.equals("GMT");
            }
            return NAMES.contains(name) || ZoneId.SHORT_IDS.containsKey(text);
        }
    }
}
