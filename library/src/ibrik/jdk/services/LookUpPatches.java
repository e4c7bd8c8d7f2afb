package ibrik.jdk.services;

import ibrik.patch.LooksUp;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Keep;
import java.beans.BeanInfo;
import java.util.Map;

/** Tells the builder what the JDK's other modules find by reflection. */
final class LookUpPatches {
    private LookUpPatches() {}

    @Patch("java.beans.Introspector")
    static class Beans {
        @Shadow @LooksUp(LooksUp.METHODS)
        public static native BeanInfo getBeanInfo(Class<?> type);

        @Shadow @LooksUp(LooksUp.METHODS)
        public static native BeanInfo getBeanInfo(Class<?> type, int flags);

        @Shadow @LooksUp(LooksUp.METHODS)
        public static native BeanInfo getBeanInfo(Class<?> type, Class<?> stop);

        @Shadow @LooksUp(LooksUp.METHODS)
        public static native BeanInfo getBeanInfo(Class<?> type, Class<?> stop, int flags);
    }

    @Patch("java.util.random.RandomGeneratorFactory")
    static final class Generators {
        @Original("getFactoryMap")
        private static native Map<String, Object> findAll();

        @Replace
        private static Map<String, Object> getFactoryMap() {
            Keep.matching("jdk.random.*#<init>");
            Keep.matching("java.util.Random#<init>");
            Keep.matching("java.util.SplittableRandom#<init>");
            Keep.matching("java.security.SecureRandom#<init>");
            return findAll();
        }
    }
}
