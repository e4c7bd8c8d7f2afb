package ibrik.platform;

import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.ReadOnly;
import ibrik.vm.Build;
import ibrik.vm.LeftOutError;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The charsets beyond the standard six: those that the options or the application's strings name.
 */
public final class Charsets {
    private static Link<Charset> kept;
    /** Whether a look-up may be given any name but a standard one. */
    private static boolean mayAskForOthers;

    private Charsets() {}

    /** Every name and alias that the JDK knows. */
    private static final class Directory {
        /** From a name in lower case to the class. Only the builder reads it. */
        static final Map<String, String> CLASSES = ibrik.jdk.io.CharsetPatch.classesByName();
        /** Tells a charset that was left out from one that there is not. */
        @ReadOnly
        static final int[] HASHES = new int[CLASSES.size()];

        static {
            int count = 0;
            for (String name : CLASSES.keySet()) {
                HASHES[count++] = hash(name);
            }
        }
    }

    /** Ignores the case of ASCII letters. */
    private static int hash(String name) {
        int hash = 0;
        for (int index = 0; index < name.length(); index++) {
            hash = hash * 16_777_619 ^ (name.charAt(index) | 0x20);
        }
        return hash;
    }

    public static List<Charset> all() {
        List<Charset> all = new ArrayList<>();
        for (Link<Charset> link = kept; link != null; link = link.next) {
            all.add(link.value);
        }
        return all;
    }

    /** Null if there is none of that name. */
    @OnUse("ibrik.platform.Charsets$Keeper.onLookUp")
    @OnConstants("ibrik.platform.Charsets$Keeper.onConstants")
    public static Charset find(String name) {
        if (Build.isInitializingPlatform()) {
            return Keeper.make(name);
        }
        if (!mayAskForOthers) {
            return null;
        }
        for (Link<Charset> link = kept; link != null; link = link.next) {
            if (ibrik.jdk.io.CharsetPatch.isCalled(link.value, name)) {
                return link.value;
            }
        }
        int wanted = hash(name);
        for (int hash : Directory.HASHES) {
            if (hash == wanted) {
                throw new LeftOutError("The charset " + name, "--charsets " + name);
            }
        }
        return null;
    }

    static final class Keeper {
        private static final Map<String, Charset> MADE = new HashMap<>();
        private static final List<String> WAITING = new ArrayList<>();

        private Keeper() {}

        static Charset make(String name) {
            String className = Directory.CLASSES.get(name.toLowerCase(Locale.ROOT));
            if (className != null && !MADE.containsKey(className)) {
                MADE.put(className,
                        (Charset) Inputs.constructor(Inputs.findClass(className)).get());
            }
            return MADE.get(className);
        }

        /** Says whether there is such a charset. */
        static boolean keep(String name) {
            if (ibrik.jdk.io.CharsetPatch.standard(name) != null) {
                return true;
            }
            Charset charset = make(name);
            if (charset != null && Link.find(kept, charset.name()) == null) {
                kept = new Link<>(charset.name(), charset, kept);
            }
            return charset != null;
        }

        /** One value of {@code --charsets}. */
        static void keepMatching(String pattern) {
            boolean isUsed = false;
            for (String name : Directory.CLASSES.keySet()) {
                isUsed |= Options.matches(pattern.toLowerCase(Locale.ROOT), name) && keep(name);
            }
            if (!isUsed) {
                Inputs.refuse("--charsets " + pattern + " names no charset\n"
                        + "  help: write a name such as Shift_JIS, a pattern such as windows-*, or all");
            }
        }

        static void onLookUp(Class<?> user, Object[] arguments) {
            if (!(arguments[0] instanceof String name)) {
                mayAskForOthers = true;
            } else if (ibrik.jdk.io.CharsetPatch.standard(name) == null) {
                mayAskForOthers = true;
                keep(name);
            }
            keepWaiting();
        }

        static void onConstants(Class<?> user, Object[] constants) {
            for (int index = 0; ClassPath.holds(user) && index < constants.length; index++) {
                if (constants[index] instanceof String text) {
                    consider(text);
                }
            }
            keepWaiting();
        }

        /**
         * Only ASCII can be a name. One such as {@code 850} or {@code l1} is likely something else.
         */
        static void consider(String text) {
            boolean mayBeName = text.length() > 2 && text.length() < 50 && text.charAt(0) > '9';
            for (int index = 0; mayBeName && index < text.length(); index++) {
                mayBeName = text.charAt(index) > ' ' && text.charAt(index) <= 'z';
            }
            if (mayBeName) {
                WAITING.add(text);
            }
        }

        private static void keepWaiting() {
            while (mayAskForOthers && !WAITING.isEmpty()) {
                keep(WAITING.remove(WAITING.size() - 1));
            }
        }
    }
}
