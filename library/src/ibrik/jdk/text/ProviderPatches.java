package ibrik.jdk.text;

import ibrik.patch.Add;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.LocaleTables;
import java.util.ArrayList;
import java.util.List;
import java.util.ListResourceBundle;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.TreeSet;
import sun.util.locale.provider.LocaleProviderAdapter;
import sun.util.resources.OpenListResourceBundle;
import sun.util.resources.TimeZoneNamesBundle;

/** The JDK's own providers of CLDR and of its older data, over {@link LocaleTables}. */
public final class ProviderPatches {
    private ProviderPatches() {}

    /** The most specific first. */
    public static List<Locale> candidates(String family, Locale locale) {
        return Strategy.INSTANCE.getCandidateLocales(family, locale);
    }

    public static String className(String family, Locale locale) {
        return Strategy.INSTANCE.toBundleName(family, locale);
    }

    /** The bundle's own keys and values. */
    public static Object[][] contents(ResourceBundle bundle) {
        Object any = bundle;
        if (any instanceof OpenList list) {
            return list.getContents();
        }
        if (any instanceof ParallelList list) {
            return list.getContents();
        }
        List<Object[]> rows = new ArrayList<>();
        for (String key : new TreeSet<>(bundle.keySet())) {
            // Those of a break iterator are files, but for this one.
            if (any instanceof ListResourceBundle || !key.equals("BreakIteratorClasses")) {
                rows.add(new Object[] {key, bundle.getObject(key)});
            }
        }
        return rows.toArray(new Object[0][]);
    }

    @Patch("sun.util.resources.OpenListResourceBundle")
    abstract static class OpenList {
        @Shadow protected abstract Object[][] getContents();
    }

    @Patch("sun.util.resources.ParallelListResourceBundle")
    abstract static class ParallelList {
        @Shadow protected abstract Object[][] getContents();
    }

    @Patch("sun.util.resources.LocaleData$LocaleDataStrategy")
    static final class Strategy {
        @Shadow static Strategy INSTANCE;

        @Shadow public native List<Locale> getCandidateLocales(String family, Locale locale);
        @Shadow public native String toBundleName(String family, Locale locale);
    }

    @Patch("sun.util.resources.LocaleData")
    static final class Data {
        @Shadow private LocaleProviderAdapter.Type type;

        @Replace
        public static ResourceBundle getBundle(String family, Locale locale) {
            return LocaleTables.bundle(family, locale);
        }

        @Add
        private ResourceBundle ofText(String kind, Locale locale) {
            return getBundle(type.getTextResourcesPackage() + "." + kind, locale);
        }

        @Add
        private ResourceBundle ofUtil(String kind, Locale locale) {
            return getBundle(type.getUtilResourcesPackage() + "." + kind, locale);
        }

        @Replace
        public ResourceBundle getCalendarData(Locale locale) {
            LocaleTables.need("CalendarData");
            return ofUtil("CalendarData", locale);
        }

        @Replace
        public OpenListResourceBundle getCurrencyNames(Locale locale) {
            LocaleTables.need("CurrencyNames");
            return (OpenListResourceBundle) ofUtil("CurrencyNames", locale);
        }

        @Replace
        public OpenListResourceBundle getLocaleNames(Locale locale) {
            LocaleTables.need("LocaleNames");
            return (OpenListResourceBundle) ofUtil("LocaleNames", locale);
        }

        @Replace
        public TimeZoneNamesBundle getTimeZoneNames(Locale locale) {
            LocaleTables.need("TimeZoneNames");
            return (TimeZoneNamesBundle) ofUtil("TimeZoneNames", locale);
        }

        @Replace
        public ResourceBundle getBreakIteratorInfo(Locale locale) {
            LocaleTables.need("BreakIteratorInfo");
            return ofText("BreakIteratorInfo", locale);
        }

        @Replace
        public ResourceBundle getBreakIteratorResources(Locale locale) {
            LocaleTables.need("BreakIteratorResources");
            return ofText("BreakIteratorResources", locale);
        }

        @Replace
        public ResourceBundle getCollationData(Locale locale) {
            LocaleTables.need("CollationData");
            return ofText("CollationData", locale);
        }

        @Replace
        public ResourceBundle getDateFormatData(Locale locale) {
            LocaleTables.need("FormatData");
            return ofText("FormatData", locale);
        }

        @Replace
        public ResourceBundle getNumberFormatData(Locale locale) {
            LocaleTables.need("FormatData");
            return ofText("FormatData", locale);
        }
    }

    @Patch("sun.util.locale.provider.LocaleProviderAdapter")
    abstract static class Adapter {
        @Replace
        public static LocaleProviderAdapter forType(LocaleProviderAdapter.Type type) {
            return switch (type) {
                case CLDR -> Adapters.CLDR;
                case JRE -> Adapters.JRE;
                case FALLBACK -> Adapters.FALLBACK;
                case SPI, HOST -> null;
            };
        }
    }

    static final class Adapters {
        static final LocaleProviderAdapter CLDR = new sun.util.cldr.CLDRLocaleProviderAdapter();
        static final LocaleProviderAdapter JRE =
                new sun.util.locale.provider.JRELocaleProviderAdapter();
        static final LocaleProviderAdapter FALLBACK =
                new sun.util.locale.provider.FallbackLocaleProviderAdapter();

        private Adapters() {}
    }

    @Patch("sun.util.locale.provider.JRELocaleProviderAdapter")
    static class OlderAdapter {
        @Replace
        private static String createSupportedLocaleString(String category) {
            return sun.util.locale.provider.BaseLocaleDataMetaInfo.getSupportedLocaleString(
                    category)
                    + " " + FurtherLocales.getSupportedLocaleString(category);
        }
    }

    @Patch("sun.util.resources.provider.NonBaseLocaleDataMetaInfo")
    static final class FurtherLocales {
        @Shadow static native String getSupportedLocaleString(String category);
    }

    @Patch("sun.util.locale.provider.TimeZoneNameUtility")
    static final class ZoneNames {
        /** Parsing a name tries every zone. */
        @Shadow
        @OnUse("ibrik.platform.Zones$Keeper.onAll")
        public static native String[][] getZoneStrings(Locale locale);
    }
}
