package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Callers;
import ibrik.vm.reflect.Access;
import ibrik.vm.reflect.Description;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import jdk.internal.access.JavaLangReflectAccess;

/** The JDK's access checks, answered by {@link Access}, and the callers that they depend on. */
public final class AccessPatches {
    private AccessPatches() {}

    @Patch("java.lang.reflect.AccessibleObject")
    public static class Accessible {
        @Shadow boolean override;

        @Shadow
        native Accessible getRoot();

        @Add
        final void checkCaller(Class<?> declaring, Class<?> target, int modifiers)
                throws IllegalAccessException {
            if (!override && !Access.isOpenToAll(declaring, modifiers)) {
                checkAccess(Callers.ofReflection(), declaring, target, modifiers);
            }
        }

        @Replace
        final void checkAccess(Class<?> caller, Class<?> declaring, Class<?> target, int modifiers)
                throws IllegalAccessException {
            if (!Access.allows(caller, declaring, target, modifiers)) {
                throw Access.denial(caller, declaring, modifiers);
            }
        }

        @Replace
        final boolean verifyAccess(
                Class<?> caller, Class<?> declaring, Class<?> target, int modifiers) {
            return Access.allows(caller, declaring, target, modifiers);
        }

        @Replace
        private boolean checkCanSetAccessible(Class<?> caller, Class<?> declaring, boolean throwing) {
            boolean allowed = Access.maySuppressChecks(caller, (Member) this);
            if (!allowed && throwing) {
                throw Access.inaccessible((Member) this);
            }
            return allowed;
        }
    }

    @Patch("jdk.internal.reflect.Reflection")
    static final class Reflection {
        @Replace
        public static Class<?> getCallerClass() {
            return Callers.ofAsker();
        }

        @Replace
        public static int getClassAccessFlags(Class<?> type) {
            int modifiers = type.getModifiers();
            int ofNestedOnly = Modifier.PRIVATE | Modifier.PROTECTED | Modifier.STATIC;
            return modifiers & ~ofNestedOnly
                    | (Modifier.isProtected(modifiers) ? Modifier.PUBLIC : 0);
        }

        @Replace
        public static boolean areNestMates(Class<?> one, Class<?> other) {
            return one.getNestHost() == other.getNestHost();
        }

        @Replace
        public static boolean verifyMemberAccess(
                Class<?> caller, Class<?> declaring, Class<?> target, int modifiers) {
            return Access.allows(caller, declaring, target, modifiers);
        }

        @Replace
        public static boolean verifyPublicMemberAccess(Class<?> declaring, int modifiers) {
            return Access.isOpenToAll(declaring, modifiers);
        }

        @Replace
        public static IllegalAccessException newIllegalAccessException(
                Class<?> caller, Class<?> declaring, Class<?> target, int modifiers) {
            return Access.denial(caller, declaring, modifiers);
        }
    }

    @Patch("jdk.internal.reflect.ReflectionFactory")
    static final class Factory {
        @Shadow private final JavaLangReflectAccess langReflectAccess;

        /** A JVM initializes {@code AccessibleObject} first, which publishes such an object. */
        @Replace
        private Factory() {
            langReflectAccess = (JavaLangReflectAccess) (Object) new Internals();
        }

        @Shadow
        public static native Factory getReflectionFactory();

        @Shadow
        public native Constructor<?> newConstructorForSerialization(Class<?> type);

        @Replace
        private Constructor<?> generateConstructor(Class<?> type, Constructor<?> inherited) {
            return (Constructor<?>) (Object) ConstructorPatch.of(inherited).forSubclass(type);
        }

        @Replace
        public boolean hasStaticInitializerForSerialization(Class<?> type) {
            return Description.of(type).hasInitializer();
        }

        @Replace
        private static boolean packageEquals(Class<?> one, Class<?> other) {
            return Access.isSamePackage(one, other);
        }
    }

    @Patch("java.lang.reflect.ReflectAccess")
    static final class Internals {}
}
