import java.util.function.IntUnaryOperator;

/** Does one thing without arguments, for a profile, and others with them. */
class Zoo {
    interface Animal { int legs(); }
    abstract static class Mammal implements Animal { public int legs() { return 4; } }
    static class Cat extends Mammal {}
    static class Dog extends Mammal {}
    static class Cow extends Mammal {}
    static class Hen implements Animal { public int legs() { return 2; } }
    static class Ant implements Animal { public int legs() { return 6; } }

    static int legs(Object[] animals) {
        int sum = 0;
        for (Object animal : animals) sum += ((Animal) animal).legs();
        return sum;
    }

    static int herd(Animal[] animals) {
        int sum = 0;
        for (Animal animal : animals) sum += animal.legs();
        return sum;
    }

    static int repeat(IntUnaryOperator step, int value) {
        for (int i = 0; i < 4000; i++) value = step.applyAsInt(value);
        return value;
    }

    static int tripled(int value) { return repeat(x -> x * 3, value); }
    static int shifted(int value) { return repeat(x -> x + 77, value); }
    static int flipped(int value) { return repeat(x -> ~x, value); }

    public static void main(String[] args) {
        String how = args.length > 0 ? args[0] : "";
        Object[] hens = new Object[500];
        Animal[] mammals = new Animal[300];
        for (int i = 0; i < hens.length; i++) hens[i] = new Hen();
        for (int i = 0; i < mammals.length; i++) {
            mammals[i] = i % 3 == 0 ? new Cat() : i % 3 == 1 ? new Dog() : new Cow();
        }
        if (!how.isEmpty()) {
            hens[100] = mammals[100] = new Ant();
            hens[200] = new Dog();
        }
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            sum += legs(hens) + herd(mammals) + tripled(i) + shifted(i) + flipped(i);
        }
        System.out.println(sum);
        switch (how.length()) {
            case 4 -> System.exit(3);
            case 5 -> legs(new Object[] {new Hen(), how});
            case 7 -> { while (true) Thread.onSpinWait(); }
            default -> {}
        }
    }
}
