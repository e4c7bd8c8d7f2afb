package ibrik.hal;

/**
 * An edge that an input has seen.
 *
 * @param edge {@link Edge#RISING} or {@link Edge#FALLING}
 * @param nanoTime when the interrupt was taken, by the clock of {@link Ticker#nanoTime}
 */
public record EdgeEvent(Edge edge, long nanoTime) {}
