package ibrik.test;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.TestInfo;

/** The value of a {@code TestInfo} or {@code RepetitionInfo} parameter. */
public final class Info implements TestInfo, RepetitionInfo {
    private final Group group = Runner.group;
    private final Case test = Runner.test;
    private final String name = Runner.name;
    private final int invocation = Runner.invocation;

    public Info(boolean isForRepetition) {
        if (isForRepetition && !(test instanceof Repeated)) {
            throw new IllegalArgumentException("only a @RepeatedTest has a RepetitionInfo");
        }
    }

    public String getDisplayName() {
        return name;
    }

    public Set<String> getTags() {
        return new LinkedHashSet<>(Arrays.asList(test == null ? group.tags : test.tags));
    }

    public Optional<Class<?>> getTestClass() {
        return Optional.of(group.type);
    }

    public Optional<?> getTestMethod() {
        if (test == null) {
            return Optional.empty();
        }
        throw new UnsupportedOperationException("TestInfo.getTestMethod is not supported by ibrik");
    }

    public int getCurrentRepetition() {
        return invocation;
    }

    public int getTotalRepetitions() {
        return ((Repeated) test).total;
    }
}
