package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Interned;
import ibrik.vm.Layout;
import ibrik.vm.Raw;
import java.util.Locale;

@Patch("java.lang.String")
final class StringPatch {
    @Shadow
    StringPatch(byte[] value, byte coder) {}

    @Shadow
    public native int length();

    @Shadow
    native byte coder();

    @Shadow
    native void getBytes(byte[] into, int firstChar, byte coder);

    /**
     * The lowered form of {@code left + right}. The JDK's own helper takes objects, and so would
     * bring every {@code toString} into the image.
     */
    @Add
    static StringPatch plus(String leftOrNull, String rightOrNull) {
        StringPatch left = (StringPatch) (Object) (leftOrNull == null ? "null" : leftOrNull);
        StringPatch right = (StringPatch) (Object) (rightOrNull == null ? "null" : rightOrNull);
        byte coder = (byte) (left.coder() | right.coder());
        long size = ((long) left.length() + right.length()) << coder;
        // No array can be that long, so a size that overflows is an OutOfMemoryError.
        byte[] bytes = new byte[(int) Math.min(size, Integer.MAX_VALUE)];
        left.getBytes(bytes, 0, coder);
        right.getBytes(bytes, left.length(), coder);
        return new StringPatch(bytes, coder);
    }

    @Replace
    public String intern() {
        return Interned.intern((String) (Object) this);
    }

    @Patch("java.lang.StringLatin1")
    static final class Latin1 {
        /** One unsigned test, which then also serves the array. */
        @Replace
        public static char charAt(byte[] value, int index) {
            if (Raw.isBelow(index, value.length)) {
                return (char) (value[index] & 0xff);
            }
            throw new StringIndexOutOfBoundsException(index);
        }
    }

    @Patch("java.lang.AbstractStringBuilder")
    static final class Builder {
        @Shadow byte[] value;
        @Shadow byte coder;
        @Shadow int count;

        @Original("append")
        @Cold
        private native Builder appendAny(char unit);

        /** The usual case, small enough to inline: there is room, and all is Latin-1. */
        @Replace
        public Builder append(char unit) {
            byte[] bytes = value;
            int at = count;
            if ((coder | unit >>> Byte.SIZE) != 0 || !Raw.isBelow(at, bytes.length)) {
                return appendAny(unit);
            }
            bytes[at] = (byte) unit;
            count = at + 1;
            return this;
        }
    }

    @Patch("java.lang.StringUTF16")
    static final class Utf16 {
        @Replace
        private static boolean isBigEndian() {
            return false;
        }

        @Replace
        @Inline
        static char getChar(byte[] value, int index) {
            return Raw.getChar(value, Layout.ARRAY_ELEMENTS + 2 * index);
        }

        @Replace
        @Inline
        static void putChar(byte[] value, int index, int unit) {
            Raw.putChar(value, Layout.ARRAY_ELEMENTS + 2 * index, (char) unit);
        }
    }

    @Patch("java.lang.ConditionalSpecialCasing")
    static final class SpecialCasing {
        @Shadow
        private static native boolean isCased(int codePoint);

        /** Unicode's Final_Sigma, with runs of letters and marks in place of word boundaries. */
        @Replace
        private static boolean isFinalCased(String text, int index, Locale locale) {
            return hasCasedNeighbour(text, index, -1) && !hasCasedNeighbour(text, index, 1);
        }

        @Add
        private static boolean hasCasedNeighbour(String text, int index, int step) {
            for (int at = index + step; at >= 0 && at < text.length(); at += step) {
                int code = step < 0 ? text.codePointBefore(at + 1) : text.codePointAt(at);
                if (isCased(code)) {
                    return true;
                }
                if (!Character.isLetterOrDigit(code)
                        && Character.getType(code) != Character.NON_SPACING_MARK) {
                    break;
                }
            }
            return false;
        }
    }
}
