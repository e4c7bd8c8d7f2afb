package ibrik.vm;

import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.NeverInline;

/** {@code System.arraycopy}, with HotSpot's order of checks and its messages. */
public final class ArrayCopy {
    private ArrayCopy() {}

    /** At build time the builder answers for this itself. */
    public static void copy(Object from, int start, Object to, int target, int count) {
        if (from == null || to == null) {
            throw new NullPointerException();
        }
        int record = Raw.classRecord(from);
        if (record != Raw.classRecord(to)
                || !Records.has(record, Layout.TRAIT_ARRAY)
                || !fits(from, start, to, target, count)) {
            copyUnlike(from, start, to, target, count);
        } else if (Records.has(record, Layout.TRAIT_REFERENCE_ARRAY)) {
            references(from, start, to, target, count);
        } else {
            int shift = Records.size(record);
            int base = Heap.elementsOffset(shift);
            Strips.copyMemory(
                    from, base + (start << shift), to, base + (target << shift), count << shift);
        }
    }

    /** Checks nothing. */
    @Inline
    public static void references(Object from, int start, Object to, int target, int count) {
        int base = Layout.ARRAY_ELEMENTS;
        int shift = Layout.REFERENCE_SHIFT;
        Strips.copyReferences(
                from, base + (start << shift), to, base + (target << shift), count << shift);
    }

    /** No difference overflows unless an operand is negative, which the sign then shows. */
    @Inline
    private static boolean fits(Object from, int start, Object to, int target, int count) {
        int spareFrom = Heap.length(from) - start;
        int spareTo = Heap.length(to) - target;
        return (start | target | count) >= 0 && count <= spareFrom && count <= spareTo;
    }

    @NeverInline
    private static void copyUnlike(Object from, int start, Object to, int target, int count) {
        int source = Raw.classRecord(from);
        int destination = Raw.classRecord(to);
        if (!Records.has(source, Layout.TRAIT_REFERENCE_ARRAY)
                || !Records.has(destination, Layout.TRAIT_REFERENCE_ARRAY)
                || !fits(from, start, to, target, count)) {
            throw refusal(from, start, to, target, count);
        }
        int component = Records.component(destination);
        int accepted = Records.isSubtype(Records.component(source), component) ? count : 0;
        for (; accepted < count; accepted++) {
            Object element = ((Object[]) from)[start + accepted];
            int own = element == null ? component : Raw.classRecord(element);
            if (own != component && !Records.isSubtype(own, component)) {
                break;
            }
        }
        references(from, start, to, target, accepted);
        if (accepted < count) {
            throw strangerAmong(Records.component(source), component);
        }
    }

    @Cold
    private static RuntimeException strangerAmong(int source, int destination) {
        String from = Records.name(source);
        String to = Records.name(destination);
        return new ArrayStoreException(Records.isSubtype(destination, source)
                ? "arraycopy: element type mismatch: can not cast one of the elements of " + from
                        + "[] to the type of the destination array, " + to
                : "arraycopy: type mismatch: can not copy " + from + "[] into " + to + "[]");
    }

    @Cold
    private static RuntimeException refusal(
            Object from, int start, Object to, int target, int count) {
        if (!Records.has(Raw.classRecord(from), Layout.TRAIT_ARRAY)) {
            return notAnArray("source", from);
        }
        if (!Records.has(Raw.classRecord(to), Layout.TRAIT_ARRAY)) {
            return notAnArray("destination", to);
        }
        if (!elements(from).equals(elements(to))) {
            return new ArrayStoreException("arraycopy: type mismatch: can not copy "
                    + elements(from) + "[] into " + elements(to) + "[]");
        }
        if (start < 0) {
            return outside("source", Integer.toString(start), from);
        }
        if (target < 0) {
            return outside("destination", Integer.toString(target), to);
        }
        if (count < 0) {
            return new ArrayIndexOutOfBoundsException(
                    "arraycopy: length " + count + " is negative");
        }
        return count > Heap.length(from) - start
                ? outside("last source", sum(start, count), from)
                : outside("last destination", sum(target, count), to);
    }

    /** Of two that are not negative. A {@code long} would put its digits and division in every program. */
    private static String sum(int first, int second) {
        int tens = (first + second >>> 1) / 5;
        String last = Integer.toString(first + second - 10 * tens);
        return tens == 0 ? last : Integer.toString(tens).concat(last);
    }

    private static RuntimeException notAnArray(String role, Object object) {
        return new ArrayStoreException(
                "arraycopy: " + role + " type " + Heap.className(object) + " is not an array");
    }

    private static RuntimeException outside(String role, String index, Object array) {
        return new ArrayIndexOutOfBoundsException("arraycopy: " + role + " index " + index
                + " out of bounds for " + elements(array) + "[" + Heap.length(array) + "]");
    }

    private static String elements(Object array) {
        int record = Raw.classRecord(array);
        return Records.has(record, Layout.TRAIT_REFERENCE_ARRAY)
                ? "object array"
                : Records.name(Records.component(record));
    }
}
