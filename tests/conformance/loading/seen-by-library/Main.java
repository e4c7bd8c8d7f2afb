/** Parts of the library that look for a class, a field or a resource by who is calling. */
public class Main {
    public static void main(String[] args) throws Exception {
        Loader.receive();
        new Loader().create("Plugin", Runnable.class).run();
    }
}
