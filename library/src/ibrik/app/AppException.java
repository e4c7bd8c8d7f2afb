package ibrik.app;

/** An app has been refused, or cannot do what was asked. The message gives the cause and a remedy. */
public final class AppException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong. New reasons are added at the end. */
    public enum Reason {
        /** This is no firmware that was built with {@code --open-world}. */
        UNSUPPORTED,
        /** The bytes are no app image, are cut short, or fail their checksum. */
        DAMAGED,
        /** The image is for another firmware, or of a later format. */
        INCOMPATIBLE,
        /** The firmware has a key, and the image lacks its signature. */
        UNSIGNED,
        /** A class is malformed or fails verification, or there is no {@code main} to call. */
        INVALID,
        /** The app's state does not allow it, or the app is no longer installed. */
        WRONG_STATE,
        /** A thread of the app has not ended. */
        NOT_STOPPED,
        /** The board has no room to store the app, or its flash or card has failed. */
        STORAGE
    }

    /** What went wrong. */
    private final Reason reason;

    /**
     * Makes one.
     *
     * @param reason what went wrong
     * @param message the cause, and what to do
     */
    public AppException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** {@return what went wrong} */
    public Reason reason() {
        return reason;
    }
}
