package ibrik.vm;

/**
 * How the overlay asks the builder to keep things for reflection. The methods do nothing on the
 * board: what counts is that a call of one is live.
 */
public final class Keep {
    private Keep() {}

    /** Keeps what {@code --keep} would. The pattern must be a constant. */
    public static void matching(String pattern) {}

    /** Lets a proxy implement any interface that the application could ask for. */
    public static void proxies() {}
}
