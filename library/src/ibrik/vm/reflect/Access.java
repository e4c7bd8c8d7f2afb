package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.patch.Cold;
import ibrik.vm.Build;
import ibrik.vm.Modules;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;

/**
 * Who may use a member. The JDK's modules count as one, which exports its API to the class path and
 * opens only {@code sun.misc} and {@code sun.reflect}. So no check needs a {@code Module}.
 */
public final class Access {
    private static final int PUBLIC_IN_CLASS_FILE = Modifier.PUBLIC | Modifier.PROTECTED;

    private Access() {}

    public static boolean isPlatform(Class<?> type) {
        return ClassPatch.of(type).isPlatform;
    }

    private static boolean isExported(Class<?> type) {
        return !ClassPatch.of(type).isInternal;
    }

    private static boolean isPublic(Class<?> type) {
        return (type.getModifiers() & PUBLIC_IN_CLASS_FILE) != 0;
    }

    /** If so, the stack need not be searched for the caller. */
    public static boolean isOpenToAll(Class<?> declaring, int modifiers) {
        return Modifier.isPublic(modifiers) && isPublic(declaring) && isExported(declaring);
    }

    public static boolean isSamePackage(Class<?> one, Class<?> other) {
        return isPlatform(one) == isPlatform(other)
                && (!Build.isOpenWorld() || isPlatform(one) || one.getClassLoader() == other.getClassLoader())
                && one.getPackageName().equals(other.getPackageName());
    }

    /** JLS 6.6. The target is the class of the receiver, or null for a static member. */
    public static boolean allows(
            Class<?> caller, Class<?> declaring, Class<?> target, int modifiers) {
        if (caller == declaring) {
            return true;
        }
        if (Modifier.isPrivate(modifiers)) {
            return caller.getNestHost() == declaring.getNestHost();
        }
        if (isSamePackage(caller, declaring)) {
            return true;
        }
        if (!isPublic(declaring) || !isExported(declaring) && !isPlatform(caller)) {
            return false;
        }
        return Modifier.isPublic(modifiers)
                || Modifier.isProtected(modifiers) && declaring.isAssignableFrom(caller)
                        && (target == null || caller.isAssignableFrom(target));
    }

    @Cold
    public static IllegalAccessException denial(Class<?> caller, Class<?> declaring, int modifiers) {
        String start = withModule(caller) + " cannot access ";
        return new IllegalAccessException(isExported(declaring) || isPlatform(caller)
                ? start + "a member of " + withModule(declaring)
                        + " with modifiers \"" + Modifier.toString(modifiers) + "\""
                : start + withModule(declaring) + " because " + module(declaring)
                        + " does not export " + declaring.getPackageName() + " to unnamed module");
    }

    public static boolean maySuppressChecks(Class<?> caller, Member member) {
        Class<?> declaring = member.getDeclaringClass();
        if (isPlatform(caller) || !isPlatform(declaring)) {
            return true;
        }
        int modifiers = member.getModifiers();
        boolean isInherited = Modifier.isProtected(modifiers) && Modifier.isStatic(modifiers)
                && declaring.isAssignableFrom(caller);
        String name = declaring.getPackageName();
        return Modifier.isPublic(declaring.getModifiers()) && isExported(declaring)
                        && (Modifier.isPublic(modifiers) || isInherited)
                || name.equals("sun.misc") || name.equals("sun.reflect");
    }

    @Cold
    public static InaccessibleObjectException inaccessible(Member member) {
        Class<?> declaring = member.getDeclaringClass();
        boolean isPublic = Modifier.isPublic(member.getModifiers() & declaring.getModifiers());
        return new InaccessibleObjectException("Unable to make "
                + (member instanceof Field ? "field " : "") + member + " accessible: "
                + module(declaring) + " does not \"" + (isPublic ? "exports " : "opens ")
                + declaring.getPackageName() + "\" to unnamed module");
    }

    private static String withModule(Class<?> type) {
        return isPlatform(type) ? type + " (in " + module(type) + ")" : type.toString();
    }

    private static String module(Class<?> type) {
        return "module " + Modules.of(type.getName());
    }
}
