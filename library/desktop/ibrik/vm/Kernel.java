package ibrik.vm;

/** The kernel's services that the API calls, on a JVM that no loader has started. */
public final class Kernel {
    private Kernel() {}

    public static boolean isOnTrial() {
        return false;
    }

    public static void deferConfirmation() {}

    public static boolean confirm() {
        return true;
    }
}
