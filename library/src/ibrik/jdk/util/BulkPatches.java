package ibrik.jdk.util;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import ibrik.vm.Layout;
import ibrik.vm.Words;

/** Filling and comparing arrays a word at a time. Elements of eight bytes are filled so already. */
final class BulkPatches {
    private static final int FIRST = Layout.ARRAY_ELEMENTS;

    private BulkPatches() {}

    @Patch("java.util.Arrays")
    static final class Fills {
        @Shadow
        static native void rangeCheck(int length, int from, int to);

        @Replace
        public static void fill(boolean[] array, boolean value) {
            Words.fill(array, FIRST, FIRST + array.length, value ? Words.BYTES : 0);
        }

        @Replace
        public static void fill(boolean[] array, int from, int to, boolean value) {
            rangeCheck(array.length, from, to);
            Words.fill(array, FIRST + from, FIRST + to, value ? Words.BYTES : 0);
        }

        @Replace
        public static void fill(byte[] array, byte value) {
            Words.fill(array, FIRST, FIRST + array.length, (value & 0xff) * Words.BYTES);
        }

        @Replace
        public static void fill(byte[] array, int from, int to, byte value) {
            rangeCheck(array.length, from, to);
            Words.fill(array, FIRST + from, FIRST + to, (value & 0xff) * Words.BYTES);
        }

        @Replace
        public static void fill(char[] array, char value) {
            Words.fill(array, FIRST, FIRST + 2 * array.length, value * Words.CHARS);
        }

        @Replace
        public static void fill(char[] array, int from, int to, char value) {
            rangeCheck(array.length, from, to);
            Words.fill(array, FIRST + 2 * from, FIRST + 2 * to, value * Words.CHARS);
        }

        @Replace
        public static void fill(short[] array, short value) {
            Words.fill(array, FIRST, FIRST + 2 * array.length, (value & 0xffff) * Words.CHARS);
        }

        @Replace
        public static void fill(short[] array, int from, int to, short value) {
            rangeCheck(array.length, from, to);
            Words.fill(array, FIRST + 2 * from, FIRST + 2 * to, (value & 0xffff) * Words.CHARS);
        }

        @Replace
        public static void fill(int[] array, int value) {
            Words.fill(array, FIRST, FIRST + 4 * array.length, (value & 0xffffffffL) * Words.INTS);
        }

        @Replace
        public static void fill(int[] array, int from, int to, int value) {
            rangeCheck(array.length, from, to);
            Words.fill(array, FIRST + 4 * from, FIRST + 4 * to, (value & 0xffffffffL) * Words.INTS);
        }
    }

    @Patch("jdk.internal.util.ArraysSupport")
    static final class Support {
        /** A negative result is the complement of how many elements are left to the caller: none. */
        @Replace
        public static int vectorizedMismatch(
                Object left, long from, Object right, long to, int count, int shift) {
            left = Block.holder(left, from);
            right = Block.holder(right, to);
            int same = Words.agreement(left, (int) from, right, (int) to, count << shift) >> shift;
            return same < count ? same : ~0;
        }
    }
}
