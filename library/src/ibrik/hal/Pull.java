package ibrik.hal;

/** The resistor that gives an input its level while nothing drives it. */
public enum Pull {
    /** None: the input floats, unless the board has a resistor of its own. */
    NONE,
    /** To the supply. */
    UP,
    /** To ground. */
    DOWN
}
