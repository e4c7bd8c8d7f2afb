public class Taker {
    public static void take(Small small) {
        small.toString();
    }
}
