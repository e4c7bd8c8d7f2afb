package ibrik.harness;

/** A model of a chip on an SPI bus. */
@FunctionalInterface
public interface SpiTarget {
    /**
     * One transaction, from selecting the chip to letting go of it.
     *
     * @param bytes what the program sends, each to be replaced by what the chip sends at the same time
     */
    void exchange(byte[] bytes);

    /** Forgets what the chip does not keep without power. */
    default void powerCut() {}
}
