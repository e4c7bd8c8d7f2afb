package ibrik.jdk.security;

import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Keep;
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
