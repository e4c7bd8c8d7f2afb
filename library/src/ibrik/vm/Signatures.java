package ibrik.vm;

import ibrik.app.AppException;

/**
 * The check that all code passes which has come over the console link. The requests and the verdicts
 * are those of {@code kernel/src/open/signatures.rs}, so only an open world may ask.
 */
public final class Signatures {
    /** What the bytes are. A signature for one fits no other. */
    public static final int APP = -2;
    public static final int REDEFINITION = -3;

    private static final int UNSIGNED = -1;
    private static final int OTHER_KEY = -2;
    private static final int MISMATCH = -3;

    private Signatures() {}

    /** Throws if this firmware has a key that has not signed {@code file} for {@code purpose}. */
    public static void check(int purpose, byte[] file) {
        int verdict = Kernel.link(purpose, 0, file.length, file);
        if (verdict == 0) {
            return;
        }
        String remedy = "; give --sign the private half of the firmware's --public-key";
        throw new AppException(AppException.Reason.UNSIGNED, switch (verdict) {
            case UNSIGNED -> "the firmware takes only signed code, and this is not signed" + remedy;
            case OTHER_KEY -> "the code is signed with another key than the firmware's" + remedy;
            case MISMATCH -> "the code was changed after it was signed; build it again, with --sign";
            default -> "the signature is of a version that the firmware does not know;"
                    + " sign it with the ibrik that built the firmware";
        });
    }
}
