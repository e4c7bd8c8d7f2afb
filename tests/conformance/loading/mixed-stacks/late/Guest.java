import java.util.function.Supplier;

public class Guest extends Host implements Runnable {
    record Point(int x, String name) {}

    enum Colour { RED, GREEN }

    static class Failing {
        static int value = 1 / Host.counter;
    }

    private static volatile boolean isDone;

    @Override
    protected String mix(byte a, long b, float c, Object d, double e, int f, char g, Object h, short i,
            long j, double k, boolean l, Object m, float n, int o) {
        System.gc();
        return join(a, b + state, c, d, e, f, g, h, i, j, k, l, m, n, o);
    }

    private synchronized void descend(int depth) {
        if (depth == 0) {
            throw new IllegalStateException("bottom");
        }
        call(() -> descend(depth - 1));
    }

    private static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    private static void bounce() {
        call(Guest::bounce);
    }

    private static void fails(Supplier<Object> task) {
        try {
            say(task.get());
        } catch (Throwable failure) {
            say(failure.getClass().getName());
        }
    }

    @Override
    public void run() {
        try {
            descend(1);
        } catch (IllegalStateException failure) {
            for (StackTraceElement frame : failure.getStackTrace()) {
                say(frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber());
            }
            say("holds the lock: " + Thread.holdsLock(this));
        }
        fails(() -> recurse(0));
        fails(() -> {
            bounce();
            return null;
        });
        fails(() -> Failing.value);
        fails(() -> Failing.value);
        fails(() -> (Point) (Object) "text");
        fails(() -> ((Object[]) new Point[1])[0] = "text");
        fails(() -> new Point[2][3].getClass().getName());
        fails(() -> new Point(1, "a") + " " + new Point(1, "a").equals(new Point(1, "a")));
        fails(() -> switch (Colour.valueOf("GREEN")) {
            case RED -> "red";
            case GREEN -> "green";
        });

        new Thread(() -> isDone = true).start();
        while (!isDone) {
            continue;
        }
        say("a loop lets other threads run");
    }
}
