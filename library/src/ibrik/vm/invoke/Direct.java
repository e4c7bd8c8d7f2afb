package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;

/** The handles that stand for one member, and which {@code revealDirect} can take apart. */
final class Direct {
    private Direct() {}

    /** A constant of a class file. See {@code runtime-core/src/lower/handle.rs}. */
    static MethodHandle constant(Body body, MethodType type, int kind, Class<?> declarer,
            String name, Object memberType, int modifiers) {
        MemberPatch member = new MemberPatch();
        member.name = name;
        member.type = memberType;
        member.describe(declarer, modifiers, kind);
        Object handle = new Handle(type, body, member, kind == MethodHandleInfo.REF_invokeSpecial, true);
        boolean isVarargs = memberType instanceof MethodType && (modifiers & Modifier.TRANSIENT) != 0;
        return ((MethodHandle) handle).withVarargs(isVarargs);
    }

    @Patch("java.lang.invoke.DirectMethodHandle")
    static final class Handle extends HandlePatch {
        @Shadow final MemberPatch member;
        @Shadow final boolean crackable;
        @Add private final boolean isSpecial;

        @Add
        Handle(MethodType type, Body body, MemberPatch member, boolean isSpecial, boolean crackable) {
            super(type, body);
            this.member = member;
            this.isSpecial = isSpecial;
            this.crackable = crackable;
        }

        @Replace
        static Handle make(byte kind, Class<?> named, MemberPatch member, Class<?> caller) {
            MethodType type = member.getMethodOrFieldType();
            if (!Modifier.isStatic(member.getModifiers())) {
                type = type.insertParameterTypes(0, named);
            }
            boolean isSpecial = kind == MethodHandleInfo.REF_invokeSpecial;
            return new Handle(type, Resolver.body(member.reflected, kind),
                    isSpecial ? member.asSpecial() : member, isSpecial, true);
        }

        /** Of a field. */
        @Replace
        static Handle make(Class<?> named, MemberPatch member) {
            return make(member.getReferenceKind(), named, member, null);
        }

        /** Of a constructor. */
        @Replace
        static Handle make(MemberPatch member) {
            MethodType type = member.getMethodOrFieldType().changeReturnType(member.clazz);
            Body body = Resolver.body(member.reflected, MethodHandleInfo.REF_newInvokeSpecial);
            return new Handle(type, body, member.asConstructor(), false, true);
        }

        @Shadow
        native MemberPatch internalMemberName();

        @Shadow
        native boolean isCrackable();

        @Add
        boolean isInvokeSpecial() {
            return isSpecial;
        }

        @Replace
        @Override
        MethodHandle copyWith(MethodType newType, Form unused) {
            return (MethodHandle) (Object) new Handle(newType, body, member, isSpecial, crackable);
        }

        @Replace
        MethodHandle viewAsType(MethodType newType, boolean strict) {
            return (MethodHandle) (Object) new Handle(newType, body, member, isSpecial, false);
        }
    }
}
