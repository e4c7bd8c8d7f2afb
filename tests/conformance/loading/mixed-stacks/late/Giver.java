public class Giver implements Runnable {
    @Override
    public void run() {
        Taker.take(new Small());
    }
}
