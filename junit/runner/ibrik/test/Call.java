package ibrik.test;

/** What reflection is to JUnit. The host generates a subclass for each member that a test needs. */
public abstract class Call {
    static final Object[] NO_ARGUMENTS = {};

    protected Call() {}

    /** {@code target} is the receiver of a method, or the outer instance of a constructor. */
    public abstract Object invoke(Object target, Object[] arguments) throws Throwable;
}
