import java.util.List;

/** Pattern switches with every kind of label, and the other language features up to Java 25. */
public class Patterns {
    sealed interface Shape permits Circle, Square, Plain {}
    record Circle(double radius) implements Shape {}
    record Square(int side) implements Shape {}
    enum Plain implements Shape { DOT, LINE { }, PLANE }
    record Pair<A, B>(A first, B second) {}
    record Broken(int value) {
        public int value() { throw new IllegalStateException("accessor"); }
    }

    static class Base { Base(int size) { System.out.println("base of " + size + ", " + this); } }
    static class Early extends Base {
        final String name;
        Early(int size) {
            if (size < 0) throw new IllegalArgumentException();
            name = "early";
            super(size * 2);
        }
        public String toString() { return name; }
    }

    static String shape(Shape shape) {
        return switch (shape) {
            case Circle(double radius) when radius > 1 -> "large";
            case Circle _ -> "small";
            case Square(var side) -> "square " + side;
            case Plain.DOT, Plain.LINE -> "thin";
            case Plain.PLANE -> "flat";
        };
    }

    static String any(Object value) {
        return switch (value) {
            case null -> "null";
            case Integer i when i > 9 -> "many";
            case Number n -> "number " + n;
            case int[] cells -> "cells " + cells.length;
            case Pair(Pair(String a, _), Shape b) -> a + shape(b);
            case Broken(int v) -> "broken " + v;
            case CharSequence text when text.isEmpty() -> "empty";
            default -> "other";
        };
    }

    static String constants(String text, Integer number, Character letter, Plain plain) {
        return switch (text) { case "a", "b" -> "ab"; case String s when s.length() > 1 -> "long"; case null, default -> "-"; }
            + switch (number) { case 1, 70000 -> "one"; case Integer i when i < 0 -> "minus"; case Integer _ -> "+"; }
            + switch (letter) { case 'x' -> "ex"; case Character c when c > 'x' -> "late"; default -> "?"; }
            + switch (plain) { case DOT -> "dot"; case Plain p when p.ordinal() > 1 -> "last"; case LINE -> "line"; case Plain _ -> "none"; };
    }

    public static void main(String[] args) {
        for (Shape shape : List.of(new Circle(2), new Circle(1), new Square(3), Plain.DOT, Plain.LINE, Plain.PLANE))
            System.out.println(shape(shape));
        for (Object value : new Object[] {null, 10, 3, 4L, new int[2], new Pair<>(new Pair<>("a", 1), Plain.DOT), new Pair<>(1, 2), "", "x"})
            System.out.println(any(value));
        System.out.println(constants("b", 70000, 'x', Plain.DOT) + constants("ccc", -1, 'z', Plain.LINE) + constants(null, 2, 'a', Plain.PLANE));
        try {
            any(new Broken(1));
        } catch (MatchException e) {
            System.out.println(e + ", caused by " + e.getCause());
        }
        try {
            shape(null);
        } catch (NullPointerException _) {
            System.out.println("no shape");
        }
        new Early(2);
    }
}
