package ibrik.jdk.security;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Keep;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The little that the providers' algorithms need changed. */
final class ImplementationPatches {
    private ImplementationPatches() {}

    /** The JDK's views check their exact types, which brings {@code MethodType} to every digest. */
    @Patch("sun.security.provider.ByteArrayAccess$BE")
    static final class BigEndian {
        @Shadow static VarHandle INT_ARRAY;
        @Shadow static VarHandle LONG_ARRAY;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            INT_ARRAY = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
            LONG_ARRAY = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
        }
    }

    @Patch("sun.security.provider.ByteArrayAccess$LE")
    static final class LittleEndian {
        @Shadow static VarHandle INT_ARRAY;
        @Shadow static VarHandle LONG_ARRAY;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            INT_ARRAY = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
            LONG_ARRAY = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
        }
    }

    @Patch("javax.security.auth.x500.X500Principal")
    static final class Principal {
        @Shadow private DistinguishedName thisX500Name;

        @Shadow
        Principal(DistinguishedName name) {}
    }

    /** The JDK reaches from this package into that of principals by reflection. */
    @Patch("sun.security.x509.X500Name")
    static final class DistinguishedName {
        @Shadow private Principal x500Principal;

        @Replace
        public Principal asX500Principal() {
            if (x500Principal == null) {
                x500Principal = new Principal(this);
            }
            return x500Principal;
        }

        @Replace
        public static DistinguishedName asX500Name(Principal principal) {
            principal.thisX500Name.x500Principal = principal;
            return principal.thisX500Name;
        }
    }

    @Patch("sun.security.x509.X500Name$1")
    static final class PrincipalMembers {
        @Replace
        public Object[] run() {
            return new Object[2];
        }
    }

    /** The usual key stores make the one for either format by reflection. */
    @Patch("sun.security.util.KeyStoreDelegator")
    static final class Formats {
        @Original("engineLoad")
        private native void load(InputStream stream, char[] password);

        @Original("engineProbe")
        private native boolean probe(InputStream stream);

        @Replace
        public void engineLoad(InputStream stream, char[] password) {
            keepBoth();
            load(stream, password);
        }

        @Replace
        public boolean engineProbe(InputStream stream) {
            keepBoth();
            return probe(stream);
        }

        @Add
        private static void keepBoth() {
            Keep.matching("sun.security.pkcs12.PKCS12KeyStore#<init>()");
            Keep.matching("sun.security.provider.JavaKeyStore$JKS#<init>()");
        }
    }

    @Patch("sun.security.x509.OIDMap$OIDInfo")
    static final class Extensions {
        @Original("getClazz")
        private native Class<?> findClass();

        /** A certificate's extensions are made by reflection. */
        @Replace
        Class<?> getClazz() {
            Keep.matching("sun.security.x509.*Extension#<init>");
            return findClass();
        }
    }
}
