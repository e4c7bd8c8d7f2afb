import java.security.*;
import java.security.spec.*;
import java.util.*;
import java.util.concurrent.Callable;
import javax.crypto.*;
import javax.crypto.spec.*;

/** The JDK's providers and a program's own. Keys come from a seeded generator, so that all bytes are known. */
public class Main {
    static final byte[] TEXT = "A message that is longer than two blocks.".getBytes();

    public static class Sum extends MessageDigestSpi {
        byte sum;
        protected void engineUpdate(byte value) { sum += value; }
        protected void engineUpdate(byte[] bytes, int from, int count) { while (count-- > 0) sum += bytes[from++]; }
        protected byte[] engineDigest() { return new byte[] {sum}; }
        protected void engineReset() { sum = 0; }
    }

    static void show(String name, Callable<Object> question) {
        Object answer;
        try {
            answer = question.call();
        } catch (Exception failure) {
            answer = failure;
        }
        System.out.println(name + ": " + (answer instanceof byte[] bytes ? bytes.length + " " + Arrays.hashCode(bytes) : answer));
    }

    static SecureRandom seeded() throws Exception {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(8);
        return random;
    }

    static byte[] roundTrip(Cipher cipher, Key key, AlgorithmParameterSpec how) throws Exception {
        cipher.init(Cipher.ENCRYPT_MODE, key, how);
        byte[] secret = cipher.doFinal(TEXT);
        Cipher back = Cipher.getInstance(cipher.getAlgorithm(), cipher.getProvider());
        back.init(Cipher.DECRYPT_MODE, key, how);
        return Arrays.equals(back.doFinal(secret), TEXT) ? secret : null;
    }

    static byte[] sign(Signature signature, KeyPair pair) throws Exception {
        signature.initSign(pair.getPrivate(), seeded());
        signature.update(TEXT);
        byte[] signed = signature.sign();
        signature.initVerify(pair.getPublic());
        signature.update(TEXT);
        return signature.verify(signed) ? signed : null;
    }

    static KeyPair pair(KeyPairGenerator generator, int bits) throws Exception {
        generator.initialize(bits, seeded());
        return generator.generateKeyPair();
    }

    public static void main(String[] arguments) throws Exception {
        show("digests", () -> Security.getAlgorithms("MessageDigest").containsAll(List.of("MD2", "SHA-512/224", "SHA3-384")));
        show("alias", () -> MessageDigest.getInstance("sha256", "SUN") + " " + MessageDigest.getInstance("2.16.840.1.101.3.4.2.1").getDigestLength());
        show("wrong provider", () -> MessageDigest.getInstance("MD5", "SunJCE"));
        show("no provider", () -> Mac.getInstance("HmacMD5", "None"));
        KeyGenerator keys = KeyGenerator.getInstance("AES");
        keys.init(256, seeded());
        SecretKey key = keys.generateKey();
        show("HMAC", () -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(key);
            return mac.doFinal(TEXT);
        });
        show("PBKDF2", () -> SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(new PBEKeySpec("word".toCharArray(), TEXT, 9, 256)).getEncoded());
        show("CBC", () -> roundTrip(Cipher.getInstance("aes/cbc/PKCS5Padding"), key, new IvParameterSpec(TEXT, 0, 16)));
        show("GCM", () -> roundTrip(Cipher.getInstance("AES/GCM/NoPadding"), key, new GCMParameterSpec(128, TEXT, 0, 12)));
        show("ChaCha20", () -> roundTrip(Cipher.getInstance("ChaCha20-Poly1305"), new SecretKeySpec(TEXT, 0, 32, "ChaCha20"), new IvParameterSpec(TEXT, 0, 12)));
        show("no mode", () -> Cipher.getInstance("AES/None/NoPadding"));
        show("short key", () -> roundTrip(Cipher.getInstance("AES"), new SecretKeySpec(TEXT, 0, 5, "AES"), null));
        show("limit", () -> Cipher.getMaxAllowedKeyLength("AES"));
        KeyPair curve = pair(KeyPairGenerator.getInstance("EC"), 256);
        show("ECDSA", () -> sign(Signature.getInstance("SHA256withECDSA"), curve));
        show("encoded", () -> KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(curve.getPublic().getEncoded())).equals(curve.getPublic()));
        show("Ed25519", () -> sign(Signature.getInstance("Ed25519"), pair(KeyPairGenerator.getInstance("Ed25519"), 255)));
        show("X25519", () -> {
            KeyPair own = pair(KeyPairGenerator.getInstance("X25519"), 255);
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(own.getPrivate());
            agreement.doPhase(own.getPublic(), true);
            return agreement.generateSecret();
        });
        show("RSA", () -> sign(Signature.getInstance("SHA256withRSA"), pair(KeyPairGenerator.getInstance("RSA"), 512)).length);
        show("default", () -> new SecureRandom().getAlgorithm() + " " + new SecureRandom().getProvider());

        Provider own = new Provider("Own", "1.0", "") {{
            put("MessageDigest.MD5", "Main$Sum");
            putService(new Service(this, "MessageDigest", "Sum", Sum.class.getName(), List.of("Total"), null));
        }};
        show("added", () -> Security.insertProviderAt(own, 1) + " " + MessageDigest.getInstance("total").digest(TEXT)[0]);
        show("preferred", () -> MessageDigest.getInstance("MD5").getProvider());
        Security.removeProvider("Own");
        show("removed", () -> MessageDigest.getInstance("MD5").getProvider());
    }
}
