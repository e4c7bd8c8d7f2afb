package app;

/** Smooths the readings of a sensor. */
final class MovingAverage {
    private final int[] window;
    private int next;
    private int count;
    private long sum;

    MovingAverage(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("the window is empty");
        }
        window = new int[size];
    }

    /** Takes a reading, and gives the average of the latest ones. */
    int add(int reading) {
        sum += (long) reading - window[next];
        window[next] = reading;
        next = (next + 1) % window.length;
        count = Math.min(count + 1, window.length);
        return (int) (sum / count);
    }
}
