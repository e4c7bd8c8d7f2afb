package ibrik.jdk.reflect;

import ibrik.patch.Name;
import ibrik.patch.OnBoard;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Build;
import ibrik.vm.Frames;
import ibrik.vm.Hooks;
import ibrik.vm.reflect.Access;
import ibrik.vm.reflect.Description;
import ibrik.vm.reflect.Uses;
import java.io.ObjectInputFilter;
import java.lang.reflect.Constructor;
import java.security.ProtectionDomain;
import java.util.ResourceBundle;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;

/** The JDK's object streams, without the logger and the security properties. */
final class SerializationPatches {
    private SerializationPatches() {}

    @Patch("java.io.ObjectStreamClass")
    static final class Descriptor {
        @Replace
        private static void initNative() {}

        @Original("lookup")
        private static native Descriptor find(Class<?> type, boolean evenIfNotSerializable);

        @Replace
        static Descriptor lookup(Class<?> type, boolean evenIfNotSerializable) {
            Uses.serializes();
            return find(type, evenIfNotSerializable);
        }

        @Replace
        private static boolean hasStaticInitializer(Class<?> type) {
            return Description.of(type).hasInitializer();
        }

        @Replace
        private static boolean packageEquals(Class<?> one, Class<?> other) {
            return Access.isSamePackage(one, other);
        }

        @Replace
        private ProtectionDomain[] getProtectionDomains(Constructor<?> constructor, Class<?> type) {
            return null;
        }
    }

    @Patch("java.io.ObjectInputStream")
    static final class Input {
        /** Each constructor that takes a stream calls this. Its check is a security manager's. */
        @Replace
        private void verifySubclass() {
            Uses.deserializes();
        }

        @Replace
        private static ClassLoader latestUserDefinedLoader() {
            ClassLoader loader = Build.isOpenWorld() ? Frames.callingLoader() : null;
            return loader != null ? loader : ClassLoader.getSystemClassLoader();
        }
    }

    @Patch("java.io.ObjectInputStream$Logging")
    static final class Logging {
        @Replace
        @Name("<clinit>")
        static void initialize() {}
    }

    /** On the board, because {@code -Djdk.serialFilter} is given at launch. */
    @OnBoard
    @Patch("java.io.ObjectInputFilter$Config")
    static final class Filters {
        @Shadow private static Object serialFilterLock;
        @Shadow private static System.Logger configLog;
        @Shadow private static AtomicBoolean filterFactoryNoReplace;
        @Shadow private static ObjectInputFilter serialFilter;
        @Shadow private static BinaryOperator<ObjectInputFilter> serialFilterFactory;

        @Shadow
        public static native ObjectInputFilter createFilter(String pattern);

        @Replace
        @Name("<clinit>")
        @SuppressWarnings("unchecked")
        static void initialize() {
            serialFilterLock = new Object();
            configLog = new Silent();
            filterFactoryNoReplace = new AtomicBoolean();
            serialFilterFactory = (BinaryOperator<ObjectInputFilter>) (Object) new Factory();
            String pattern = System.getProperty("jdk.serialFilter");
            serialFilter = pattern == null ? null : createFilter(pattern);
            if (System.getProperty("jdk.serialFilterFactory") != null) {
                throw Hooks.unsupported("The property jdk.serialFilterFactory");
            }
        }
    }

    private static final class Silent implements System.Logger {
        @Override
        public String getName() {
            return "java.io.serialization";
        }

        @Override
        public boolean isLoggable(Level level) {
            return false;
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {}

        @Override
        public void log(Level level, ResourceBundle bundle, String format, Object... values) {}
    }

    @Patch("java.io.ObjectInputFilter$Config$BuiltinFilterFactory")
    static final class Factory {}
}
