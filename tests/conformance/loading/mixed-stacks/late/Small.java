public class Small {
    static int answer() {
        return 42;
    }

    @Override
    public String toString() {
        return String.valueOf(answer() + Host.counter);
    }
}
