package ibrik.vm.invoke;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.reflect.Access;
import ibrik.vm.reflect.Members;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Finds the members that lookups name, by reflection, and makes bodies that use them. */
final class Resolver {
    private Resolver() {}

    /** JVMS 5.4.3.2 to 5.4.3.4. Access is for the lookup to check. */
    static void resolve(MemberPatch member) {
        Member found = member.type instanceof Class<?> type
                ? field(member.clazz, member.name, type)
                : executable(member.clazz, member.name, (MethodType) member.type);
        if (found == null) {
            throw member.type instanceof Class
                    ? new NoSuchFieldError(member.name)
                    : new NoSuchMethodError(member.name);
        }
        member.reflected = found;
        member.describe(found.getDeclaringClass(), found.getModifiers(), member.getReferenceKind());
    }

    /** Fills in a name that is being made of a reflected member. */
    static void unreflect(MemberPatch member, Member reflected) {
        boolean isStatic = Modifier.isStatic(reflected.getModifiers());
        int kind;
        if (reflected instanceof Field field) {
            member.name = field.getName();
            member.type = field.getType();
            kind = isStatic ? MethodHandleInfo.REF_getStatic : MethodHandleInfo.REF_getField;
        } else if (reflected instanceof Method method) {
            member.name = method.getName();
            member.type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            kind = isStatic ? MethodHandleInfo.REF_invokeStatic
                    : method.getDeclaringClass().isInterface() ? MethodHandleInfo.REF_invokeInterface
                    : MethodHandleInfo.REF_invokeVirtual;
        } else {
            member.name = "<init>";
            member.type =
                    MethodType.methodType(void.class, ((Executable) reflected).getParameterTypes());
            kind = MethodHandleInfo.REF_invokeSpecial;
        }
        member.reflected = reflected;
        member.describe(reflected.getDeclaringClass(), reflected.getModifiers(), kind);
    }

    private static Field field(Class<?> holder, String name, Class<?> type) {
        for (Field field : Members.declaredFields(holder)) {
            if (field.getName().equals(name) && field.getType() == type) {
                return field;
            }
        }
        for (Class<?> above : holder.getInterfaces()) {
            Field inherited = field(above, name, type);
            if (inherited != null) {
                return inherited;
            }
        }
        return holder.getSuperclass() == null ? null : field(holder.getSuperclass(), name, type);
    }

    private static Executable executable(Class<?> holder, String name, MethodType type) {
        if (name.equals("<init>")) {
            for (Constructor<?> constructor : Members.declaredConstructors(holder)) {
                if (type.returnType() == void.class && takes(constructor, type)) {
                    return constructor;
                }
            }
            return null;
        }
        for (Class<?> owner = holder; owner != null; owner = owner.getSuperclass()) {
            Method method = declared(owner, name, type);
            if (method != null) {
                return method;
            }
        }
        Method ofObject = holder.isInterface() ? declared(Object.class, name, type) : null;
        if (ofObject != null && Modifier.isPublic(ofObject.getModifiers())) {
            return ofObject;
        }
        return mostSpecific(holder, name, type, null);
    }

    /** The most specific among {@code best} and the methods of the interfaces above the holder. */
    private static Method mostSpecific(Class<?> holder, String name, MethodType type, Method best) {
        for (Class<?> above : holder.getInterfaces()) {
            Method method = declared(above, name, type);
            int modifiers = method == null ? 0 : method.getModifiers();
            if (!Modifier.isPublic(modifiers) || Modifier.isStatic(modifiers)) {
                best = mostSpecific(above, name, type, best);
            } else if (best == null || best.getDeclaringClass().isAssignableFrom(above)
                    || (method.isDefault() && !above.isAssignableFrom(best.getDeclaringClass()))) {
                best = method;
            }
        }
        Class<?> superclass = holder.getSuperclass();
        return superclass == null ? best : mostSpecific(superclass, name, type, best);
    }

    private static Method declared(Class<?> owner, String name, MethodType type) {
        for (Method method : Members.declaredMethods(owner)) {
            if (method.getName().equals(name) && method.getReturnType() == type.returnType()
                    && takes(method, type)) {
                return method;
            }
        }
        return null;
    }

    private static boolean takes(Executable executable, MethodType type) {
        return Arrays.equals(executable.getParameterTypes(), type.parameterArray());
    }

    /** The body of a handle of this kind of reference. */
    static Body body(Member member, int kind) {
        if (member instanceof Field field) {
            boolean writes =
                    kind == MethodHandleInfo.REF_putField || kind == MethodHandleInfo.REF_putStatic;
            int operation = Modifier.isVolatile(field.getModifiers())
                    ? (writes ? Operation.SET : Operation.GET)
                    : (writes ? Operation.SET_PLAIN : Operation.GET_PLAIN);
            return new Accessor(field, operation);
        }
        if (member instanceof Constructor<?> constructor) {
            return arguments -> Members.construct(constructor, arguments);
        }
        Method method = (Method) member;
        return switch (kind) {
            case MethodHandleInfo.REF_invokeStatic -> arguments -> Members.invoke(method, null, arguments);
            case MethodHandleInfo.REF_invokeSpecial -> arguments ->
                    Members.invokeSpecial(method, arguments[0], Bodies.splice(arguments, 0, 1));
            default -> arguments -> Members.invoke(method, arguments[0], Bodies.splice(arguments, 0, 1));
        };
    }

    /** This initializes the class of a static field. */
    static VarHandlePatch variable(Field field, Class<?> holder, boolean isWritable) {
        int offset = Members.offset(field);
        return Modifier.isStatic(field.getModifiers())
                ? Variables.ofStatic(Members.base(field), field.getType(), offset, isWritable)
                : Variables.ofField(holder, field.getType(), offset, isWritable);
    }

    /** A getter or a setter. Only its use may initialize a class, not its making. */
    private static final class Accessor implements Body {
        private final Field field;
        private final int operation;
        private volatile Body access;

        Accessor(Field field, int operation) {
            this.field = field;
            this.operation = operation;
        }

        @Override
        public Object run(Object[] arguments) throws Throwable {
            if (access == null) {
                access = Variables.body(variable(field, field.getDeclaringClass(), true), operation);
            }
            return access.run(arguments);
        }
    }

    @Patch("java.lang.invoke.MethodHandleNatives")
    static final class Natives {
        @Replace
        private static void registerNatives() {}

        @Replace
        static void init(MemberPatch member, Object reflected) {
            unreflect(member, (Member) reflected);
        }

        @Replace
        static MemberPatch resolve(MemberPatch member, Class<?> caller, int modes, boolean mayFail) {
            Resolver.resolve(member);
            return member;
        }
    }

    @Patch("java.lang.invoke.VarHandles")
    static final class Factory {
        @Replace
        static VarHandlePatch makeFieldHandle(
                MemberPatch member, Class<?> holder, Class<?> type, boolean mayWriteFinal) {
            boolean isWritable = mayWriteFinal || !Modifier.isFinal(member.getModifiers());
            return variable((Field) member.reflected, holder, isWritable);
        }
    }

    /** The rules of {@link Access}, which need no {@code Module}. */
    @Patch("sun.invoke.util.VerifyAccess")
    static final class Rules {
        @Replace
        public static boolean isClassAccessible(
                Class<?> type, Class<?> from, Class<?> previous, int modes) {
            if (modes == 0) {
                return false;
            }
            boolean isInModule = (modes & Lookup.MODULE) != 0 && isSameModule(type, from);
            return Access.isOpenToAll(type, Modifier.PUBLIC)
                    || (isInModule && Modifier.isPublic(type.getModifiers()))
                    || ((modes & Lookup.PACKAGE) != 0 && isSamePackage(type, from));
        }

        @Replace
        public static boolean isSameModule(Class<?> one, Class<?> other) {
            return Access.isPlatform(one) == Access.isPlatform(other);
        }

        @Replace
        public static boolean isSamePackage(Class<?> one, Class<?> other) {
            return Access.isSamePackage(one, other);
        }
    }
}
