package ibrik.vm;

import ibrik.patch.Inline;
import ibrik.patch.ReadOnly;

/** A throwable keeps one address per compiled frame. Names are looked up only if someone asks. */
public final class StackTraces {
    /** HotSpot's limit. */
    private static final int MAX_DEPTH = 1024;

    /** The fields of a position, and of a method's record, in their order. */
    static final int METHOD = 0, LINE = 1, CALLER = 2;
    static final int CLASS_NAME = 0, NAME = 1, FILE = 2, TRAITS = 3;

    @ReadOnly
    private static final int[] NO_FRAMES = {};

    private StackTraces() {}

    /** At build time the builder answers for this itself. */
    public static int[] capture() {
        return Kernel.captureStack(Raw.classRecord(NO_FRAMES));
    }

    public static StackTraceElement[] ofThread(int kernelId) {
        return decode(null, Kernel.captureStackOf(kernelId, Raw.classRecord(NO_FRAMES)));
    }

    /** Leaves out the frames that were making the throwable, if there is one. */
    public static StackTraceElement[] decode(Throwable throwable, int[] positions) {
        StackTraceElement[] trace = new StackTraceElement[walk(throwable, positions, null)];
        walk(throwable, positions, trace);
        return trace;
    }

    /** How many of the visible frames {@link #decode} leaves out for this throwable. */
    static int framesMaking(Throwable throwable, int[] positions) {
        return walk(null, positions, null) - walk(throwable, positions, null);
    }

    /** A line of zero is not known. */
    static StackTraceElement element(int method, int line) {
        String owner = text(method, CLASS_NAME);
        return new StackTraceElement(null, Modules.of(owner), null, owner,
                text(method, NAME), text(method, FILE),
                has(method, Layout.METHOD_NATIVE) ? -2 : line == 0 ? -1 : line);
    }

    /** Returns the number of visible frames. Given no trace to fill, it only counts. */
    private static int walk(Throwable throwable, int[] positions, StackTraceElement[] trace) {
        int count = 0;
        for (int frame = 0; positions != null && frame < positions.length; frame++) {
            int position = positions[frame];
            for (; position != 0 && count < MAX_DEPTH; position = follow(position, CALLER)) {
                int method = follow(position, METHOD);
                String owner = text(method, CLASS_NAME);
                if (isHidden(method, owner) || (count == 0 && isMaking(throwable, method, owner))) {
                    continue;
                }
                if (trace != null) {
                    trace[count] = element(method, number(position, LINE));
                }
                count++;
            }
        }
        return count;
    }

    @Inline
    static boolean isHidden(int method, String owner) {
        return has(method, Layout.METHOD_HIDDEN) || isRuntime(owner);
    }

    @Inline
    static boolean isRuntime(String className) {
        return className.startsWith("ibrik.vm.");
    }

    /** Whether the method is a constructor or a {@code fillInStackTrace} of the throwable. */
    private static boolean isMaking(Throwable throwable, int method, String owner) {
        if (throwable == null) {
            return false;
        }
        if (!has(method, Layout.METHOD_CONSTRUCTOR)
                && !text(method, NAME).equals("fillInStackTrace")) {
            return false;
        }
        int record = Raw.classRecord(throwable);
        for (int depth = Records.depth(record); depth > 0; depth--) {
            if (Records.name(Records.ancestor(record, depth)).equals(owner)) {
                return true;
            }
        }
        return false;
    }

    static boolean has(int method, int trait) {
        return (number(method, TRAITS) & trait) != 0;
    }

    static String text(int method, int field) {
        return Texts.read(follow(method, field));
    }

    /** An address is kept as how far it lies before the record. */
    static int follow(int record, int field) {
        int distance = number(record, field);
        return distance == 0 ? 0 : record - distance;
    }

    /** Each field takes seven bits a byte, and its last byte is the one that is not negative. */
    private static int number(int record, int field) {
        int value = 0;
        for (int at = record, shift = 0; field >= 0; at++) {
            byte bits = Raw.peekByte(at);
            if (field == 0) {
                value |= (bits & 0x7f) << shift;
                shift += 7;
            }
            if (bits >= 0) {
                field--;
            }
        }
        return value;
    }
}
