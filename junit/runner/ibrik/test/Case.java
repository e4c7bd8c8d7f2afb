package ibrik.test;

/** A test method that runs once. */
public class Case {
    final int id;
    final String name;
    final String[] tags;
    final Call body;

    public Case(int id, String name, String[] tags, Call body) {
        this.id = id;
        this.name = name;
        this.tags = tags;
        this.body = body;
    }

    void run(Group group) {
        group.runTest(this, 0, name, Call.NO_ARGUMENTS);
    }

    /** Invocations count from 1. Those that ran before a restart are left out. */
    final int firstInvocation() {
        return id == Runner.firstCase ? Runner.finishedInvocations + 1 : 1;
    }
}
