/** The app of `apps.rs`. */
public class Plugin extends Host.Tool implements Host.Greeter {
    private static final int[] SIZES = {2, 3};

    @Override public String greeting() { return "first"; }

    @Override public int size() { return SIZES[1]; }

    public static void main(String[] args) {
        Plugin plugin = new Plugin();
        switch (args[0]) {
            case "show" -> Host.show(plugin, plugin);
            case "throw" -> throw new IllegalStateException("no sensor");
            case "spin" -> spin();
            default -> { synchronized (Host.LOCK) { System.exit(plugin.size()); } }
        }
    }

    /** Only force ends it, and it leaves the firmware's lock held. Its loop starts in inlined code. */
    private static void spin() {
        synchronized (Host.LOCK) {
            while (true) {
                Thread.yield();
                SIZES[0]++;
            }
        }
    }
}
