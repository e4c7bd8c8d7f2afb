package ibrik.jdk.security;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Inputs;
import ibrik.security.Catalog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.AlgorithmParameterGeneratorSpi;
import java.security.AlgorithmParametersSpi;
import java.security.KeyStoreSpi;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Objects;
import java.util.Properties;

/** The list of providers is made at build time. No jar is verified, and no policy limits a key. */
final class SecurityPatches {
    private SecurityPatches() {}

    @Patch("java.security.Security")
    static final class Settings {
        @Shadow private static Properties props;
        @Shadow private static Properties initialSecurityProperties;

        @Replace
        private static void initialize() throws IOException {
            byte[] file = Inputs.jdkFile("conf/security/java.security");
            props = new Properties();
            if (file != null) {
                props.load(new ByteArrayInputStream(file));
            }
            props.keySet().removeIf(key -> ((String) key).startsWith("security.provider."));
            props.put("securerandom.source", "file:/dev/random");
            props.put("securerandom.strongAlgorithms", "NativePRNGBlocking:SUN,DRBG:SUN");
            initialSecurityProperties = (Properties) props.clone();
        }

        @Replace
        private static void invalidateSMCache(String key) {}

        /** The other engines name their own. */
        @Replace
        private static Class<?> getSpiClass(String type) {
            return type.equals("KeyStore") ? KeyStoreSpi.class
                    : type.equals("AlgorithmParameters") ? AlgorithmParametersSpi.class
                    : type.equals("AlgorithmParameterGenerator") ? AlgorithmParameterGeneratorSpi.class
                    : null;
        }
    }

    @Patch("sun.security.jca.ProviderList")
    static final class ProviderList {
        @Shadow
        static native ProviderList newList(Provider... providers);

        @Shadow
        native Provider[] toArray();
    }

    @Patch("sun.security.jca.ProviderConfig")
    static final class Entry {
        @Shadow private Provider provider;

        @Replace
        Provider getProvider() {
            return provider;
        }
    }

    @Patch("sun.security.jca.Providers")
    static final class Providers {
        @Shadow private static ProviderList providerList;
        /** Constant in a program that adds and removes none. */
        @Add static volatile boolean isChanged;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            providerList = ProviderList.newList(Catalog.PROVIDERS);
        }

        @Original("setProviderList")
        private static native void changeList(ProviderList list);

        @Replace
        public static void setProviderList(ProviderList list) {
            isChanged = true;
            changeList(list);
        }

        @Replace
        public static ProviderList getFullProviderList() {
            return providerList;
        }

        @Replace
        public static Provider getSunProvider() {
            return Catalog.SUN;
        }

        @Replace
        public static Object startJarVerification() {
            return null;
        }

        @Replace
        public static void stopJarVerification(Object saved) {}
    }

    @Patch("sun.security.jca.GetInstance$Instance")
    static final class Instance {}

    @Patch("sun.security.jca.GetInstance")
    static final class Lookup {
        @Shadow
        static native Provider.Service getService(String type, String name);

        @Shadow
        static native Instance getInstance(Provider.Service service, Class<?> engine);

        @Original("getInstance")
        private static native Instance tryEachProvider(String type, Class<?> engine, String name);

        /** The JDK's providers never need another to fall back on. */
        @Replace
        public static Instance getInstance(String type, Class<?> engine, String name) {
            return Providers.isChanged ? tryEachProvider(type, engine, name) : getInstance(getService(type, name), engine);
        }
    }

    /** Few JDKs disable any algorithm, and the check brings maps and Unicode's tables with it. */
    @Patch("sun.security.util.CryptoAlgorithmConstraints")
    static final class Constraints {
        @Original("permits")
        private static native boolean isNotDisabled(String type, String name);

        @Replace
        public static boolean permits(String type, String name) {
            return Disabled.NONE || isNotDisabled(type, name);
        }
    }

    static final class Disabled {
        private static final String LIST = Security.getProperty("jdk.crypto.disabledAlgorithms");
        static final boolean NONE = LIST == null || LIST.isEmpty();

        private Disabled() {}
    }

    @Patch("javax.crypto.JceSecurity")
    static final class Jurisdiction {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        static Exception getVerificationResult(Provider provider) {
            return null;
        }
    }

    @Patch("javax.crypto.CryptoPermission")
    static class Permission {}

    @Patch("javax.crypto.CryptoAllPermission")
    static final class Unlimited extends Permission {
        @Shadow private static Unlimited INSTANCE;
    }

    @Patch("javax.crypto.Cipher")
    static final class Limits {
        @Shadow
        private static native String[] tokenizeTransformation(String name) throws NoSuchAlgorithmException;

        @Replace
        private static Permission getConfiguredPermission(String name) throws NoSuchAlgorithmException {
            tokenizeTransformation(Objects.requireNonNull(name));
            return Unlimited.INSTANCE;
        }
    }

    @Patch("javax.crypto.Cipher$Transform")
    static final class Transformation {
        @Add private static final int NO = 0;
        @Add private static final int MAYBE = 1;
        @Add private static final int YES = 2;

        @Original("supports")
        private static native int supportsByPattern(ServicePatch service, String attribute, String value);

        /** The JDK's own patterns are only lists of words, which need no regular expressions. */
        @Replace
        private static int supports(ServicePatch service, String attribute, String value) {
            if (service.maker == null) {
                return supportsByPattern(service, attribute, value);
            }
            String words = value == null ? null : service.getAttribute(attribute);
            if (words == null) {
                return value == null ? YES : MAYBE;
            }
            for (int start = 0, end; start < words.length(); start = end + 1) {
                end = words.indexOf('|', start);
                end = end < 0 ? words.length() : end;
                if (ServicePatch.isSame(words, start, end, value)) {
                    return YES;
                }
            }
            return NO;
        }
    }

    @Patch("jdk.internal.event.EventHelper")
    static final class Events {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        public static boolean isLoggingSecurity() {
            return false;
        }
    }
}
