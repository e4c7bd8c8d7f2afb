package ibrik.test;

/** A method that runs before or after tests. */
public final class Fixture {
    private final Call call;
    /** How many classes enclose the one that it belongs to. */
    private final int depth;

    public Fixture(Call call, int depth) {
        this.call = call;
        this.depth = depth;
    }

    /** {@code instances} has the outermost first, and is null around a class without one. */
    void run(Object[] instances) throws Throwable {
        call.invoke(instances == null ? null : instances[depth], Call.NO_ARGUMENTS);
    }
}
