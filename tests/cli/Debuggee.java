import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The tests of the debugger find their lines by the comments at the ends. */
public class Debuggee {
    static final int LIMIT = 7;
    static final long[] TABLE = table();
    static String label = "naïve €";

    enum Color { RED, GREEN }

    interface Shape {
        double area();
    }

    record Square(int side) implements Shape {
        public double area() {
            return side * side; // square
        }
    }

    static class Circle implements Shape {
        double radius = 1.5;
        Color color = Color.GREEN;
        byte unread = -3;
        Circle next;

        public double area() {
            return 3 * radius * radius; // circle
        }
    }

    static long[] table() {
        return new long[] {1, 1L << 40}; // table
    }

    static int measure(String name, int[] counts, Shape shape) {
        int total = counts[0] + counts[1];
        Integer boxed = total;
        System.gc();
        double area = shape.area(); // area
        return total + (int) area + name.length(); // measured
    }

    static double radiusOf(Circle circle) {
        return circle.radius; // null
    }

    static void twice(boolean fails) {
        try {
            if (fails) throw new IllegalStateException();
        } finally {
            label = "cleaned"; // finally
        }
    }

    static volatile long spins;

    /** Returns only once the timer has let the other thread run. */
    static void awaitRival() {
        for (long before = spins; spins == before; ) Thread.onSpinWait();
    }

    public static void main(String[] args) throws Exception {
        Thread rival = new Thread(() -> { while (true) spins++; });
        rival.setDaemon(true);
        rival.start();
        List<Shape> shapes = new ArrayList<>(List.of(new Circle(), new Square(2)));
        shapes.forEach(shape -> System.out.println(measure("n" + args.length, new int[] {3, 4}, shape))); // each
        IntUnaryOperator doubler = value -> {
            return value * 2; // lambda
        };
        int doubled = doubler.applyAsInt(21); // apply
        try {
            radiusOf(args.length > 5 ? new Circle() : null); // throws
        } catch (NullPointerException e) { // catch
            System.out.println("caught " + doubled); // caught
        }
        awaitRival(); // wait
        twice(false); // after
        try {
            twice(true);
        } catch (IllegalStateException e) {
            System.out.println(label + " " + System.in.read());
        }
    }
}
