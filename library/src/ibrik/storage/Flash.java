package ibrik.storage;

/**
 * What a {@link Store} needs of a chip. Implement it to keep a store in one of your own.
 *
 * <p>The store makes one call at a time. Offsets count from the start of the first sector. Offsets
 * and lengths are multiples of {@link #unitBytes}, and no call leaves its sector. A unit is written
 * at most once between two erases. If power fails in a write or an erase, what that was changing may
 * hold anything, but nothing else may change. A failure is any unchecked exception.
 */
public interface Flash {
    /** {@return how many sectors there are: two or more} */
    int sectors();

    /** {@return the size of each: a multiple of 1,024} */
    int sectorBytes();

    /** {@return the least that can be read or written: a power of two from 4 to 512} */
    int unitBytes();

    /**
     * Fills an array.
     *
     * @param offset where the bytes are
     * @param bytes what to fill
     */
    void read(int offset, byte[] bytes);

    /**
     * Writes to erased units, and returns once they would outlast power loss.
     *
     * @param offset where the bytes go
     * @param bytes what to write
     */
    void write(int offset, byte[] bytes);

    /**
     * Makes each byte of a sector {@code 0xff}.
     *
     * @param sector its number, from 0
     */
    void erase(int sector);
}
