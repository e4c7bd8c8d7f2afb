import java.io.*;
import java.util.function.*;

/** `watching.rs` edits it while it runs: a line that ends in `// 1` or `// 2` is in that version only. */
class Main {
    enum Color { RED, GREEN, BLUE }

    static class Shape implements IntSupplier {
        int asked;

        @Override
        public int getAsInt() {
            asked++;
            return 3; // 1
            return new Corners().count; // 2
        }
    }

    static class Tile extends Shape {}

    static class Corners { private int count = SIDES; } // 2

    private static final int SIDES = 4;
    static final Shape SHAPE = new Tile();
    static final Supplier<String> KEPT = greeting();
    static int reports;

    static Supplier<String> greeting() {
        Supplier<String> inserted = () -> "inserted"; // 2
        return () -> "kept";
    }

    static Supplier<String> edited(int number) {
        return () -> "first " + number; // 1
        return () -> number + " second"; // 2
    }

    static String name(Color color) {
        switch (color) {
            case BLUE: return added(); // 2
            case GREEN: return "green";
            default: return "other";
        }
    }

    private static String removed() { return "removed"; } // 1
    private static String added() { return "blue"; } // 2

    static int step() {
        return 1; // 1
        return 2; // 2
    }

    /** It is compiled long before the edit, which alone can end it. */
    static void spin() {
        for (int trips = 0; step() == 1 || SHAPE.getAsInt() == 3; trips++) {
            if (SHAPE.getAsInt() + trips == 200_003) {
                System.out.println("hot");
            }
        }
    }

    static void report(Supplier<String> edited) {
        System.out.println(++reports + ": " + KEPT.get() + ", " + edited.get() + ", " + name(Color.GREEN)
                + ", " + name(Color.BLUE) + ", " + SHAPE.getAsInt() + ", " + (SHAPE.asked > 200_000));
    }

    public static void main(String[] args) throws IOException {
        boolean asserts = false;
        assert asserts = true;
        String note = new String(Main.class.getResourceAsStream("note.txt").readAllBytes());
        System.out.println(args[0] + " " + System.getProperty("color") + " " + asserts + " " + note);
        Supplier<String> edited = edited(7);
        report(edited);
        spin();
        System.out.println("the old frame calls " + removed()); // 1
        while (System.in.read() >= 0) {
            report(edited);
        }
        System.exit(5);
    }
}
