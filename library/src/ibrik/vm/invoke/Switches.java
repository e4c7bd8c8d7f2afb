package ibrik.vm.invoke;

import ibrik.patch.Inline;

/** The tests of a pattern switch's labels. See {@code runtime-core/src/lower/switch.rs}. */
final class Switches {
    private Switches() {}

    @Inline
    static boolean isInteger(Object selector, int label) {
        return selector instanceof Number number
                ? number.intValue() == label
                : selector instanceof Character character && character == label;
    }

    @Inline
    static boolean isConstant(Object selector, String name) {
        return ((Enum<?>) selector).name().equals(name);
    }
}
