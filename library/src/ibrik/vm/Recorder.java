package ibrik.vm;

import ibrik.jdk.lang.ThrowablePatch;
import java.util.Arrays;

/** The kernel's crash recorder, through {@code kernel/src/services/keeping.rs}. */
public final class Recorder {
    private static final int BUILD = 84;
    private static final int EXPORT = 85;
    private static final int FORGET = 86;
    private static final int START = 87;
    private static final int UNCAUGHT = 88;
    private static final int RESTART = 89;

    private static final int MOST_FRAMES = 32;
    private static final int MESSAGE_BYTES = 256;
    private static final int MOST_RECORD_BYTES = 1536;

    /** In the answer to {@link #BUILD}. */
    private static final int BUILD_ID_BYTES = 16;
    private static final int NAMES = 16;

    /** Set aside, since the exception may be that the heap is full. */
    private static final byte[] REPORT = new byte[4 * MOST_FRAMES + MESSAGE_BYTES];

    private Recorder() {}

    public static boolean isPresent() {
        return true;
    }

    public static void start(boolean restarts) {
        Kernel.device(0, START, restarts ? 1 : 0, REPORT, 0, 0);
    }

    /** The last boot's record until {@link #start}, and then this one's; or null. */
    public static byte[] export() {
        byte[] room = new byte[MOST_RECORD_BYTES];
        long length = Kernel.device(0, EXPORT, 0, room, 0, room.length);
        return length <= 0 ? null : Arrays.copyOf(room, (int) length);
    }

    public static void forget() {
        Kernel.device(0, FORGET, 0, REPORT, 0, 0);
    }

    /** With a null message, or no room to encode it, it records the exception's class. */
    public static synchronized void record(Throwable uncaught, String message) {
        int[] positions = ThrowablePatch.positionsOf(uncaught);
        int frames = positions == null ? 0 : Math.min(positions.length, MOST_FRAMES);
        for (int frame = 0; frame < frames; frame++) {
            Bytes.putInt(REPORT, 4 * frame, positions[frame]);
        }
        int end = 4 * frames;
        long skipped = 0;
        try {
            byte[] text = Utf8.encode(message != null ? message : uncaught.getClass().getName(), false);
            skipped = StackTraces.framesMaking(uncaught, positions);
            int length = Math.min(text.length, MESSAGE_BYTES);
            System.arraycopy(text, 0, REPORT, end, length);
            end += length;
        } catch (OutOfMemoryError full) {
            for (String name = "java.lang.OutOfMemoryError"; end - 4 * frames < name.length(); end++) {
                REPORT[end] = (byte) name.charAt(end - 4 * frames);
            }
        }
        Kernel.device(0, UNCAUGHT, skipped << 32 | 4 * frames, REPORT, 0, end);
    }

    public static void restartIfWanted() {
        Kernel.device(0, RESTART, 0, REPORT, 0, 0);
    }

    /** No frames, unless the addresses are this build's. */
    public static StackTraceElement[] decode(byte[] buildId, int method, int[] positions, int skipped) {
        byte[] build = new byte[NAMES + 8];
        Kernel.device(0, BUILD, 0, build, 0, build.length);
        boolean isOurs = Arrays.equals(Arrays.copyOf(build, BUILD_ID_BYTES), buildId)
                && isAmongNames(build, method);
        for (int position : positions) {
            isOurs &= isAmongNames(build, position);
        }
        if (!isOurs) {
            return new StackTraceElement[0];
        }
        StackTraceElement[] all = StackTraces.decode(null, positions);
        int from = Math.max(0, Math.min(skipped, all.length));
        int top = method == 0 ? 0 : 1;
        StackTraceElement[] stack = new StackTraceElement[top + all.length - from];
        System.arraycopy(all, from, stack, top, all.length - from);
        if (method != 0) {
            stack[0] = StackTraces.element(method, 0);
        }
        return stack;
    }

    private static boolean isAmongNames(byte[] build, int address) {
        int offset = address - Bytes.getInt(build, NAMES);
        return address == 0 || offset >= 0 && offset < Bytes.getInt(build, NAMES + 4);
    }
}
