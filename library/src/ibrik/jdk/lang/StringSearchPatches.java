package ibrik.jdk.lang;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.Layout;
import ibrik.vm.Raw;
import ibrik.vm.Words;

/**
 * Comparing and searching text a word at a time. A racing {@code StringBuilder} can pass a count that
 * does not suit its array, so each count is held to the array's length.
 */
final class StringSearchPatches {
    private static final int FIRST = Layout.ARRAY_ELEMENTS;

    private StringSearchPatches() {}

    @Patch("java.lang.StringLatin1")
    static final class Latin1 {
        /** The first word holds the length, and the padding of the last is zero. */
        @Replace
        public static boolean equals(byte[] left, byte[] right) {
            int offset = Layout.ARRAY_LENGTH;
            if (Raw.getLong(left, offset) != Raw.getLong(right, offset)) {
                return false;
            }
            int length = left.length;
            if (length <= Integer.BYTES) {
                return true;
            }
            offset += Long.BYTES;
            return length <= Integer.BYTES + Long.BYTES
                    ? Raw.getLong(left, offset) == Raw.getLong(right, offset)
                    : Words.agreement(left, FIRST, right, FIRST, length) == length;
        }

        @Replace
        public static int compareTo(byte[] left, byte[] right, int leftCount, int rightCount) {
            int common = Math.min(Math.min(leftCount, left.length), Math.min(rightCount, right.length));
            int same = Words.agreement(left, FIRST, right, FIRST, common);
            return same < common ? (left[same] & 0xff) - (right[same] & 0xff) : leftCount - rightCount;
        }

        @Replace
        private static int indexOfChar(byte[] text, int unit, int from, int to) {
            int end = FIRST + Math.min(to, text.length);
            if (unit >>> Byte.SIZE != 0 || !Raw.isBelow(from, end - FIRST)) {
                return -1;
            }
            int found = Words.findByte(text, FIRST + from, end, unit);
            return found < end ? found - FIRST : -1;
        }

        /** Only where both ends of the pattern match is the rest compared. */
        @Replace
        public static int indexOf(byte[] text, int count, byte[] pattern, int length, int from) {
            int first = pattern[0];
            int last = pattern[length - 1];
            int starts = Math.min(count, text.length) - length + 1;
            for (int at = Math.max(from, 0); at < starts; at++) {
                at = Words.findPair(text, FIRST + at, FIRST + starts, first, last, length - 1) - FIRST;
                if (at < starts && Words.agreement(text, FIRST + at, pattern, FIRST, length) == length) {
                    return at;
                }
            }
            return -1;
        }
    }

    @Patch("java.lang.StringUTF16")
    static final class Utf16 {
        @Replace
        private static int compareValues(byte[] left, byte[] right, int leftCount, int rightCount) {
            int common = Math.min(Math.min(leftCount, rightCount) * 2, Math.min(left.length, right.length));
            int same = Words.agreement(left, FIRST, right, FIRST, common) & -2;
            return same < common
                    ? Raw.getChar(left, FIRST + same) - Raw.getChar(right, FIRST + same)
                    : leftCount - rightCount;
        }

        /** Its callers have checked the range. */
        @Replace
        private static int indexOfCharUnsafe(byte[] text, int unit, int from, int to) {
            if (unit >>> Character.SIZE != 0 || from >= to) {
                return -1;
            }
            int found = Words.findChar(text, FIRST + 2 * from, FIRST + 2 * to, unit) - FIRST >> 1;
            return found < to ? found : -1;
        }
    }

    @Patch("java.lang.StringCoding")
    static final class Coding {
        @Replace
        public static boolean hasNegatives(byte[] bytes, int from, int count) {
            if (count <= 0) {
                return false;
            }
            if (from < 0 || count > bytes.length - from) {
                throw new ArrayIndexOutOfBoundsException(from < 0 ? from : bytes.length);
            }
            return Words.hasNegativeByte(bytes, FIRST + from, FIRST + from + count);
        }
    }
}
