package ibrik.storage;

/** A store is missing, is full, or has failed. The message names it. */
public final class StorageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong. New reasons are added at the end. */
    public enum Reason {
        /** The board has no flash or card for a store. */
        NO_STORAGE("has no place on this board"),
        /** The entries would not fit. Nothing has changed. */
        FULL("is full"),
        /** Bytes are not what was written. They are left as they are. */
        DAMAGED("is damaged"),
        /** It was written by a later version, or for other sectors. It is left as it is. */
        INCOMPATIBLE("has another format"),
        /** The chip, card or file has failed. A key that was being changed has its old or new value. */
        FAILED("has failed");

        private final String predicate;

        Reason(String predicate) {
            this.predicate = predicate;
        }
    }

    /** What went wrong. */
    private final Reason reason;

    /**
     * The message reads like {@code the store is full: the detail}.
     *
     * @param reason what went wrong
     * @param detail the cause, and what to do
     */
    public StorageException(Reason reason, String detail) {
        super("the store " + reason.predicate + ": " + detail);
        this.reason = reason;
    }

    /** {@return what went wrong} */
    public Reason reason() {
        return reason;
    }
}
