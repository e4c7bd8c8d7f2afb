package ibrik.crash;

import ibrik.vm.Bytes;
import ibrik.vm.Recorder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** One crash. Its bytes are at most 1,476, and {@code ibrik crash} turns them into source lines. */
public final class CrashRecord {
    /** What ended the run. New causes are added at the end. */
    public enum Cause {
        /** An exception that no code caught. */
        UNCAUGHT_EXCEPTION,
        /** A trap of the processor, or a failed check in the kernel. */
        KERNEL_FAULT,
        /** A reset that ibrik did not ask for, while a watchdog was running. */
        WATCHDOG
    }

    private static final String MAGIC = "ibrik.cr";
    private static final int FORMAT = 1;

    private static final int VERSION = 8;
    private static final int CAUSE = 12;
    private static final int BUILD_ID = 16;
    private static final int UPTIME = 32;
    private static final int METHOD = 40;
    private static final int SKIPPED = 44;
    private static final int FRAMES = 48;
    private static final int MESSAGE_BYTES = 52;
    private static final int LOG_BYTES = 56;
    private static final int POSITIONS = 64;

    private final byte[] bytes;

    private CrashRecord(byte[] bytes) {
        this.bytes = bytes;
    }

    /**
     * {@return the record that has these bytes} It works on any JVM.
     *
     * @param bytes what {@link #toBytes} gave
     * @throws IllegalArgumentException if they are damaged, or of a later version
     */
    public static CrashRecord of(byte[] bytes) {
        byte[] copy = bytes.clone();
        String problem = problem(copy);
        if (problem != null) {
            throw new IllegalArgumentException("the crash record " + problem);
        }
        return new CrashRecord(copy);
    }

    /** Null if there is none. */
    static String problem(byte[] bytes) {
        int end = bytes.length - 4;
        if (end < CAUSE || !Bytes.startsWith(bytes, MAGIC) || Bytes.getInt(bytes, end) != Bytes.crc(bytes, 0, end)) {
            return "is damaged";
        }
        if (Bytes.getInt(bytes, VERSION) != FORMAT) {
            return "is version " + Bytes.getInt(bytes, VERSION) + ", and this is version " + FORMAT;
        }
        boolean fits = end >= POSITIONS
                && end == POSITIONS + 4 * unsigned(bytes, FRAMES) + unsigned(bytes, MESSAGE_BYTES)
                        + unsigned(bytes, LOG_BYTES)
                && unsigned(bytes, CAUSE) >= 1
                && unsigned(bytes, CAUSE) <= Cause.values().length;
        return fits ? null : "is damaged";
    }

    /** {@return what ended the run} */
    public Cause cause() {
        return Cause.values()[word(CAUSE) - 1];
    }

    /** {@return the firmware's build id, as {@code ibrik inspect} prints it} */
    public String buildId() {
        return hex(BUILD_ID, UPTIME);
    }

    /** {@return the milliseconds on the board's clock at the crash, or at a watchdog's last feed} */
    public long uptimeMillis() {
        return unsigned(bytes, UPTIME) | unsigned(bytes, UPTIME + 4) << 32;
    }

    /** {@return the first 256 bytes of what the exception or the fault said; empty for a watchdog} */
    public String message() {
        return new String(bytes, messageStart(), word(MESSAGE_BYTES), StandardCharsets.UTF_8);
    }

    /** {@return the last 1,024 bytes of standard output and standard error} */
    public String log() {
        return new String(bytes, messageStart() + word(MESSAGE_BYTES), word(LOG_BYTES), StandardCharsets.UTF_8);
    }

    /**
     * {@return the innermost frames, or for a watchdog those that last fed it} The record has only
     * addresses, so this is empty unless it is called by the same build.
     */
    public List<StackTraceElement> stack() {
        int[] positions = new int[word(FRAMES)];
        for (int frame = 0; frame < positions.length; frame++) {
            positions[frame] = word(POSITIONS + 4 * frame);
        }
        byte[] buildId = Arrays.copyOfRange(bytes, BUILD_ID, UPTIME);
        return List.of(Recorder.decode(buildId, word(METHOD), positions, word(SKIPPED)));
    }

    /** {@return the record, to keep or to send} */
    public byte[] toBytes() {
        return bytes.clone();
    }

    /** {@return the record as one word, which {@code ibrik crash} finds anywhere in a log} */
    public String toText() {
        return "ibrik-crash:" + hex(0, bytes.length);
    }

    @Override
    public String toString() {
        return cause() + " in build " + buildId() + (word(MESSAGE_BYTES) == 0 ? "" : ": " + message());
    }

    private int messageStart() {
        return POSITIONS + 4 * word(FRAMES);
    }

    private int word(int at) {
        return Bytes.getInt(bytes, at);
    }

    private static long unsigned(byte[] bytes, int at) {
        return Bytes.getInt(bytes, at) & 0xffff_ffffL;
    }

    private String hex(int from, int to) {
        StringBuilder text = new StringBuilder(2 * (to - from));
        for (int at = from; at < to; at++) {
            text.append(Character.forDigit(bytes[at] >> 4 & 15, 16));
            text.append(Character.forDigit(bytes[at] & 15, 16));
        }
        return text.toString();
    }
}
