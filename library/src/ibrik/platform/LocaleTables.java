package ibrik.platform;

import ibrik.jdk.text.ProviderPatches;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.vm.Build;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import sun.util.resources.OpenListResourceBundle;
import sun.util.resources.TimeZoneNamesBundle;

/**
 * The JDK's locale data. Its bundles are classes whose code builds a table; here that code has run
 * at build time, and the image holds only the tables, of the kinds that live code asks for.
 */
public final class LocaleTables {
    private static final String[] PACKAGES = {
        "sun.text.resources.", "sun.text.resources.cldr.", "sun.util.resources.",
                "sun.util.resources.cldr.",
    };

    /** By family and locale. Null where the JDK has no such bundle. */
    private static Link<Object[][]> tables;
    private static final ConcurrentMap<String, ResourceBundle> BUNDLES = new ConcurrentHashMap<>();

    private LocaleTables() {}

    /**
     * With its parents. The family is a name such as {@code sun.text.resources.cldr.FormatData}.
     */
    public static ResourceBundle bundle(String family, Locale locale) {
        ResourceBundle bundle = null;
        List<Locale> candidates = ProviderPatches.candidates(family, locale);
        for (int index = candidates.size() - 1; index >= 0; index--) {
            bundle = child(family, candidates.get(index), bundle, locale);
        }
        if (bundle == null) {
            throw new MissingResourceException(
                    "There is no " + family + " for " + locale, family, "");
        }
        return bundle;
    }

    private static ResourceBundle child(
            String family, Locale locale, ResourceBundle parent, Locale wanted) {
        String name = family + "_" + locale;
        // A locale's parent may differ from one of its children to another.
        String key = parent == null ? name : name + " " + parent.getLocale();
        // What the builder reads for itself must not stay in the image.
        Map<String, ResourceBundle> cache = Build.isInitializingPlatform()
                ? Keeper.BUNDLES : BUNDLES;
        ResourceBundle known = cache.get(key);
        if (known != null) {
            return known;
        }
        Object[][] table;
        if (Build.isInitializingPlatform()) {
            table = Keeper.read(family, locale);
        } else {
            Link<Object[][]> found = Link.find(tables, name);
            if (found == null) {
                throw Locales.leftOut(wanted);
            }
            table = found.value;
        }
        if (table == null) {
            return parent;
        }
        known = family.endsWith("TimeZoneNames")
                ? new ZoneNames(table, locale, parent)
                : new Plain(table, locale, parent);
        cache.put(key, known);
        return known;
    }

    private static final class Plain extends OpenListResourceBundle {
        private final Object[][] table;
        private final Locale locale;

        Plain(Object[][] table, Locale locale, ResourceBundle parent) {
            this.table = table;
            this.locale = locale;
            setParent(parent);
        }

        @Override
        protected Object[][] getContents() {
            return table;
        }

        @Override
        public Locale getLocale() {
            return locale;
        }

        /** The table is read-only, and whoever asks may write to what it gets. */
        @Override
        protected Object handleGetObject(String key) {
            Object value = super.handleGetObject(key);
            return value instanceof String[] texts ? texts.clone() : value;
        }
    }

    private static final class ZoneNames extends TimeZoneNamesBundle {
        private final Object[][] table;
        private final Locale locale;

        ZoneNames(Object[][] table, Locale locale, ResourceBundle parent) {
            this.table = table;
            this.locale = locale;
            setParent(parent);
        }

        @Override
        protected Object[][] getContents() {
            return table;
        }

        @Override
        public Locale getLocale() {
            return locale;
        }
    }

    /** A live call keeps the kind of data that its constant names, such as {@code FormatData}. */
    @OnUse("ibrik.platform.LocaleTables$Keeper.onNeed")
    @OnConstants("ibrik.platform.Locales$Keeper.onConstants")
    public static void need(String kind) {}

    static final class Keeper {
        static final Map<String, ResourceBundle> BUNDLES = new HashMap<>();
        private static final Map<String, Object[][]> READ = new HashMap<>();
        private static final Set<String> KEPT = new HashSet<>();

        private Keeper() {}

        static void onNeed(Class<?> user, Object[] arguments) {
            for (String prefix : PACKAGES) {
                String family = prefix + arguments[0];
                if (Inputs.findClass(family) != null && KEPT.add(family)) {
                    Locales.Keeper.listen(locale -> keep(family, locale));
                }
            }
        }

        private static void keep(String family, Locale locale) {
            for (Locale candidate : ProviderPatches.candidates(family, locale)) {
                String name = family + "_" + candidate;
                if (KEPT.add(name)) {
                    tables = Inputs.freeze(new Link<>(name, read(family, candidate), tables));
                    keep(family, candidate);
                    // Names of zones that CLDR lacks come from the older data, which has no
                    // scripts.
                    if (candidate.getLanguage().equals("zh")) {
                        keep(family, candidate.getScript().equals("Hant")
                                ? Locale.TAIWAN : Locale.CHINA);
                    }
                }
            }
        }

        /** Null if there is no such bundle. */
        static Object[][] read(String family, Locale locale) {
            String name = family + "_" + locale;
            if (!READ.containsKey(name)) {
                Object[][] table = contents(family, locale);
                if (table != null && family.equals("sun.text.resources.FormatData")) {
                    table = with(
                            contents("sun.text.resources.JavaTimeSupplementary", locale), table);
                }
                READ.put(name, table);
            }
            return READ.get(name);
        }

        private static Object[][] contents(String family, Locale locale) {
            String name = ProviderPatches.className(family, locale);
            Class<?> type = Inputs.findClass(name);
            if (type == null) {
                type = Inputs.findClass(
                        sun.util.resources.Bundles.toOtherBundleName(family, name, locale));
            }
            return type == null
                    ? null
                    : ProviderPatches.contents((ResourceBundle) Inputs.constructor(type).get());
        }

        /** Of two rows with one key, the later counts. */
        private static Object[][] with(Object[][] first, Object[][] second) {
            if (first == null) {
                return second;
            }
            Object[][] both = Arrays.copyOf(first, first.length + second.length);
            System.arraycopy(second, 0, both, first.length, second.length);
            return both;
        }
    }
}
