package ibrik.vm;

/** Another JVM records no crash, and can name no frame of a board's. */
public final class Recorder {
    private Recorder() {}

    public static boolean isPresent() {
        return false;
    }

    public static void start(boolean restarts) {}

    public static byte[] export() {
        return null;
    }

    public static void forget() {}

    public static void record(Throwable uncaught, String message) {}

    public static void restartIfWanted() {}

    public static StackTraceElement[] decode(byte[] buildId, int method, int[] positions, int skipped) {
        return new StackTraceElement[0];
    }
}
