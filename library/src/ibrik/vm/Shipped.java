package ibrik.vm;

/** The files of {@code --files}. A build that has any puts its own class in this one's place. */
public final class Shipped {
    private Shipped() {}

    /** Calls {@code Tree.ship} for each. */
    public static void install() {}
}
