package ibrik.jdk.text;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.OnBoard;
import ibrik.patch.OnConstants;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Unicode;
import ibrik.vm.Hooks;
import ibrik.vm.LeftOutError;
import java.util.Locale;

/**
 * Keeps normalization and the names of characters out of programs that change case or match text.
 */
final class UnicodePatches {
    private UnicodePatches() {}

    @Patch("java.lang.ConditionalSpecialCasing")
    static final class Casing {
        @Add private static final int FINAL_SIGMA = 1;

        @Shadow
        private static native boolean isFinalCased(String text, int index, Locale locale);

        @Original("isConditionMet")
        private static native boolean isMetByMarks(
                String text, int index, Locale locale, int condition);

        /** The other conditions are those of Azerbaijani, Lithuanian and Turkish. */
        @Replace
        @OnConstants("ibrik.platform.Locales$Keeper.onConstants")
        private static boolean isConditionMet(
                String text, int index, Locale locale, int condition) {
            if (condition <= FINAL_SIGMA) {
                return condition < FINAL_SIGMA || isFinalCased(text, index, locale);
            }
            if (!Unicode.hasCasingByMarks) {
                throw new LeftOutError(
                        "The locale " + locale.getLanguage(), "--locales " + locale.getLanguage());
            }
            return isMetByMarks(text, index, locale, condition);
        }
    }

    /** It looks at every code point, which is more than the builder's interpreter will do. */
    @Patch("jdk.internal.icu.text.NormalizerBase$Unicode32")
    @OnBoard
    static final class OlderCharacters {}

    @Patch("java.util.regex.Pattern")
    static final class Patterns {
        /** The builder knows that it stays false unless some call may pass {@code CANON_EQ}. */
        @Add static boolean isCanonicalAskedFor;

        @Original("compile")
        private static native Patterns withFlags(String expression, int flags);

        @Replace
        public static Patterns compile(String expression, int flags) {
            if ((flags & java.util.regex.Pattern.CANON_EQ) != 0) {
                isCanonicalAskedFor = true;
            }
            return withFlags(expression, flags);
        }

        @Add
        static void checkCanonical() {
            if (!isCanonicalAskedFor) {
                throw Hooks.unsupported(
                        "Canonical equivalence without Pattern.compile(..., CANON_EQ)");
            }
        }

        @Original("normalize")
        private static native String withEquivalents(String expression);

        @Replace
        private static String normalize(String expression) {
            checkCanonical();
            return withEquivalents(expression);
        }

        @Original("N")
        private native int readName();

        @Replace
        @Name("N")
        @OnConstants("ibrik.platform.Unicode.onConstants")
        private int namedCharacter() {
            if (!Unicode.hasNames) {
                throw Unicode.withoutNames();
            }
            return readName();
        }
    }

    @Patch("java.util.regex.Pattern$NFCCharProperty")
    static final class Composed {
        @Original("match")
        private native boolean matchComposed(
                java.util.regex.Matcher matcher, int at, CharSequence text);

        @Replace
        boolean match(java.util.regex.Matcher matcher, int at, CharSequence text) {
            Patterns.checkCanonical();
            return matchComposed(matcher, at, text);
        }
    }
}
