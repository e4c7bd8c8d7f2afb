package ibrik.security;

/**
 * Hears, at build time, of each live call that asks for a service. An argument is null unless it is a
 * constant, and then the call may mean any.
 */
final class Uses {
    private Uses() {}

    /** An engine's overloads pass their callers' names on to each other, and those are known. */
    private static void engine(String type, Class<?> caller, Object[] arguments) {
        if (!isEngine(type, caller)) {
            Catalog.include(type, (String) arguments[0]);
        }
    }

    private static boolean isEngine(String type, Class<?> caller) {
        String name = caller.getName();
        return name.endsWith('.' + type) && (name.startsWith("java.security.") || name.startsWith("javax.crypto."));
    }

    /** A service may be for a whole transformation, or take its mode or its padding as a setting. */
    static void cipher(Class<?> caller, Object[] arguments) {
        String name = (String) arguments[0];
        if (isEngine("Cipher", caller) || Catalog.include("Cipher", name)) {
            return;
        }
        for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
            Catalog.include("Cipher", name.substring(0, slash).trim());
        }
        int last = name.lastIndexOf('/');
        if (last >= 0) {
            Catalog.include("Cipher", name.substring(0, name.indexOf('/')) + '/' + name.substring(last));
            Catalog.include("Cipher", name.replace(" ", ""));
        } else {
            Catalog.include("Cipher", name.trim());
        }
    }

    static void signature(Class<?> caller, Object[] arguments) {
        engine("Signature", caller, arguments);
        if (!isEngine("Signature", caller) && (arguments[0] == null || "NONEwithRSA".equalsIgnoreCase((String) arguments[0]))) {
            Catalog.include("Cipher", "RSA");
        }
    }

    static void strongRandom(Class<?> caller, Object[] arguments) {
        Catalog.include("SecureRandom", null);
    }

    /** The JDK's engines come here too, with names that their own callers have given. */
    static void service(Class<?> caller, Object[] arguments) {
        if (isOutside(caller)) {
            Catalog.include((String) arguments[1], (String) arguments[2]);
        }
    }

    static void type(Class<?> caller, Object[] arguments) {
        Catalog.include((String) arguments[0], null);
    }

    static void everything(Class<?> caller, Object[] arguments) {
        if (isOutside(caller)) {
            Catalog.include(null, null);
        }
    }

    private static boolean isOutside(Class<?> caller) {
        String name = caller.getName();
        return !name.startsWith("java.security.") && !name.startsWith("sun.security.jca.")
                && !name.startsWith("javax.crypto.") && !name.startsWith("ibrik.security.");
    }

    static void messageDigest(Class<?> caller, Object[] arguments) {
        engine("MessageDigest", caller, arguments);
    }

    static void keyFactory(Class<?> caller, Object[] arguments) {
        engine("KeyFactory", caller, arguments);
    }

    static void keyPairGenerator(Class<?> caller, Object[] arguments) {
        engine("KeyPairGenerator", caller, arguments);
    }

    static void algorithmParameters(Class<?> caller, Object[] arguments) {
        engine("AlgorithmParameters", caller, arguments);
    }

    static void algorithmParameterGenerator(Class<?> caller, Object[] arguments) {
        engine("AlgorithmParameterGenerator", caller, arguments);
    }

    static void keyStore(Class<?> caller, Object[] arguments) {
        engine("KeyStore", caller, arguments);
    }

    static void secureRandom(Class<?> caller, Object[] arguments) {
        engine("SecureRandom", caller, arguments);
    }

    static void certificateFactory(Class<?> caller, Object[] arguments) {
        engine("CertificateFactory", caller, arguments);
    }

    static void certPathValidator(Class<?> caller, Object[] arguments) {
        engine("CertPathValidator", caller, arguments);
    }

    static void certPathBuilder(Class<?> caller, Object[] arguments) {
        engine("CertPathBuilder", caller, arguments);
    }

    static void certStore(Class<?> caller, Object[] arguments) {
        engine("CertStore", caller, arguments);
    }

    static void mac(Class<?> caller, Object[] arguments) {
        engine("Mac", caller, arguments);
    }

    static void keyGenerator(Class<?> caller, Object[] arguments) {
        engine("KeyGenerator", caller, arguments);
    }

    static void keyAgreement(Class<?> caller, Object[] arguments) {
        engine("KeyAgreement", caller, arguments);
    }

    static void secretKeyFactory(Class<?> caller, Object[] arguments) {
        engine("SecretKeyFactory", caller, arguments);
    }

    static void kem(Class<?> caller, Object[] arguments) {
        engine("KEM", caller, arguments);
    }

    static void anyKeyStore(Class<?> caller, Object[] arguments) {
        Catalog.include("KeyStore", null);
    }
}
