package ibrik.vm;

import ibrik.patch.Inline;

/** Tells build time from the board. */
public final class Build {
    /** The first moment of the year 2100. */
    public static final long FAR_FUTURE_MILLIS = 4_102_444_800_000L;

    private static boolean assumesFarFuture;

    private Build() {}

    /**
     * While this is set, the JDK's initializers find the clock at {@link #FAR_FUTURE_MILLIS}, so they
     * take every change of a currency or a zone that they know of as past. Else reading it fails.
     */
    public static void assumeFarFuture(boolean assumes) {
        assumesFarFuture = assumes;
    }

    @Inline
    public static boolean assumesFarFuture() {
        return isInitializingPlatform() && assumesFarFuture;
    }

    /**
     * Whether the builder is running an initializer of the JDK, whose questions get the answers
     * that hold on every board. It answers for this method itself.
     */
    @Inline
    public static boolean isInitializingPlatform() {
        return false;
    }

    /** Whether the firmware can load classes. If so, the builder gives this method another body. */
    @Inline
    public static boolean isOpenWorld() {
        return false;
    }
}
