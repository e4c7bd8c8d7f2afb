package ibrik.vm;

/**
 * The check that all code passes which has come over the console link. The requests and the verdicts
 * are those of {@code kernel/src/open/signatures.rs}, so only an open world may ask.
 */
public final class Signatures {
    /** What the bytes are. A signature for one fits no other. */
    public static final int APP = -2;
    public static final int REDEFINITION = -3;

    private static final int HAS_KEY = -1;

    private static final int UNSIGNED = -1;
    private static final int OTHER_KEY = -2;
    private static final int MISMATCH = -3;

    private Signatures() {}

    public static boolean hasKey() {
        return Kernel.link(HAS_KEY, 0, 0, null) != 0;
    }

    /**
     * Gives how many of the bytes come before their signature, which is all if they have none.
     *
     * @throws SecurityException if this firmware has a key that has not signed them for {@code purpose}
     */
    public static int check(int purpose, byte[] bytes, int start, int length) {
        if ((start | length) < 0 || length > bytes.length - start) {
            throw new IndexOutOfBoundsException();
        }
        int verdict = Kernel.link(purpose, start, length, bytes);
        if (verdict >= 0) {
            return verdict;
        }
        throw new SecurityException(switch (verdict) {
            case UNSIGNED -> "the firmware takes only signed code, and this is not signed"
                    + "\n  help: give --sign the private half of the firmware's --public-key";
            case OTHER_KEY -> "it is signed with another key than the firmware's"
                    + "\n  help: give --sign the private half of the firmware's --public-key";
            case MISMATCH -> "its signature does not fit it, so it was changed after it was signed"
                    + "\n  help: build it again, with --sign";
            default -> "its signature is of a version that the firmware does not know"
                    + "\n  help: sign it with the ibrik that built the firmware";
        });
    }
}
