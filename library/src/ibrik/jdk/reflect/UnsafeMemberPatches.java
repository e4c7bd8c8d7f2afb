package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.LooksUp;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Classes;
import ibrik.vm.reflect.Description;
import ibrik.vm.reflect.Members;
import ibrik.vm.reflect.Uses;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** The parts of {@code Unsafe} and of {@code sun.reflect} that stand on reflection. */
final class UnsafeMemberPatches {
    private UnsafeMemberPatches() {}

    @Patch("jdk.internal.misc.Unsafe")
    static final class Internal {
        @Replace
        private long objectFieldOffset0(Field field) {
            return offset(field, false);
        }

        @Replace
        private long staticFieldOffset0(Field field) {
            Uses.writesConstants();
            return offset(field, true);
        }

        @Replace
        private Object staticFieldBase0(Field field) {
            offset(field, true);
            return Description.of(field.getDeclaringClass()).staticBase();
        }

        @Add
        private static int offset(Field field, boolean isStatic) {
            if (Modifier.isStatic(field.getModifiers()) != isStatic) {
                throw new IllegalArgumentException();
            }
            return Members.offset(field);
        }

        @Replace
        public Object allocateInstance(Class<?> type) throws InstantiationException {
            return Members.allocate(type);
        }

        @Replace
        private boolean shouldBeInitialized0(Class<?> type) {
            return !Classes.isInitialized(type);
        }
    }

    @Patch("sun.misc.Unsafe")
    static final class Exported {
        @Replace
        public static Exported getUnsafe() {
            throw new SecurityException("Unsafe");
        }

        @Shadow
        @LooksUp(LooksUp.INSTANCES)
        public native Object allocateInstance(Class<?> type);

        @Shadow
        @LooksUp(LooksUp.CLASSES)
        public native void ensureClassInitialized(Class<?> type);
    }

    @Patch("sun.reflect.ReflectionFactory")
    static final class Factory {
        @Shadow
        @LooksUp(LooksUp.INSTANCES)
        public native Constructor<?> newConstructorForSerialization(
                Class<?> type, Constructor<?> inherited);

        @Replace
        public Constructor<?> newConstructorForSerialization(Class<?> type) {
            Uses.deserializes();
            return AccessPatches.Factory.getReflectionFactory().newConstructorForSerialization(type);
        }

        @Shadow
        @LooksUp(LooksUp.CONSTRUCTORS | LooksUp.WITHOUT_PARAMETERS)
        public native Constructor<?> newConstructorForExternalization(Class<?> type);
    }
}
