package ibrik.jdk.text;

import ibrik.patch.Add;
import ibrik.patch.NeverInline;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.ReadOnly;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Locales;
import ibrik.vm.Build;
import java.util.Locale;
import java.util.Objects;
import sun.util.locale.BaseLocale;

/** The default locale is read on the board. The JDK's initializers see {@code en_US}. */
@Patch("java.util.Locale")
final class LocalePatch {
    @Add private static final String CONSTRUCTOR = "ibrik.platform.Locales$Keeper.onConstructor";

    @Shadow private static Locale defaultLocale;
    @Shadow private static Locale defaultDisplayLocale;
    @Shadow private static Locale defaultFormatLocale;
    @Shadow @ReadOnly private BaseLocale baseLocale;

    @Shadow @OnUse(CONSTRUCTOR)
    LocalePatch(String language) {}

    @Shadow @OnUse(CONSTRUCTOR)
    LocalePatch(String language, String country) {}

    @Shadow @OnUse(CONSTRUCTOR)
    LocalePatch(String language, String country, String variant) {}

    @Shadow @OnUse("ibrik.platform.Locales$Keeper.onTag")
    public static native Locale forLanguageTag(String tag);

    @Replace
    private static Locale initDefault() {
        return null;
    }

    @Replace
    public static Locale getDefault() {
        Locale locale = defaultLocale;
        return locale != null ? locale : firstDefault();
    }

    @Add
    @NeverInline
    private static synchronized Locale firstDefault() {
        if (Build.isInitializingPlatform()) {
            return Locale.US;
        }
        return defaultLocale != null ? defaultLocale : (defaultLocale = Locales.ofLaunch());
    }

    @Replace
    public static Locale getDefault(Locale.Category category) {
        boolean displays = Objects.requireNonNull(category) == Locale.Category.DISPLAY;
        Locale chosen = displays ? defaultDisplayLocale : defaultFormatLocale;
        return chosen != null ? chosen : getDefault();
    }
}
