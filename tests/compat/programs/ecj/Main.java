import java.io.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.function.*;
import java.util.stream.*;

/** The constructs that the Eclipse compiler translates in its own way. */
public class Main {
    sealed interface Shape permits Circle, Square {}
    record Circle(double radius) implements Shape {}
    record Square(int side, String name) implements Shape {}
    enum Light { RED, GREEN { @Override Light next() { return RED; } }; Light next() { return GREEN; } }

    private int secret = 4;

    class Inner implements AutoCloseable {
        @Override public void close() { throw new IllegalStateException("closed at " + secret++); }
    }

    static String describe(Object value) {
        if (value instanceof Square square && square.side() > 1) return "large " + square;
        if (value instanceof Light light) return switch (light) { case RED -> "stop"; case GREEN -> "go"; };
        if (value instanceof TimeUnit unit) return switch (unit) { case DAYS, HOURS -> "long"; default -> "short"; };
        return switch (String.valueOf(value)) {
            case "Aa", "BB" -> "the same hash";
            default -> {
                if (value instanceof Number number) yield "number " + number.intValue();
                yield "other " + value;
            }
        };
    }

    public static void main(String[] args) {
        Stream.of(new Square(2, "b"), new Circle(0.5), Light.RED.next(), TimeUnit.DAYS, "BB", 12).map(Main::describe).forEach(System.out::println);
        Main outer = new Main();
        Supplier<Inner> make = () -> outer.new Inner();
        try (Inner first = make.get(); Inner second = make.get()) {
            throw new IOException("body");
        } catch (IOException | IllegalStateException e) {
            System.out.println(e + " " + Arrays.toString(e.getSuppressed()));
        } finally {
            assert outer.secret == 0 : "assertions are off";
        }
        IntFunction<long[][]> grid = long[][]::new;
        BiFunction<String, String, List<String>> list = Arrays::asList;
        Comparator<String> order = (Comparator<String> & Serializable) (a, b) -> b.length() - a.length();
        System.out.println(grid.apply(3).length + " " + list.apply("a", "bb").stream().sorted(order).collect(Collectors.joining("<")) + 'c' + 1.5f);
        System.out.println(new Square(1, "a").equals(new Square(1, "a")) + " " + new Circle(2).hashCode());
    }
}
