package ibrik.platform;

import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import java.text.DecimalFormat;
import java.text.NumberFormat;
import java.util.Locale;

/**
 * The number formats of the locales other than English. The JDK's providers work them out at build
 * time, so a program that only formats numbers holds no provider and no bundle.
 */
public final class Numbers {
    private static Link<Numbers> kept;

    /** As the patch of {@code DecimalFormatSymbols} lists them. */
    public final String[] symbols;
    /** By {@code NumberFormat}'s kinds of format. */
    public final String[] patterns;

    private Numbers(Locale locale) {
        symbols = ibrik.jdk.text.NumberPatches.symbolsOf(locale);
        NumberFormat[] formats = {
            NumberFormat.getNumberInstance(locale), NumberFormat.getCurrencyInstance(locale),
            NumberFormat.getPercentInstance(locale), null, NumberFormat.getIntegerInstance(locale),
        };
        patterns = new String[formats.length];
        for (int kind = 0; kind < formats.length; kind++) {
            patterns[kind] = formats[kind] == null
                    ? null : ((DecimalFormat) formats[kind]).toPattern().intern();
        }
    }

    @OnUse("ibrik.platform.Numbers$Keeper.onUse")
    @OnConstants("ibrik.platform.Locales$Keeper.onConstants")
    public static Numbers of(Locale locale) {
        Link<Numbers> found = kept == null ? null : Link.find(kept, Locales.tag(locale));
        if (found == null) {
            throw Locales.leftOut(locale);
        }
        return found.value;
    }

    static final class Keeper {
        static {
            Locales.Keeper.listen(locale -> {
                if (!Locales.isEnglish(locale)) {
                    kept = Inputs.freeze(
                            new Link<>(Locales.tag(locale), new Numbers(locale), kept));
                }
            });
        }

        private Keeper() {}

        /** The initializer does the work, once. */
        static void onUse(Class<?> user, Object[] arguments) {}
    }
}
