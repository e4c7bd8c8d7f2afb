package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.LooksUp;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.patch.Value;
import ibrik.vm.Build;
import ibrik.vm.Classes;
import ibrik.vm.NamedFields;
import ibrik.vm.reflect.Access;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;

/**
 * A lookup finds members by reflection, and checks access, as the JDK wrote it. What the JDK's own
 * initializers and most users of a {@code VarHandle} need is written anew, so that it needs neither
 * reflection nor modules and can run at build time.
 */
@Patch("java.lang.invoke.MethodHandles$Lookup")
final class LookupPatch {
    @Value @Name("$assertionsDisabled") static final boolean SKIPS_ASSERTIONS = true;
    @Shadow static LookupPatch IMPL_LOOKUP;
    @Shadow static LookupPatch PUBLIC_LOOKUP;

    @Shadow private Class<?> lookupClass;
    @Shadow private int allowedModes;

    @Shadow
    LookupPatch(Class<?> caller) {}

    @Shadow
    private LookupPatch(Class<?> caller, Class<?> previous, int modes) {}

    @Replace
    @Name("<clinit>")
    private static void initialize() {
        // Every bit: it is trusted with everything.
        IMPL_LOOKUP = new LookupPatch(Object.class, null, -1);
        PUBLIC_LOOKUP = new LookupPatch(Object.class, null, Lookup.UNCONDITIONAL);
    }

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native MethodHandle findStatic(Class<?> holder, String name, MethodType type);

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native MethodHandle findVirtual(Class<?> holder, String name, MethodType type);

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native MethodHandle findSpecial(
            Class<?> holder, String name, MethodType type, Class<?> caller);

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native MethodHandle bind(Object receiver, String name, MethodType type);

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS)
    public native MethodHandle findConstructor(Class<?> holder, MethodType type);

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native MethodHandle findGetter(Class<?> holder, String name, Class<?> type);

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native MethodHandle findSetter(Class<?> holder, String name, Class<?> type);

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native MethodHandle findStaticGetter(Class<?> holder, String name, Class<?> type);

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native MethodHandle findStaticSetter(Class<?> holder, String name, Class<?> type);

    @Shadow
    @LooksUp(LooksUp.CLASSES)
    public native Class<?> findClass(String name);

    @Original("findVarHandle")
    private native VarHandlePatch reflectVarHandle(Class<?> holder, String name, Class<?> type);

    @Original("findStaticVarHandle")
    private native VarHandlePatch reflectStatic(Class<?> holder, String name, Class<?> type);

    @Replace
    @LooksUp(LooksUp.FIELDS)
    public VarHandlePatch findVarHandle(Class<?> holder, String name, Class<?> type)
            throws NoSuchFieldException, IllegalAccessException {
        Class<?> declarer = NamedFields.declarer(holder, name, type);
        if (declarer == null) {
            if (NamedFields.areIncomplete) {
                return reflectVarHandle(holder, name, type);
            }
            throw new NoSuchFieldException("no such field: " + holder.getName() + "." + name);
        }
        int modifiers = NamedFields.modifiers(holder, name, type);
        boolean isOwn = declarer == lookupClass && (allowedModes & Lookup.PRIVATE) != 0;
        Class<?> receiver = isOwn ? holder : receiverOf(holder, declarer, modifiers);
        if (receiver == null) {
            throw new IllegalAccessException(
                    lookupClass.getName() + " has no access to " + declarer.getName() + "." + name);
        }
        int offset = Classes.fieldOffset(holder, name, type);
        return Variables.ofNamed(receiver, type, offset, !Modifier.isFinal(modifiers));
    }

    /** The class in whose instances this lookup may use a field. Null if there is none. */
    @Add
    private Class<?> receiverOf(Class<?> holder, Class<?> declarer, int modifiers) {
        if (Modifier.isPublic(modifiers)) {
            return allowedModes != 0 ? holder : null;
        }
        if (Modifier.isPrivate(modifiers)) {
            boolean isNestmate = lookupClass.getNestHost() == declarer.getNestHost();
            return isNestmate && (allowedModes & Lookup.PRIVATE) != 0 ? holder : null;
        }
        if (Access.isSamePackage(lookupClass, declarer)) {
            return (allowedModes & Lookup.PACKAGE) != 0 ? holder : null;
        }
        if (!Modifier.isProtected(modifiers) || (allowedModes & Lookup.PROTECTED) == 0
                || !declarer.isAssignableFrom(lookupClass)) {
            return null;
        }
        return lookupClass.isAssignableFrom(holder) ? holder
                : holder.isAssignableFrom(lookupClass) ? lookupClass : null;
    }

    /** {@code ForkJoinPool} makes one as it is initialized, which a patch has left without a use. */
    @Replace
    @LooksUp(LooksUp.FIELDS)
    public VarHandlePatch findStaticVarHandle(Class<?> holder, String name, Class<?> type) {
        return Build.isInitializingPlatform() && name.equals("poolIds")
                ? null
                : reflectStatic(holder, name, type);
    }

    @Replace
    @LooksUp(LooksUp.CLASSES)
    public Class<?> ensureInitialized(Class<?> type) throws IllegalAccessException {
        if (type.isPrimitive() || type.isArray()) {
            throw notAClass(type);
        }
        Classes.ensureInitialized(type);
        return type;
    }

    @Add
    private static RuntimeException notAClass(Class<?> type) {
        return new IllegalArgumentException(
                type + (type.isArray() ? " is an array class" : " is a primitive class"));
    }

    @Patch("java.lang.invoke.MethodHandles")
    static final class Factory {
        @Replace
        public static LookupPatch privateLookupIn(Class<?> target, LookupPatch caller)
                throws IllegalAccessException {
            if (target.isPrimitive() || target.isArray()) {
                throw notAClass(target);
            }
            int needed = Lookup.PRIVATE | Lookup.MODULE;
            if ((caller.allowedModes & needed) != needed) {
                throw new IllegalAccessException("caller does not have PRIVATE and MODULE lookup mode");
            }
            if (Access.isPlatform(target) && !Access.isPlatform(caller.lookupClass)) {
                throw new IllegalAccessException(
                        "the class library does not open " + target.getPackageName());
            }
            int modes = Lookup.PUBLIC | Lookup.PROTECTED | Lookup.PACKAGE | needed;
            return new LookupPatch(target, null, modes);
        }
    }
}
