import java.util.function.Supplier;

/** Main gives each copy other digits. */
public class Large implements Supplier<String> {
    @Override public String get() {
        final String a = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
        final String b = a + a + a + a + a + a + a + a, c = b + b + b + b + b + b + b + b;
        return "#####" + c + c + c + c + c + c + c + c;
    }
}
