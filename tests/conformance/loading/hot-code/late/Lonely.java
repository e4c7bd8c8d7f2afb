/** Nothing but its running code keeps this class alive. */
public class Lonely implements Runnable {
    public void run() {
        int alive = 0;
        for (int i = 0; i < 10_000; i++) {
            if (i % 4000 == 3999 && Main.isLoaderAlive()) alive++;
        }
        System.out.println("alive while it runs: " + alive);
    }
}
