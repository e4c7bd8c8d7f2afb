package app;

public final class Main {
    public static void main(String[] args) {
        System.out.println("Hello from a board with no operating system!");
        MovingAverage average = new MovingAverage(3);
        for (int reading : new int[] {20, 22, 27, 23}) {
            System.out.println("reading " + reading + ", average " + average.add(reading));
        }
    }
}
