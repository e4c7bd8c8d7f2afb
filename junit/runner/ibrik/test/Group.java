package ibrik.test;

/** A test class: its fixtures, its cases and its nested classes, each in the order of running. */
public final class Group {
    private final int id;
    /** The id after the last case that it, or a class nested in it, runs. */
    private final int end;
    final String name;
    final String[] tags;
    final Class<?> type;
    private final Call constructor;
    private final boolean sharesInstance;
    private final Fixture[] beforeAll;
    private final Fixture[] afterAll;
    /** These two include those of the enclosing classes. */
    private final Fixture[] beforeEach;
    private final Fixture[] afterEach;
    private final Case[] cases;
    private final Call[] nested;

    private Group outer;
    /** Null unless all its tests share them. */
    private Object[] shared;

    public Group(int id, int end, String name, String[] tags, Class<?> type, Call constructor,
            boolean sharesInstance, Fixture[] beforeAll, Fixture[] afterAll, Fixture[] beforeEach,
            Fixture[] afterEach, Case[] cases, Call[] nested) {
        this.id = id;
        this.end = end;
        this.name = name;
        this.tags = tags;
        this.type = type;
        this.constructor = constructor;
        this.sharesInstance = sharesInstance;
        this.beforeAll = beforeAll;
        this.afterAll = afterAll;
        this.beforeEach = beforeEach;
        this.afterEach = afterEach;
        this.cases = cases;
        this.nested = nested;
    }

    void run(Group enclosing) throws Throwable {
        if (end <= Runner.firstCase) {
            return;
        }
        outer = enclosing;
        if (setUp()) {
            for (Case test : cases) {
                if (test.id >= Runner.firstCase) {
                    enter(test, test.name, 0);
                    test.run(this);
                }
            }
            for (Call inner : nested) {
                ((Group) inner.invoke(null, Call.NO_ARGUMENTS)).run(this);
            }
        }
        if (shared != null || !sharesInstance) {
            enter(null, name, 0);
            Step step = Step.begin("tear-down", id, 0, "");
            step.runAll(afterAll, shared);
            step.end();
        }
    }

    /** Runs one invocation of a test, which is number zero unless there are several. */
    void runTest(Case test, int invocation, String title, Object[] arguments) {
        enter(test, title, invocation);
        Step step = Step.begin("test", test.id, invocation, title);
        runBetweenFixtures(step, test, arguments);
        step.end();
    }

    /** The instance that a factory of arguments is called on, if it is not static. */
    Object sharedInstance() {
        return shared == null ? null : shared[shared.length - 1];
    }

    /** A method of its own, so that the instances are garbage by the end of the step. */
    private void runBetweenFixtures(Step step, Case test, Object[] arguments) {
        Object[] instances = null;
        try {
            instances = instances();
            for (Fixture fixture : beforeEach) {
                fixture.run(instances);
            }
            test.body.invoke(instances[instances.length - 1], arguments);
        } catch (Throwable thrown) {
            step.add(thrown);
        }
        if (instances != null) {
            step.runAll(afterEach, instances);
        }
    }

    private boolean setUp() {
        enter(null, name, 0);
        Step step = Step.begin("set-up", id, 0, "");
        try {
            shared = sharesInstance ? instances() : null;
            for (Fixture fixture : beforeAll) {
                fixture.run(shared);
            }
        } catch (Throwable thrown) {
            step.add(thrown);
        }
        return step.end();
    }

    /** An instance of this class, after one of each that encloses it. */
    private Object[] instances() throws Throwable {
        if (shared != null) {
            return shared;
        }
        Object[] outers = outer == null ? Call.NO_ARGUMENTS : outer.instances();
        int depth = outers.length;
        Object[] instances = new Object[depth + 1];
        System.arraycopy(outers, 0, instances, 0, depth);
        instances[depth] = constructor.invoke(depth == 0 ? null : outers[depth - 1], Call.NO_ARGUMENTS);
        return instances;
    }

    private void enter(Case test, String title, int invocation) {
        Runner.group = this;
        Runner.test = test;
        Runner.name = title;
        Runner.invocation = invocation;
    }
}
