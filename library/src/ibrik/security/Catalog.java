package ibrik.security;

import ibrik.jdk.security.ProviderPatch;
import ibrik.jdk.security.ServicePatch;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import ibrik.platform.Inputs;
import java.security.Provider;
import java.security.SecureRandomParameters;
import java.security.cert.CertStoreParameters;
import java.util.function.Supplier;

/**
 * Chooses, at build time, which services of the JDK's providers are in the image.
 *
 * <p>The providers' own constructors run, so algorithms, aliases and attributes are those of the
 * user's JDK. But their services are only <i>offered</i>. One is <i>included</i> once live code may
 * ask for it, and is then given a {@link Maker} in place of reflection.
 */
public final class Catalog {
    public static final Provider SUN = new Sun();
    /** In the order of preference. */
    public static final Provider[] PROVIDERS = {SUN, new Rsa(), new Curves(), new Ciphers()};

    private Catalog() {}

    /** Makes a service's implementation. Most take no parameter. */
    public interface Maker {
        Object make(Object parameter) throws Exception;
    }

    /** Null stands for any type, or any name. It says whether there was such a service. */
    public static boolean include(String type, String name) {
        boolean isFound = false;
        for (Provider provider : PROVIDERS) {
            for (ServicePatch service : ProviderPatch.of(provider).offered) {
                if (service.answersTo(type, name)) {
                    isFound = true;
                    Maker maker = service.maker == null ? makerOf(service.getClassName()) : null;
                    if (maker != null) {
                        ProviderPatch.of(provider).include(service, maker);
                    }
                }
            }
        }
        return isFound;
    }

    private static Maker makerOf(String name) {
        if (name.startsWith("sun.security.provider.NativePRNG")) {
            return parameter -> {
                if (parameter != null) {
                    throw new IllegalArgumentException("Unsupported params: " + parameter.getClass());
                }
                return new BoardRandom();
            };
        }
        return switch (name) {
            case "sun.security.provider.DRBG" -> parameter -> new Drbg((SecureRandomParameters) parameter);
            case "sun.security.provider.certpath.CollectionCertStore" ->
                    parameter -> new Certificates((CertStoreParameters) parameter);
            default -> makerOf(implementation(name));
        };
    }

    /** Some providers put a dot before the name of a nested class. */
    private static Class<?> implementation(String name) {
        Class<?> found = Inputs.findClass(name);
        int dot = name.lastIndexOf('.');
        return found != null ? found : Inputs.findClass(name.substring(0, dot) + '$' + name.substring(dot + 1));
    }

    /** Null unless the class has a constructor without parameters. */
    static Maker makerOf(Class<?> type) {
        Supplier<?> constructor = type == null ? null : Inputs.constructor(type);
        return constructor == null ? null : parameter -> constructor.get();
    }

    @SuppressWarnings("serial")
    private abstract static class Named extends Provider {
        Named() {
            super(null, null, null);
        }
    }

    @Patch("sun.security.provider.Sun")
    @SuppressWarnings("serial")
    private static final class Sun extends Named {}

    @Patch("sun.security.rsa.SunRsaSign")
    @SuppressWarnings("serial")
    private static final class Rsa extends Named {}

    @Patch("sun.security.ec.SunEC")
    @SuppressWarnings("serial")
    private static final class Curves extends Named {}

    @Patch("com.sun.crypto.provider.SunJCE")
    @SuppressWarnings("serial")
    private static final class Ciphers extends Named {}

    @Patch("sun.security.provider.DRBG")
    private static final class Drbg {
        @Shadow
        Drbg(SecureRandomParameters parameters) {}
    }

    @Patch("sun.security.provider.certpath.CollectionCertStore")
    private static final class Certificates {
        @Shadow
        Certificates(CertStoreParameters parameters) {}
    }
}
