import java.lang.ref.WeakReference;

/** Loaded code that runs long enough to be compiled behaves as it did before. Assumes that System.gc() unloads. */
public class Main {
    static WeakReference<Object> watched;

    /** For a static method that is all that is left of its loader. */
    public static boolean isLoaderAlive() {
        System.gc();
        return !watched.refersTo(null);
    }

    public static Object create(ClassLoader loader, String name) {
        return ((Loader) loader).create(name, Object.class);
    }

    static Runnable fresh(String name) {
        Loader loader = new Loader();
        watched = new WeakReference<>(loader);
        return loader.create(name, Runnable.class);
    }

    public static void main(String[] args) throws Exception {
        Loader.receive();
        Loader.BYTES.remove("Errors$Absent");
        fresh("Library").run();
        for (String name : new String[] {"Loops", "Errors", "Hierarchy", "Lonely", "Lonely"}) {
            fresh(name).run();
            for (int i = 0; i < 20 && !watched.refersTo(null); i++) System.gc();
            System.out.println(name + " has gone: " + watched.refersTo(null));
        }
    }
}
