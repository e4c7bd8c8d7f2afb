package ibrik.test;

/** JUnit 4's {@code @Test(expected = ...)}. */
public final class Expecting extends Call {
    private final Call body;
    /** Gives the class, which may be one that only the test's own package can name. */
    private final Call expected;

    public Expecting(Call body, Call expected) {
        this.body = body;
        this.expected = expected;
    }

    @Override
    public Object invoke(Object target, Object[] arguments) throws Throwable {
        Class<?> type = (Class<?>) expected.invoke(null, NO_ARGUMENTS);
        try {
            body.invoke(target, arguments);
        } catch (Throwable thrown) {
            if (type.isInstance(thrown)) {
                return null;
            }
            throw Step.isAbort(thrown) ? thrown : new Exception("Unexpected exception, expected<"
                    + type.getName() + "> but was<" + thrown.getClass().getName() + ">", thrown);
        }
        throw new AssertionError("Expected exception: " + type.getName());
    }
}
