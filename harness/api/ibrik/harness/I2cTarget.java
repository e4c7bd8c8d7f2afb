package ibrik.harness;

/**
 * A model of a device on an I2C bus. In one transaction it is written to, read from, or both in that order.
 */
public interface I2cTarget {
    /** {@return whether it acknowledges its address now} */
    default boolean acknowledges() {
        return true;
    }

    /**
     * Takes what the program writes.
     *
     * @param bytes at least one
     */
    void write(byte[] bytes);

    /**
     * Gives what the program reads.
     *
     * @param bytes the array to fill, with room for at least one
     */
    void read(byte[] bytes);

    /** Forgets what the device does not keep without power. */
    default void powerCut() {}
}
