package ibrik.vm;

import ibrik.patch.ReadOnly;

/** A throwable keeps one address per compiled frame. Names are looked up only if someone asks. */
public final class StackTraces {
    /** HotSpot's limit. */
    private static final int MAX_DEPTH = 1024;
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
        String owner = text(method, Layout.METHOD_CLASS_NAME);
        return new StackTraceElement(null, Modules.of(owner), null, owner,
                text(method, Layout.METHOD_NAME), text(method, Layout.METHOD_FILE),
                line == 0 ? -1 : line);
    }

    /** Returns the number of visible frames. Given no trace to fill, it only counts. */
    private static int walk(Throwable throwable, int[] positions, StackTraceElement[] trace) {
        int count = 0;
        for (int frame = 0; positions != null && frame < positions.length; frame++) {
            int position = positions[frame];
            for (; position != 0 && count < MAX_DEPTH; position = caller(position)) {
                int method = Raw.peekConstantInt(position + Layout.POSITION_METHOD);
                String owner = text(method, Layout.METHOD_CLASS_NAME);
                if (has(method, Layout.METHOD_HIDDEN)
                        || owner.startsWith("ibrik.vm.")
                        || (count == 0 && isMaking(throwable, method, owner))) {
                    continue;
                }
                if (trace != null) {
                    int line = Raw.peekConstantInt(position + Layout.POSITION_LINE);
                    trace[count] = element(method, line);
                }
                count++;
            }
        }
        return count;
    }

    /** Whether the method is a constructor or a {@code fillInStackTrace} of the throwable. */
    private static boolean isMaking(Throwable throwable, int method, String owner) {
        if (throwable == null) {
            return false;
        }
        if (!has(method, Layout.METHOD_CONSTRUCTOR)
                && !text(method, Layout.METHOD_NAME).equals("fillInStackTrace")) {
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

    private static int caller(int position) {
        return Raw.peekConstantInt(position + Layout.POSITION_CALLER);
    }

    private static boolean has(int method, int trait) {
        return (Raw.peekConstantInt(method + Layout.METHOD_TRAITS) & trait) != 0;
    }

    private static String text(int method, int field) {
        return Texts.read(Raw.peekConstantInt(method + field));
    }
}
