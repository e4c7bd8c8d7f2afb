package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Members;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

@Patch("java.lang.reflect.Method")
public final class MethodPatch extends ExecutablePatch {
    @Shadow private Class<?> clazz;
    @Shadow private int modifiers;

    @Shadow
    public MethodPatch(Class<?> declaring, String name, Class<?>[] parameters, Class<?> result,
            Class<?>[] exceptions, int modifiers, int slot, String signature, byte[] annotations,
            byte[] parameterAnnotations, byte[] defaultValue) {}

    @Add
    @Inline
    public static MethodPatch of(Method method) {
        return (MethodPatch) (Object) method;
    }

    @Shadow
    public native Method copy();

    @Replace
    public Object invoke(Object receiver, Object... arguments)
            throws IllegalAccessException, InvocationTargetException {
        checkCaller(clazz, Modifier.isStatic(modifiers) ? null : receiver.getClass(), modifiers);
        return Members.invokeWrapping((Method) (Object) this, receiver, arguments);
    }
}
