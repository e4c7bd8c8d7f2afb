package ibrik.jdk.security;

import ibrik.jdk.security.SecurityPatches.Providers;
import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.security.BoardRandom;
import ibrik.security.Catalog;
import ibrik.security.Entropy;
import java.io.File;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.SecureRandomSpi;

/** Every seed comes from {@link Entropy}. Making a generator draws none, so that works on any board. */
final class SecureRandomPatches {
    private SecureRandomPatches() {}

    @Patch("java.security.SecureRandom")
    static final class Generator {
        @Shadow private Provider provider;
        @Shadow private SecureRandomSpi secureRandomSpi;
        @Shadow private String algorithm;

        @Replace
        private void getDefaultPRNG(boolean hasSeed, byte[] seed) throws NoSuchAlgorithmException {
            ServicePatch own = Providers.isChanged ? preferredService() : null;
            provider = own == null ? Catalog.SUN : own.getProvider();
            secureRandomSpi = own == null ? new BoardRandom() : (SecureRandomSpi) own.newInstance(null);
            if (hasSeed) {
                ((Engine) (Object) secureRandomSpi).engineSetSeed(seed);
            }
            if (((Object) this).getClass() == SecureRandom.class) {
                algorithm = own == null ? BoardRandom.ALGORITHM : own.getAlgorithm();
            }
        }

        /** That of a provider which the program has put first, or null. */
        @Add
        private static ServicePatch preferredService() {
            for (Provider candidate : Providers.getFullProviderList().toArray()) {
                ServicePatch service = ProviderPatch.of(candidate).getDefaultSecureRandomService();
                if (service != null || candidate == Catalog.SUN) {
                    return service;
                }
            }
            return null;
        }

        /** A lock too many costs less than the provider's table. */
        @Replace
        private boolean getThreadSafe() {
            return false;
        }
    }

    @Patch("java.security.SecureRandomSpi")
    abstract static class Engine {
        @Shadow
        abstract void engineSetSeed(byte[] seed);
    }

    @Patch("sun.security.provider.SeedGenerator")
    abstract static class Seeds {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        public static void generateSeed(byte[] seed) {
            Entropy.fillAfresh(seed);
        }

        /** The JDK adds the time and the names of things to a real seed. */
        @Replace
        static byte[] getSystemEntropy() {
            return new byte[0];
        }
    }

    /** With these the JDK offers its native generators, and {@link Catalog} puts ours behind them. */
    @Patch("sun.security.provider.NativePRNG")
    static final class Native {
        @Replace
        private static Devices initIO(Variant variant) {
            return new Devices(null, null);
        }
    }

    @Patch("sun.security.provider.NativePRNG$Variant")
    static final class Variant {}

    @Patch("sun.security.provider.NativePRNG$RandomIO")
    static final class Devices {
        @Replace
        private Devices(File seeds, File bytes) {}
    }
}
