import ibrik.crash.CrashRecord;
import ibrik.crash.Crashes;
import ibrik.hal.Watchdog;
import ibrik.storage.StorageException;
import ibrik.storage.Store;
import java.time.Duration;

/** Counts its boots in the store, or crashes as its arguments say and reports that at the next boot. */
class Keeper {
    static final Runnable[] STEPS = {new A(), new B(), new C(), new D(), new E()};

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments[0].equals("count")) {
            count();
            return;
        }
        Crashes.record(arguments[1].equals("restart") ? Crashes.Then.RESTART : Crashes.Then.HALT);
        CrashRecord crash = Crashes.last().orElse(null);
        if (crash != null) {
            System.out.println("after " + crash.cause() + " " + crash.stack());
            System.out.println(crash.toText());
            Crashes.clear();
            return;
        }
        for (int line = 0; line < 200; line++) {
            System.out.println("line " + line);
        }
        switch (arguments[0]) {
            case "throw" -> new Thread(Keeper::fail, "worker").start();
            case "fault" -> STEPS[arguments.length - 2].run();
            case "starve" -> starve();
            default -> System.exit(0);
        }
        Thread.sleep(100_000);
    }

    static void fail() {
        throw new IllegalStateException("no sensor", new ArithmeticException("why"));
    }

    static void starve() {
        Watchdog watchdog = Watchdog.open();
        watchdog.start(Duration.ofMillis(500));
        watchdog.feed();
    }

    /** Each boot writes enough to erase a sector. */
    static void count() {
        try {
            Store store = Store.open();
            int boots = Integer.parseInt(store.getString("boots", "0")) + 1;
            store.putString("boots", Integer.toString(boots));
            for (int round = 0; round < 70; round++) {
                store.put("filler", new byte[Store.MAX_VALUE_BYTES - round]);
            }
            System.out.println("boot " + boots);
        } catch (StorageException failure) {
            System.out.println(failure.getMessage());
        }
    }

    static class A implements Runnable { public void run() { System.out.println("a"); } }
    static class B implements Runnable { public void run() { System.out.println("b"); } }
    static class C implements Runnable { public void run() { System.out.println("c"); } }
    static class D implements Runnable { public void run() { System.out.println("d"); } }
    static class E implements Runnable { public void run() { System.out.println("e"); } }
}
