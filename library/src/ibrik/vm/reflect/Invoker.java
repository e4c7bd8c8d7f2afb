package ibrik.vm.reflect;

/**
 * Runs one method or constructor. The receiver, if there is one, is the first of the arguments.
 * They have been checked: each fits its parameter, or is a box of something that widens to it.
 */
public abstract class Invoker {
    /** Runs what the receiver's class selects. */
    public abstract Object call(Object[] arguments) throws Throwable;

    /** Runs the method itself, as {@code invokespecial} does. */
    public abstract Object callDirectly(Object[] arguments) throws Throwable;

    /** Whether the image has the code for that kind of call. */
    public boolean canCall(boolean directly) {
        return true;
    }

    /** The compiler turns this into a call of the code at the address {@code shape}. */
    static native Object callCode(Object[] arguments, int code, int shape);

    /**
     * Code of the image. All methods whose parameters and result travel alike share a <em>shape</em>,
     * which the builder generates: it unboxes, calls the address that it is given, and boxes.
     */
    static final class Compiled extends Invoker {
        // Indices of Catalog.addresses, or zero.
        private final int shape;
        private final int code;
        private final int directCode;

        Compiled(int shape, int code, int directCode) {
            this.shape = shape;
            this.code = code;
            this.directCode = directCode;
        }

        @Override
        public Object call(Object[] arguments) {
            return callCode(arguments, Catalog.addresses[code], Catalog.addresses[shape]);
        }

        @Override
        public Object callDirectly(Object[] arguments) {
            return callCode(arguments, Catalog.addresses[directCode], Catalog.addresses[shape]);
        }

        @Override
        public boolean canCall(boolean directly) {
            return (directly ? directCode : code) != 0;
        }
    }
}
