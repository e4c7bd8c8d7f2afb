package ibrik.hal;

/** A change of an input's level. */
public enum Edge {
    /** From low to high. */
    RISING,
    /** From high to low. */
    FALLING,
    /** Either. An {@link EdgeEvent} always says which. */
    BOTH
}
