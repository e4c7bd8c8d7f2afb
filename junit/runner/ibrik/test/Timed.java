package ibrik.test;

import java.util.concurrent.TimeUnit;

/** A call with a time limit. Its error has the stack of the thread that was late. */
public final class Timed extends Call {
    /** How long a call has to heed its interrupt. */
    private static final long GRACE_NANOS = 1_000_000_000;

    private final Call body;
    private final long nanos;
    private final boolean hasOwnThread;
    /** Makes the exception that JUnit throws. */
    private final Call error;

    public Timed(Call body, long nanos, boolean hasOwnThread, Call error) {
        this.body = body;
        this.nanos = nanos;
        this.hasOwnThread = hasOwnThread;
        this.error = error;
    }

    @Override
    public Object invoke(Object target, Object[] arguments) throws Throwable {
        Race race = new Race((Throwable) error.invoke(null, NO_ARGUMENTS));
        if (hasOwnThread) {
            Thread worker = start("Time-limited test", Thread.NORM_PRIORITY, () -> race.run(target, arguments));
            if (race.isLost(worker)) {
                // Nothing can stop it, but it need not take time from the tests that follow.
                worker.setPriority(Thread.MIN_PRIORITY);
            }
        } else {
            Thread worker = Thread.currentThread();
            start("Test time-out", Thread.MAX_PRIORITY, () -> {
                if (race.isLost(worker) && !race.endsWithin(GRACE_NANOS)) {
                    Step.abandon(race.lateness);
                }
            });
            race.run(target, arguments);
        }
        race.throwFailure();
        return null;
    }

    private static Thread start(String name, int priority, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.setPriority(priority);
        thread.start();
        return thread;
    }

    /** One run of the body against the clock. */
    private final class Race {
        final Throwable lateness;
        private Throwable failure;
        private boolean hasEnded;
        private boolean isLate;

        Race(Throwable lateness) {
            this.lateness = lateness;
        }

        void run(Object target, Object[] arguments) {
            Throwable thrown = null;
            try {
                body.invoke(target, arguments);
            } catch (Throwable caught) {
                thrown = caught;
            }
            synchronized (this) {
                failure = thrown;
                hasEnded = true;
                notifyAll();
            }
        }

        /** Waits for {@code worker}, and interrupts it if the time runs out. */
        synchronized boolean isLost(Thread worker) {
            isLate = !endsWithin(nanos);
            if (isLate) {
                lateness.setStackTrace(worker.getStackTrace());
                worker.interrupt();
            }
            return isLate;
        }

        synchronized boolean endsWithin(long limit) {
            long start = System.nanoTime();
            for (long left = limit; !hasEnded && left > 0; left = limit - (System.nanoTime() - start)) {
                try {
                    TimeUnit.NANOSECONDS.timedWait(this, left);
                } catch (InterruptedException meantForTheTest) {
                    // Only the clock ends the wait.
                }
            }
            return hasEnded;
        }

        synchronized void throwFailure() throws Throwable {
            if (isLate) {
                Thread.interrupted();
                throw lateness;
            } else if (failure != null) {
                throw failure;
            }
        }
    }
}
