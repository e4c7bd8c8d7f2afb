package ibrik.jdk.text;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.ReadOnly;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Locales;
import ibrik.platform.Numbers;
import ibrik.platform.Resource;
import ibrik.vm.Build;
import java.io.DataInputStream;
import java.io.IOException;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Numbers format with no provider: English is written out here, and the rest is in {@link Numbers}.
 */
public final class NumberPatches {
    private NumberPatches() {}

    /** Asks the providers, which only the builder does. */
    public static String[] symbolsOf(Locale locale) {
        return ((Symbols) (Object) new DecimalFormatSymbols(locale)).list();
    }

    /** Each format has symbols of its own, and the providers are slow in the builder. */
    static final class Asked {
        static final Map<Locale, String[]> SYMBOLS = new HashMap<>();

        private Asked() {}
    }

    @Patch("java.text.DecimalFormatSymbols")
    static final class Symbols {
        @Shadow private Locale locale;
        @Shadow private char zeroDigit;
        @Shadow private char digit;
        @Shadow private char decimalSeparator;
        @Shadow private char groupingSeparator;
        @Shadow private char monetarySeparator;
        @Shadow private char monetaryGroupingSeparator;
        @Shadow private char patternSeparator;
        @Shadow private char minusSign;
        @Shadow private String minusSignText;
        @Shadow private char percent;
        @Shadow private String percentText;
        @Shadow private char perMill;
        @Shadow private String perMillText;
        @Shadow private char exponential;
        @Shadow private String exponentialSeparator;
        @Shadow private String infinity;
        @Shadow private String NaN;
        @Shadow private String currencySymbol;
        @Shadow private String intlCurrencySymbol;
        @Shadow private Currency currency;

        @Replace
        public static DecimalFormatSymbols getInstance(Locale locale) {
            return new DecimalFormatSymbols(locale);
        }

        @Original("initialize")
        private native void askProviders(Locale wanted);

        @Original("initializeCurrency")
        private native void askForCurrency(Locale wanted);

        @Replace
        private void initialize(Locale wanted) {
            locale = wanted;
            if (Locales.isEnglish(wanted)) {
                boolean american = wanted.equals(Locale.US);
                set("0#.,.,;-%\u2030E", "-", "%", "\u2030", "E", "\u221e", "NaN",
                        american ? "$" : "\u00a4", american ? "USD" : "XXX");
            } else if (Build.isInitializingPlatform() && !Asked.SYMBOLS.containsKey(wanted)) {
                askProviders(wanted);
                Build.assumeFarFuture(true);
                askForCurrency(wanted);
                Build.assumeFarFuture(false);
                Asked.SYMBOLS.put(wanted, list());
            } else {
                String[] all = Build.isInitializingPlatform()
                        ? Asked.SYMBOLS.get(wanted)
                        : Numbers.of(wanted).symbols;
                set(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8]);
            }
        }

        /** The arguments of {@link #set}. */
        @Add
        String[] list() {
            char[] characters = {
                zeroDigit, digit, decimalSeparator, groupingSeparator, monetarySeparator,
                monetaryGroupingSeparator, patternSeparator, minusSign, percent, perMill,
                        exponential,
            };
            return new String[] {
                new String(characters).intern(), minusSignText, percentText, perMillText,
                exponentialSeparator, infinity, NaN, currencySymbol, intlCurrencySymbol,
            };
        }

        @Add
        private void set(String characters, String minus, String hundredth, String thousandth,
                String exponent, String infinite, String notANumber, String symbol, String code) {
            zeroDigit = characters.charAt(0);
            digit = characters.charAt(1);
            decimalSeparator = characters.charAt(2);
            groupingSeparator = characters.charAt(3);
            monetarySeparator = characters.charAt(4);
            monetaryGroupingSeparator = characters.charAt(5);
            patternSeparator = characters.charAt(6);
            minusSign = characters.charAt(7);
            percent = characters.charAt(8);
            perMill = characters.charAt(9);
            exponential = characters.charAt(10);
            minusSignText = minus;
            percentText = hundredth;
            perMillText = thousandth;
            exponentialSeparator = exponent;
            infinity = infinite;
            NaN = notANumber;
            currencySymbol = symbol;
            intlCurrencySymbol = code;
        }

        @Replace
        private void initializeCurrency(Locale wanted) {}

        @Replace
        public Currency getCurrency() {
            try {
                return currency != null || intlCurrencySymbol == null
                        ? currency
                        : Currency.getInstance(intlCurrencySymbol);
            } catch (IllegalArgumentException noSuchCode) {
                return null;
            }
        }
    }

    @Patch("java.text.NumberFormat")
    static final class Formats {
        @Add private static final int NUMBER = 0;
        @Add private static final int CURRENCY = 1;
        @Add private static final int PERCENT = 2;
        @Add private static final int INTEGER = 4;
        @Add private static final int COMPACT = 5;

        @Original("getInstance")
        private static native NumberFormat askProviders(
                Locale locale, NumberFormat.Style style, int kind);

        @Replace
        private static NumberFormat getInstance(Locale locale, NumberFormat.Style style, int kind) {
            String pattern;
            if (Locales.isEnglish(locale)) {
                pattern = switch (kind) {
                    case NUMBER -> "#,##0.###";
                    case CURRENCY ->
                            locale.equals(Locale.ROOT) ? "\u00a4\u00a0#,##0.00" : "\u00a4#,##0.00";
                    case PERCENT -> "#,##0%";
                    default -> "#,##0";
                };
            } else if (Build.isInitializingPlatform()) {
                return askProviders(locale, style, kind);
            } else {
                pattern = Numbers.of(locale).patterns[kind];
            }
            DecimalFormat format = new DecimalFormat(pattern, new DecimalFormatSymbols(locale));
            format.setParseIntegerOnly(kind == INTEGER);
            return format;
        }

        @Replace
        public static NumberFormat getCompactNumberInstance() {
            return askProviders(
                    Locale.getDefault(Locale.Category.FORMAT), NumberFormat.Style.SHORT, COMPACT);
        }

        @Replace
        public static NumberFormat getCompactNumberInstance(
                Locale locale, NumberFormat.Style style) {
            return askProviders(
                    Objects.requireNonNull(locale), Objects.requireNonNull(style), COMPACT);
        }
    }

    @Patch("java.util.Currency")
    static final class Currencies {
        @Shadow private static ConcurrentMap<String, Currency> instances;
        @Shadow @ReadOnly static int[] mainTable;
        @Shadow static List<Object> specialCasesList;
        @Shadow static List<Object> otherCurrenciesList;

        @Shadow private static native int[] readIntArray(DataInputStream in, int count);
        @Shadow private static native List<Object> readSpecialCases(DataInputStream in, int count);
        @Shadow private static native List<Object> readOtherCurrencies(
                DataInputStream in, int count);

        /** Reads the JDK's table, and looks for no file that would amend it. */
        @Replace
        @Name("<clinit>")
        static void initialize() throws IOException {
            instances = new ConcurrentHashMap<>();
            DataInputStream in =
                    new DataInputStream(Resource.inJdk("java/util/currency.data").open());
            // A magic number and two versions.
            in.skipBytes(3 * Integer.BYTES);
            mainTable = readIntArray(in, 26 * 26);
            specialCasesList = readSpecialCases(in, in.readInt());
            otherCurrenciesList = readOtherCurrencies(in, in.readInt());
        }
    }
}
