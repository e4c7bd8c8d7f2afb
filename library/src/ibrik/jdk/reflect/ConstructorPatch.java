package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Members;
import ibrik.vm.reflect.Uses;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;

@Patch("java.lang.reflect.Constructor")
public final class ConstructorPatch extends ExecutablePatch {
    @Shadow private Class<?> clazz;
    @Shadow private int modifiers;
    /** Serialization makes an instance of a subclass, and runs on it only this constructor. */
    @Add private Class<?> subclass;

    @Shadow
    public ConstructorPatch(Class<?> declaring, Class<?>[] parameters, Class<?>[] exceptions,
            int modifiers, int slot, String signature, byte[] annotations,
            byte[] parameterAnnotations) {}

    @Add
    @Inline
    public static ConstructorPatch of(Constructor<?> constructor) {
        return (ConstructorPatch) (Object) constructor;
    }

    @Add
    public Class<?> instantiatedClass() {
        return subclass != null ? subclass : clazz;
    }

    @Add
    ConstructorPatch forSubclass(Class<?> type) {
        Uses.allocates();
        if (!clazz.isAssignableFrom(type)) {
            throw new IllegalArgumentException(type.getName() + " does not extend " + clazz);
        }
        ConstructorPatch copy = ((ConstructorPatch) original()).copy();
        copy.subclass = type;
        copy.override = true;
        return copy;
    }

    @Shadow
    native ConstructorPatch copy();

    @Replace
    public Object newInstance(Object... arguments)
            throws InstantiationException, IllegalAccessException, InvocationTargetException {
        checkCaller(clazz, clazz, modifiers);
        return newInstanceWithCaller(arguments, false, null);
    }

    @Replace
    Object newInstanceWithCaller(Object[] arguments, boolean isChecked, Class<?> caller)
            throws InstantiationException, IllegalAccessException, InvocationTargetException {
        if (isChecked) {
            checkAccess(caller, clazz, clazz, modifiers);
        }
        if (Enum.class.isAssignableFrom(clazz) && clazz != Enum.class) {
            throw new IllegalArgumentException("Cannot reflectively create enum objects");
        }
        return Members.constructWrapping((Constructor<?>) (Object) this, arguments);
    }
}
