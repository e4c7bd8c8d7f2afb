import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The JDK's ways of running something later. */
public class Main {
    static TimerTask task(Runnable work) {
        return new TimerTask() {
            @Override
            public void run() {
                work.run();
            }
        };
    }

    public static void main(String[] args) throws Exception {
        Timer timer = new Timer("ticker");
        CountDownLatch ticks = new CountDownLatch(3);
        TimerTask never = task(() -> System.out.println("not cancelled"));
        timer.schedule(never, 3_600_000);
        timer.schedule(task(() -> System.out.println(Thread.currentThread().getName())), 1);
        timer.scheduleAtFixedRate(task(ticks::countDown), 2, 2);
        ticks.await();
        System.out.println(never.cancel() + " " + timer.purge());
        timer.cancel();

        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
        System.out.println(executor.schedule(() -> List.of(1, 2), 3, TimeUnit.MILLISECONDS).get());
        executor.shutdown();
        System.out.println(executor.awaitTermination(1, TimeUnit.MINUTES));

        System.out.println(new CompletableFuture<Boolean>()
                .orTimeout(2, TimeUnit.MILLISECONDS)
                .exceptionally(thrown -> thrown instanceof TimeoutException)
                .get());
    }
}
