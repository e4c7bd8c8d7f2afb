package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.lang.invoke.MethodType;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;

/** The JDK's name for a member, which HotSpot would resolve. */
@Patch("java.lang.invoke.MemberName")
final class MemberPatch {
    // Its flags are the member's modifiers, one of these, and the kind of reference.
    @Add private static final int METHOD = 1 << 16;
    @Add private static final int CONSTRUCTOR = 1 << 17;
    @Add private static final int FIELD = 1 << 18;
    @Add private static final int NEVER_WRITABLE = 1 << 21;
    @Add private static final int KIND_SHIFT = 24;

    @Shadow Class<?> clazz;
    @Shadow String name;
    /** A {@code MethodType}, or a field's {@code Class}. */
    @Shadow Object type;
    @Shadow private int flags;
    /** Null for a constant of a class file. */
    @Add Member reflected;

    @Shadow
    MemberPatch() {}

    @Shadow
    public native byte getReferenceKind();

    @Shadow
    public native int getModifiers();

    @Shadow
    public native MethodType getMethodOrFieldType();

    @Shadow
    public native MemberPatch asSpecial();

    @Shadow
    public native MemberPatch asConstructor();

    /** There is one class of each name. */
    @Replace
    void checkForTypeAlias(Class<?> named) {}

    /** The name and the type are set already. */
    @Add
    void describe(Class<?> declarer, int modifiers, int kind) {
        int sort = type instanceof Class ? FIELD : name.equals("<init>") ? CONSTRUCTOR : METHOD;
        boolean isFixed = sort == FIELD && Modifier.isFinal(modifiers)
                && (Modifier.isStatic(modifiers) || declarer.isRecord() || declarer.isHidden());
        clazz = declarer;
        flags = modifiers | sort | (isFixed ? NEVER_WRITABLE : 0) | kind << KIND_SHIFT;
    }
}
