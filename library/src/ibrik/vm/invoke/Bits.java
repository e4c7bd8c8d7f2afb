package ibrik.vm.invoke;

import ibrik.patch.Inline;
import java.util.Objects;

/**
 * Primitive values of any kind, as a {@code long}: an integer extended, a truth as zero or one, and
 * a floating-point number as its bits. A kind is the letter of its descriptor.
 */
final class Bits {
    private Bits() {}

    /** L for every reference. */
    static char kindOf(Class<?> type) {
        if (type == int.class) return 'I';
        if (type == long.class) return 'J';
        if (type == boolean.class) return 'Z';
        if (type == byte.class) return 'B';
        if (type == char.class) return 'C';
        if (type == short.class) return 'S';
        if (type == float.class) return 'F';
        return type == double.class ? 'D' : 'L';
    }

    static Class<?> boxClass(char kind) {
        return switch (kind) {
            case 'Z' -> Boolean.class;
            case 'B' -> Byte.class;
            case 'C' -> Character.class;
            case 'S' -> Short.class;
            case 'I' -> Integer.class;
            case 'J' -> Long.class;
            case 'F' -> Float.class;
            default -> Double.class;
        };
    }

    /** An identity or widening conversion (JLS 5.1.2). */
    @Inline
    static boolean widens(char from, char to) {
        return from == to || (rank(from) > 0 && rank(from) < rank(to) && to != 'C');
    }

    @Inline
    private static int rank(char kind) {
        return switch (kind) {
            case 'B' -> 1;
            case 'C', 'S' -> 2;
            case 'I' -> 3;
            case 'J' -> 4;
            case 'F' -> 5;
            case 'D' -> 6;
            default -> 0;
        };
    }

    @Inline
    static long widen(long bits, char from, char to) {
        if (from == to || !isFloating(to)) return bits;
        if (to == 'F') return Float.floatToRawIntBits((float) bits);
        return Double.doubleToRawLongBits(from == 'F' ? (double) floatOf(bits) : (double) bits);
    }

    /** A cast between any two kinds. A truth is the lowest bit. */
    static long cast(long bits, char from, char to) {
        if (isFloating(from)) {
            double value = from == 'F' ? floatOf(bits) : Double.longBitsToDouble(bits);
            if (to == 'F') return Float.floatToRawIntBits((float) value);
            if (to == 'D') return Double.doubleToRawLongBits(value);
            bits = to == 'J' ? (long) value : (int) value;
        }
        return to == 'Z' ? bits & 1 : widen(bits, 'J', to);
    }

    @Inline
    static float floatOf(long bits) {
        return Float.intBitsToFloat((int) bits);
    }

    /** It drops the bits that the kind has no room for. */
    @Inline
    static Object box(long bits, char kind) {
        return isFloating(kind) ? boxFloating(bits, kind) : boxWhole(bits, kind);
    }

    @Inline
    static boolean isFloating(char kind) {
        return kind == 'F' || kind == 'D';
    }

    @Inline
    static Object boxFloating(long bits, char kind) {
        if (kind == 'F') return floatOf(bits);
        return Double.longBitsToDouble(bits);
    }

    @Inline
    static Object boxWhole(long bits, char kind) {
        if (kind == 'I') return (int) bits;
        if (kind == 'J') return bits;
        if (kind == 'Z') return bits != 0;
        if (kind == 'B') return (byte) bits;
        if (kind == 'C') return (char) bits;
        return (short) bits;
    }

    /** Unboxes and widens. */
    static long unbox(Object box, char to) {
        char from = kindOfBox(Objects.requireNonNull(box));
        if (!widens(from, to)) {
            boxClass(to).cast(box);
        }
        return widen(of(box), from, to);
    }

    /** L if the object is no box. */
    static char kindOfBox(Object box) {
        if (box instanceof Integer) return 'I';
        if (box instanceof Long) return 'J';
        if (box instanceof Boolean) return 'Z';
        if (box instanceof Byte) return 'B';
        if (box instanceof Character) return 'C';
        if (box instanceof Short) return 'S';
        if (box instanceof Float) return 'F';
        return box instanceof Double ? 'D' : 'L';
    }

    static long of(Object box) {
        if (box instanceof Boolean truth) return truth ? 1 : 0;
        if (box instanceof Character character) return character;
        if (box instanceof Float number) return Float.floatToRawIntBits(number);
        if (box instanceof Double number) return Double.doubleToRawLongBits(number);
        return ((Number) box).longValue();
    }
}
