import ibrik.app.*;
import java.io.*;
import java.lang.ref.WeakReference;

/** The firmware of `apps.rs`. Without arguments it only waits for apps. */
public class Host {
    public interface Greeter { String greeting(); }

    public static class Tool { public int size() { return 1; } }

    public static final Object LOCK = new Object();

    /** Its calls are bound by what the firmware has, until an app brings more. */
    public static void show(Greeter greeter, Tool tool) {
        synchronized (LOCK) {
            System.out.println(greeter.greeting() + " " + tool.size());
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            Apps.serve();
        }
        DataInputStream in = new DataInputStream(System.in);
        for (int left = Integer.parseInt(args[0]); left > 0; left--) {
            byte[] image = new byte[in.readInt()];
            in.readFully(image);
            try {
                System.out.println(run(image, Integer.parseInt(args[1])));
            } catch (AppException refusal) {
                System.out.println(refusal.reason() + ", and there are " + Apps.list());
            }
        }
    }

    private static String run(byte[] image, int rounds) throws InterruptedException {
        WeakReference<ClassLoader> loader = null;
        int status = 0;
        for (int round = 0; round < rounds; round++) {
            App app = Apps.install(image);
            synchronized (LOCK) {
                app.start("wait");
                loader = new WeakReference<>(app.classLoader().orElseThrow());
            }
            status += app.waitFor();
        }
        // The run's last thread may still be on its way out.
        for (int tries = 0; tries < 100 && loader.get() != null; tries++) {
            Thread.sleep(1);
            System.gc();
        }
        return "status " + status + (loader.get() == null ? ", unloaded" : ", kept");
    }
}
