import java.util.function.IntUnaryOperator;

public class Plugin implements IntUnaryOperator {
    interface Step {
        int next(int value);
    }

    static final Step[] STEPS = {value -> value + 1};

    @Override
    public int applyAsInt(int value) {
        return STEPS[0].next(value) + "plug-in".length();
    }
}
