package ibrik.security;

import java.security.SecureRandomSpi;

/** What stands behind the default {@code SecureRandom}, under the name that Linux's has. */
@SuppressWarnings("serial")
public final class BoardRandom extends SecureRandomSpi {
    public static final String ALGORITHM = "NativePRNG";

    @Override
    protected void engineSetSeed(byte[] seed) {
        Entropy.stir(seed);
    }

    @Override
    protected void engineNextBytes(byte[] bytes) {
        Entropy.fill(bytes);
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
        byte[] seed = new byte[length];
        Entropy.fillAfresh(seed);
        return seed;
    }

    @Override
    public String toString() {
        return ALGORITHM;
    }
}
