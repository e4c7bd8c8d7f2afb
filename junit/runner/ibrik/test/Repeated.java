package ibrik.test;

/** A {@code @RepeatedTest}. */
public final class Repeated extends Case {
    private final String pattern;
    final int total;

    public Repeated(int id, String name, String[] tags, Call body, String pattern, int total) {
        super(id, name, tags, body);
        this.pattern = pattern;
        this.total = total;
    }

    @Override
    void run(Group group) {
        for (int number = firstInvocation(); number <= total; number++) {
            String title = pattern.replace("{displayName}", name)
                    .replace("{currentRepetition}", Integer.toString(number))
                    .replace("{totalRepetitions}", Integer.toString(total));
            group.runTest(this, number, title, Call.NO_ARGUMENTS);
        }
    }
}
