package ibrik.test;

/** Answers from a table what Hamcrest's type-safe matchers would find out by reflection. */
public final class Matchers {
    private Matchers() {}

    /** Each key is a class, a method and its count of parameters; its call gives the first's type. */
    public static Class<?> expectedType(Class<?> matcher, String method, int parameters, String[] keys,
            Call[] types) throws Throwable {
        for (Class<?> type = matcher; type != null; type = type.getSuperclass()) {
            String key = type.getName() + " " + method + " " + parameters;
            for (int at = 0; at < keys.length; at++) {
                if (keys[at].equals(key)) {
                    return (Class<?>) types[at].invoke(null, Call.NO_ARGUMENTS);
                }
            }
        }
        throw new UnsupportedOperationException(
                "finding " + method + " of " + matcher.getName() + " by reflection is not supported by ibrik");
    }
}
