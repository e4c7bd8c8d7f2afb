package ibrik.jdk.io;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Charsets;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The six standard charsets, and those of {@link Charsets}. There are no providers. */
@Patch("java.nio.charset.Charset")
public abstract class CharsetPatch {
    @Shadow private String[] aliases;

    @Shadow
    private static native void checkName(String name);

    @Replace
    public static Charset defaultCharset() {
        return StandardCharsets.UTF_8;
    }

    @Replace
    private static Charset lookup(String name) {
        if (name == null) {
            throw new IllegalArgumentException("Null charset name");
        }
        Charset charset = standard(name);
        if (charset == null) {
            checkName(name);
            charset = Charsets.find(name);
        }
        return charset;
    }

    @Replace
    public static SortedMap<String, Charset> availableCharsets() {
        SortedMap<String, Charset> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (List<Charset> some : List.of(List.of(standard()), Charsets.all())) {
            for (Charset charset : some) {
                all.put(charset.name(), charset);
            }
        }
        return Collections.unmodifiableSortedMap(all);
    }

    @Add
    private static Charset[] standard() {
        return new Charset[] {
            StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII,
            StandardCharsets.UTF_16, StandardCharsets.UTF_16BE, StandardCharsets.UTF_16LE,
        };
    }

    @Add
    public static Charset standard(String name) {
        for (Charset charset : standard()) {
            if (isCalled(charset, name)) {
                return charset;
            }
        }
        return null;
    }

    @Add
    public static boolean isCalled(Charset charset, String wanted) {
        String[] aliases = ((CharsetPatch) (Object) charset).aliases;
        boolean found = isSameName(charset.name(), wanted);
        for (int index = 0; !found && index < aliases.length; index++) {
            found = isSameName(aliases[index], wanted);
        }
        return found;
    }

    /** Names are ASCII, so ignoring their case needs no Unicode tables. */
    @Add
    private static boolean isSameName(String known, String wanted) {
        boolean same = known.length() == wanted.length();
        for (int index = 0; same && index < known.length(); index++) {
            int lower = known.charAt(index) | 0x20;
            int difference = known.charAt(index) ^ wanted.charAt(index);
            same = difference == 0 || (difference == 0x20 && lower >= 'a' && lower <= 'z');
        }
        return same;
    }

    /** From each name and alias, in lower case, to the name of the class. */
    @Add
    public static Map<String, String> classesByName() {
        Map<String, String> classes = new HashMap<>();
        Base base = new Base();
        Directory extended = (Directory) (Object) new Extended();
        list(base.classMap(), base.aliasMap(), "sun.nio.cs.", classes);
        list(extended.classMap, extended.aliasMap, "sun.nio.cs.ext.", classes);
        return classes;
    }

    @Add
    private static void list(
            Map<String, String> classes, Map<String, String> aliases, String prefix,
            Map<String, String> all) {
        for (Map.Entry<String, String> named : classes.entrySet()) {
            all.put(named.getKey().toLowerCase(Locale.ROOT), prefix.concat(named.getValue()));
        }
        for (Map.Entry<String, String> alias : aliases.entrySet()) {
            all.put(alias.getKey().toLowerCase(Locale.ROOT),
                    all.get(alias.getValue().toLowerCase(Locale.ROOT)));
        }
    }

    @Patch("sun.nio.cs.StandardCharsets")
    static class Base {
        @Shadow Base() {}

        @Shadow native Map<String, String> classMap();
        @Shadow native Map<String, String> aliasMap();
    }

    @Patch("sun.nio.cs.ext.AbstractCharsetProvider")
    static class Directory {
        @Shadow Map<String, String> classMap;
        @Shadow Map<String, String> aliasMap;
    }

    @Patch("sun.nio.cs.ext.ExtendedCharsets")
    static class Extended {
        @Shadow Extended() {}
    }
}
