package ibrik.jdk.internal;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.ReadOnly;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Classes;
import ibrik.vm.Outside;
import ibrik.vm.SystemProperties;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.JavaUtilCollectionAccess;

/** What the JDK asks of a JVM that has booted: there is no archive. */
final class VmPatches {
    private VmPatches() {}

    @Patch("jdk.internal.misc.VM")
    static final class Vm {
        @Add private static final int BOOTED = 4;

        @Replace
        private static void initialize() {}

        @Replace
        public static int initLevel() {
            return BOOTED;
        }

        @Replace
        public static boolean isBooted() {
            return true;
        }

        @Replace
        public static String getSavedProperty(String key) {
            return SystemProperties.get(key);
        }

        @Replace
        public static long getNanoTimeAdjustment(long epochSeconds) {
            return Outside.wallTime() - epochSeconds * 1_000_000_000;
        }
    }

    @Patch("jdk.internal.misc.CDS")
    static final class Archive {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        public static void initializeFromArchive(Class<?> type) {}

        /** Any seed but zero fixes the order of {@code Set.of} and {@code Map.of}. */
        @Replace
        public static long getRandomSeedForDumping() {
            return 1;
        }
    }

    /** The same on every board, so that one snapshot suits all. The rest stay zero or false. */
    @Patch("jdk.internal.misc.UnsafeConstants")
    static final class Constants {
        @Shadow static int ADDRESS_SIZE0;
        @Shadow static int PAGE_SIZE;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            ADDRESS_SIZE0 = 8; // see ibrik.vm.Block
            PAGE_SIZE = 4096;
        }
    }

    @Patch("jdk.internal.misc.ScopedMemoryAccess")
    static final class Scopes {
        @Replace
        private static void registerNatives() {}
    }

    @Patch("jdk.internal.access.SharedSecrets")
    static final class Secrets {
        @Shadow @ReadOnly private static JavaLangAccess javaLangAccess;

        @Replace
        private static void ensureClassInitialized(Class<?> type) {
            Classes.ensureInitialized(type);
        }

        @Replace
        public static JavaUtilCollectionAccess getJavaUtilCollectionAccess() {
            return TrustedLists.ACCESS;
        }

        @Original("getJavaUtilCollectionAccess")
        static native JavaUtilCollectionAccess loadCollectionAccess();
    }

    /** Finds the access by name once, at build time. */
    static final class TrustedLists {
        static final JavaUtilCollectionAccess ACCESS = Secrets.loadCollectionAccess();

        private TrustedLists() {}
    }
}
