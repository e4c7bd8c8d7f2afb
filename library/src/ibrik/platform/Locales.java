package ibrik.platform;

import ibrik.vm.LeftOutError;
import ibrik.vm.SystemProperties;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The locales of the image: English, those that the options name, and those that the application's
 * constants name. Which kinds of their data it holds is up to {@link LocaleTables} and {@link
 * Numbers}.
 */
public final class Locales {
    /** Those that are not {@linkplain #isEnglish English}, by tag. */
    private static Link<Locale> others;
    /** Whether {@code Formatter} has its {@code %t}, which brings calendars and names with it. */
    public static boolean formatsDates;

    private Locales() {}

    /** Whether it is one of the three that every image has. */
    public static boolean isEnglish(Locale locale) {
        return locale.equals(Locale.US) || locale.equals(Locale.ROOT)
                || locale.equals(Locale.ENGLISH);
    }

    /** The one that the {@code -D} options of this run name. */
    public static Locale ofLaunch() {
        String tag = tag(SystemProperties.ofLaunch("user.language", "en"),
                SystemProperties.ofLaunch("user.script", ""),
                SystemProperties.ofLaunch("user.country", "US"),
                SystemProperties.ofLaunch("user.variant", ""));
        if (tag.equals("en-US") || tag.equals("en")) {
            return tag.equals("en") ? Locale.ENGLISH : Locale.US;
        }
        Link<Locale> found = others == null ? null : Link.find(others, tag);
        if (found == null) {
            throw leftOut(tag);
        }
        return found.value;
    }

    static LeftOutError leftOut(Locale locale) {
        return leftOut(tag(locale));
    }

    private static LeftOutError leftOut(String tag) {
        return new LeftOutError("The locale " + tag, "--locales " + tag);
    }

    /**
     * As {@code --locales} takes it. {@code toLanguageTag} would cost a small program much more.
     */
    static String tag(Locale locale) {
        String base = tag(
                locale.getLanguage(), locale.getScript(), locale.getCountry(), locale.getVariant());
        return locale.hasExtensions() ? base + "-u-" + locale.getExtension('u') : base;
    }

    private static String tag(String language, String script, String country, String variant) {
        return join(join(join(language.isEmpty() ? "und" : language, script), country), variant);
    }

    private static String join(String tag, String part) {
        return part.isEmpty() ? tag : tag + "-" + part;
    }

    static final class Keeper {
        /** Each takes the builder's interpreter some millions of steps. */
        private static final int MAX_LOCALES = 150;

        static final List<Locale> KEPT =
                new ArrayList<>(List.of(Locale.ROOT, Locale.ENGLISH, Locale.US));
        /** Each has been told of all that are kept. */
        private static final List<Consumer<Locale>> LISTENERS = new ArrayList<>();
        /** By class of the application, its strings that would do as a language. */
        private static final Map<Class<?>, List<String>> SHORT_WORDS = new HashMap<>();
        /** The classes that make a locale from what is not a constant. */
        private static final Set<Class<?>> COMPUTING = new HashSet<>();

        private Keeper() {}

        static void listen(Consumer<Locale> listener) {
            LISTENERS.add(listener);
            for (Locale locale : KEPT) {
                listener.accept(locale);
            }
        }

        static void keep(Locale locale) {
            if (Link.find(others, tag(locale)) != null || isEnglish(locale)) {
                return;
            }
            KEPT.add(locale);
            Unicode.hasCasingByMarks |= List.of("az", "lt", "tr").contains(locale.getLanguage());
            others = new Link<>(tag(locale), locale, others);
            for (Consumer<Locale> listener : LISTENERS) {
                listener.accept(locale);
            }
            keep(locale.stripExtensions());
            keep(new Locale(locale.getLanguage()));
        }

        /** One value of {@code --locales}. */
        static void keepMatching(String pattern) {
            formatsDates = true;
            String tag = pattern.replace('_', '-');
            List<Locale> found = new ArrayList<>();
            if (tag.equals("all") || tag.contains("*")) {
                for (Locale locale : Locale.getAvailableLocales()) {
                    if (Options.matches(tag, tag(locale))) {
                        found.add(locale);
                    }
                }
            } else if (
                    !parse(tag).getLanguage().isEmpty() && parse(tag).getLanguage().length() <= 3) {
                found.add(parse(tag));
            }
            if (found.isEmpty()) {
                Inputs.refuse("--locales " + pattern + " names no locale\n"
                        + "  help: write a language tag such as de-DE, or a pattern such as es-*");
            }
            if (KEPT.size() + found.size() > MAX_LOCALES) {
                Inputs.refuse("--locales " + pattern + " makes more than " + MAX_LOCALES
                        + " locales, which is the limit\n  help: name those that the program needs");
            }
            for (Locale locale : found) {
                keep(locale);
                // What -Duser.language alone makes of it.
                keep(new Locale(locale.getLanguage(), "US"));
            }
        }

        /** Takes the three older locales too, whose variants are too short for a language tag. */
        private static Locale parse(String tag) {
            String[] parts = tag.split("-");
            boolean isOlder = parts.length > 2 && parts[1].length() == 2 && parts[2].length() == 2;
            return isOlder ? new Locale(parts[0], parts[1], parts[2]) : Locale.forLanguageTag(tag);
        }

        static void keepOfLaunch(String language, String script, String country, String variant) {
            Locale locale = script.isEmpty()
                    ? new Locale(language, country, variant)
                    : parse(tag(language, script, country, variant));
            formatsDates |= !isEnglish(locale);
            keep(locale);
            others = isEnglish(locale)
                    ? others : new Link<>(tag(language, script, country, variant), locale, others);
        }

        static void onConstructor(Class<?> user, Object[] arguments) {
            String[] parts = {"", "", ""};
            for (int index = 1; index < arguments.length; index++) {
                if (!(arguments[index] instanceof String part)) {
                    computes(user);
                    return;
                }
                parts[index - 1] = part;
            }
            if (ClassPath.holds(user)) {
                keep(new Locale(parts[0], parts[1], parts[2]));
            }
        }

        static void onTag(Class<?> user, Object[] arguments) {
            if (!(arguments[0] instanceof String tag)) {
                computes(user);
            } else if (ClassPath.holds(user)) {
                keep(Locale.forLanguageTag(tag));
            }
        }

        /**
         * Too many short words are languages, so they count only beside code that could use them
         * so.
         */
        private static void computes(Class<?> user) {
            COMPUTING.add(user);
            for (String word : SHORT_WORDS.getOrDefault(user, List.of())) {
                if (Arrays.asList(Locale.getISOLanguages()).contains(word)) {
                    keep(new Locale(word));
                }
            }
        }

        static void onConstants(Class<?> user, Object[] constants) {
            if (!ClassPath.holds(user)) {
                return;
            }
            SHORT_WORDS.putIfAbsent(user, new ArrayList<>());
            for (Object constant : constants) {
                if (constant instanceof Locale locale) {
                    keep(locale);
                } else if (constant instanceof String text && text.length() == 2) {
                    SHORT_WORDS.get(user).add(text);
                } else if (constant instanceof String text) {
                    consider(text);
                }
            }
            if (COMPUTING.contains(user)) {
                computes(user);
            }
        }

        static void consider(String text) {
            formatsDates |= hasDateConversion(text);
            if (text.length() >= 5 && "-_".indexOf(text.charAt(2)) >= 0
                    && text.charAt(3) >= 'A' && text.charAt(3) <= 'Z') {
                String tag = text.replace('_', '-');
                Locale locale = Locale.forLanguageTag(tag);
                if (locale.toLanguageTag().equals(tag)) {
                    keep(locale);
                }
            }
        }

        private static boolean hasDateConversion(String text) {
            for (int at = text.indexOf('%'); at >= 0; at = text.indexOf('%', at + 1)) {
                do {
                    at++;
                } while (at < text.length() && "0123456789$<-".indexOf(text.charAt(at)) >= 0);
                if (at + 1 < text.length() && (text.charAt(at) | 0x20) == 't') {
                    return true;
                }
            }
            return false;
        }
    }
}
