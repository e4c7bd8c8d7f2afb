package ibrik.vm.invoke;

import ibrik.patch.Inline;
import java.lang.invoke.VarHandle.AccessMode;

/** What an access mode does, numbered as in {@code runtime-core/src/lower/var_handle.rs}. */
final class Operation {
    static final int GET_PLAIN = 0;
    static final int SET_PLAIN = 1;
    static final int GET = 2;
    static final int SET = 3;
    static final int COMPARE_AND_SET = 4;
    static final int COMPARE_AND_EXCHANGE = 5;
    static final int GET_AND_SET = 6;
    static final int GET_AND_ADD = 7;
    static final int GET_AND_OR = 8;
    static final int GET_AND_AND = 9;
    static final int GET_AND_XOR = 10;

    // Sets of operations.
    static final int READS = 1 << GET_PLAIN | 1 << GET;
    static final int WRITES = 1 << SET_PLAIN | 1 << SET;
    static final int ATOMIC = 1 << COMPARE_AND_SET | 1 << COMPARE_AND_EXCHANGE | 1 << GET_AND_SET;
    static final int NUMERIC = 1 << GET_AND_ADD;
    static final int BITWISE = 1 << GET_AND_OR | 1 << GET_AND_AND | 1 << GET_AND_XOR;

    private Operation() {}

    static int of(AccessMode mode) {
        String name = mode.methodName();
        if (name.startsWith("getAndBitwise")) {
            return name.contains("Xor") ? GET_AND_XOR
                    : name.contains("Or") ? GET_AND_OR : GET_AND_AND;
        }
        if (name.startsWith("getAnd")) return name.contains("Add") ? GET_AND_ADD : GET_AND_SET;
        if (name.startsWith("get")) return mode == AccessMode.GET ? GET_PLAIN : GET;
        if (name.startsWith("set")) return mode == AccessMode.SET ? SET_PLAIN : SET;
        return name.contains("Exchange") ? COMPARE_AND_EXCHANGE : COMPARE_AND_SET;
    }

    @Inline
    static boolean isIn(int operation, int set) {
        return (set & 1 << operation) != 0;
    }

    @Inline
    static boolean compares(int operation) {
        return operation == COMPARE_AND_SET || operation == COMPARE_AND_EXCHANGE;
    }

    /** The value that an operation other than a comparison leaves in a variable of this kind. */
    @Inline
    static long combine(int operation, char kind, long found, long operand) {
        if (operation == GET_AND_SET) return operand;
        if (operation == GET_AND_OR) return found | operand;
        if (operation == GET_AND_AND) return found & operand;
        if (operation == GET_AND_XOR) return found ^ operand;
        if (kind == 'F') return Float.floatToRawIntBits(Bits.floatOf(found) + Bits.floatOf(operand));
        if (kind != 'D') return found + operand;
        double sum = Double.longBitsToDouble(found) + Double.longBitsToDouble(operand);
        return Double.doubleToRawLongBits(sum);
    }
}
