import java.util.function.Supplier;

public class Literal implements Supplier<String> {
    @Override public String get() { return "a literal"; }
}
