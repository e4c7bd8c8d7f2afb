package ibrik.jdk.security;

import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import java.io.File;
import java.security.KeyStore.LoadStoreParameter;
import java.security.Provider;
import java.security.SecureRandomParameters;
import java.security.cert.CertStoreParameters;

/** The ways to ask for a service by name. Each tells {@code ibrik.security.Uses}, at build time. */
final class EnginePatches {
    private static final String USES = "ibrik/security/Uses.";

    private EnginePatches() {}

    @Patch("java.security.MessageDigest")
    static final class MessageDigest {
        @Shadow @OnUse(USES + "messageDigest")
        static native MessageDigest getInstance(String name);
        @Shadow @OnUse(USES + "messageDigest")
        static native MessageDigest getInstance(String name, String provider);
        @Shadow @OnUse(USES + "messageDigest")
        static native MessageDigest getInstance(String name, Provider provider);
    }

    @Patch("java.security.Signature")
    static final class Signature {
        @Shadow @OnUse(USES + "signature")
        static native Signature getInstance(String name);
        @Shadow @OnUse(USES + "signature")
        static native Signature getInstance(String name, String provider);
        @Shadow @OnUse(USES + "signature")
        static native Signature getInstance(String name, Provider provider);
    }

    @Patch("java.security.KeyFactory")
    static final class KeyFactory {
        @Shadow @OnUse(USES + "keyFactory")
        static native KeyFactory getInstance(String name);
        @Shadow @OnUse(USES + "keyFactory")
        static native KeyFactory getInstance(String name, String provider);
        @Shadow @OnUse(USES + "keyFactory")
        static native KeyFactory getInstance(String name, Provider provider);
    }

    @Patch("java.security.KeyPairGenerator")
    static final class KeyPairGenerator {
        @Shadow @OnUse(USES + "keyPairGenerator")
        static native KeyPairGenerator getInstance(String name);
        @Shadow @OnUse(USES + "keyPairGenerator")
        static native KeyPairGenerator getInstance(String name, String provider);
        @Shadow @OnUse(USES + "keyPairGenerator")
        static native KeyPairGenerator getInstance(String name, Provider provider);
    }

    @Patch("java.security.AlgorithmParameters")
    static final class AlgorithmParameters {
        @Shadow @OnUse(USES + "algorithmParameters")
        static native AlgorithmParameters getInstance(String name);
        @Shadow @OnUse(USES + "algorithmParameters")
        static native AlgorithmParameters getInstance(String name, String provider);
        @Shadow @OnUse(USES + "algorithmParameters")
        static native AlgorithmParameters getInstance(String name, Provider provider);
    }

    @Patch("java.security.AlgorithmParameterGenerator")
    static final class AlgorithmParameterGenerator {
        @Shadow @OnUse(USES + "algorithmParameterGenerator")
        static native AlgorithmParameterGenerator getInstance(String name);
        @Shadow @OnUse(USES + "algorithmParameterGenerator")
        static native AlgorithmParameterGenerator getInstance(String name, String provider);
        @Shadow @OnUse(USES + "algorithmParameterGenerator")
        static native AlgorithmParameterGenerator getInstance(String name, Provider provider);
    }

    @Patch("java.security.KeyStore")
    static final class KeyStore {
        @Shadow @OnUse(USES + "keyStore")
        static native KeyStore getInstance(String name);
        @Shadow @OnUse(USES + "keyStore")
        static native KeyStore getInstance(String name, String provider);
        @Shadow @OnUse(USES + "keyStore")
        static native KeyStore getInstance(String name, Provider provider);
        @Shadow @OnUse(USES + "anyKeyStore")
        static native KeyStore getInstance(File file, char[] password);
        @Shadow @OnUse(USES + "anyKeyStore")
        static native KeyStore getInstance(File file, LoadStoreParameter how);
    }

    @Patch("java.security.SecureRandom")
    static final class SecureRandom {
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name);
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name, String provider);
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name, Provider provider);
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name, SecureRandomParameters how);
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name, SecureRandomParameters how, String provider);
        @Shadow @OnUse(USES + "secureRandom")
        static native SecureRandom getInstance(String name, SecureRandomParameters how, Provider provider);
        @Shadow @OnUse(USES + "strongRandom")
        static native SecureRandom getInstanceStrong();
    }

    @Patch("java.security.cert.CertificateFactory")
    static final class CertificateFactory {
        @Shadow @OnUse(USES + "certificateFactory")
        static native CertificateFactory getInstance(String name);
        @Shadow @OnUse(USES + "certificateFactory")
        static native CertificateFactory getInstance(String name, String provider);
        @Shadow @OnUse(USES + "certificateFactory")
        static native CertificateFactory getInstance(String name, Provider provider);
    }

    @Patch("java.security.cert.CertPathValidator")
    static final class CertPathValidator {
        @Shadow @OnUse(USES + "certPathValidator")
        static native CertPathValidator getInstance(String name);
        @Shadow @OnUse(USES + "certPathValidator")
        static native CertPathValidator getInstance(String name, String provider);
        @Shadow @OnUse(USES + "certPathValidator")
        static native CertPathValidator getInstance(String name, Provider provider);
    }

    @Patch("java.security.cert.CertPathBuilder")
    static final class CertPathBuilder {
        @Shadow @OnUse(USES + "certPathBuilder")
        static native CertPathBuilder getInstance(String name);
        @Shadow @OnUse(USES + "certPathBuilder")
        static native CertPathBuilder getInstance(String name, String provider);
        @Shadow @OnUse(USES + "certPathBuilder")
        static native CertPathBuilder getInstance(String name, Provider provider);
    }

    @Patch("java.security.cert.CertStore")
    static final class CertStore {
        @Shadow @OnUse(USES + "certStore")
        static native CertStore getInstance(String name, CertStoreParameters how);
        @Shadow @OnUse(USES + "certStore")
        static native CertStore getInstance(String name, CertStoreParameters how, String provider);
        @Shadow @OnUse(USES + "certStore")
        static native CertStore getInstance(String name, CertStoreParameters how, Provider provider);
    }

    @Patch("javax.crypto.Cipher")
    static final class Cipher {
        @Shadow @OnUse(USES + "cipher")
        static native Cipher getInstance(String name);
        @Shadow @OnUse(USES + "cipher")
        static native Cipher getInstance(String name, String provider);
        @Shadow @OnUse(USES + "cipher")
        static native Cipher getInstance(String name, Provider provider);
    }

    @Patch("javax.crypto.Mac")
    static final class Mac {
        @Shadow @OnUse(USES + "mac")
        static native Mac getInstance(String name);
        @Shadow @OnUse(USES + "mac")
        static native Mac getInstance(String name, String provider);
        @Shadow @OnUse(USES + "mac")
        static native Mac getInstance(String name, Provider provider);
    }

    @Patch("javax.crypto.KeyGenerator")
    static final class KeyGenerator {
        @Shadow @OnUse(USES + "keyGenerator")
        static native KeyGenerator getInstance(String name);
        @Shadow @OnUse(USES + "keyGenerator")
        static native KeyGenerator getInstance(String name, String provider);
        @Shadow @OnUse(USES + "keyGenerator")
        static native KeyGenerator getInstance(String name, Provider provider);
    }

    @Patch("javax.crypto.KeyAgreement")
    static final class KeyAgreement {
        @Shadow @OnUse(USES + "keyAgreement")
        static native KeyAgreement getInstance(String name);
        @Shadow @OnUse(USES + "keyAgreement")
        static native KeyAgreement getInstance(String name, String provider);
        @Shadow @OnUse(USES + "keyAgreement")
        static native KeyAgreement getInstance(String name, Provider provider);
    }

    @Patch("javax.crypto.SecretKeyFactory")
    static final class SecretKeyFactory {
        @Shadow @OnUse(USES + "secretKeyFactory")
        static native SecretKeyFactory getInstance(String name);
        @Shadow @OnUse(USES + "secretKeyFactory")
        static native SecretKeyFactory getInstance(String name, String provider);
        @Shadow @OnUse(USES + "secretKeyFactory")
        static native SecretKeyFactory getInstance(String name, Provider provider);
    }

    @Patch("javax.crypto.KEM")
    static final class KEM {
        @Shadow @OnUse(USES + "kem")
        static native KEM getInstance(String name);
        @Shadow @OnUse(USES + "kem")
        static native KEM getInstance(String name, String provider);
        @Shadow @OnUse(USES + "kem")
        static native KEM getInstance(String name, Provider provider);
    }

    @Patch("java.security.Security")
    static final class Listings {
        @Shadow @OnUse(USES + "type")
        static native java.util.Set<String> getAlgorithms(String type);
        @Shadow @OnUse(USES + "everything")
        static native Provider[] getProviders(String filter);
        @Shadow @OnUse(USES + "everything")
        static native Provider[] getProviders(java.util.Map<String, String> filter);
    }
}
