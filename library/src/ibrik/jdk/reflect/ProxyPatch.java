package ibrik.jdk.reflect;

import ibrik.patch.LooksUp;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.reflect.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Objects;

@Patch("java.lang.reflect.Proxy")
final class ProxyPatch {
    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Replace
    @LooksUp(LooksUp.PROXIES)
    public static Object newProxyInstance(
            ClassLoader loader, Class<?>[] interfaces, InvocationHandler handler) {
        return Proxies.newInstance(loader, interfaces, Objects.requireNonNull(handler));
    }

    @Replace
    @LooksUp(LooksUp.PROXIES)
    public static Class<?> getProxyClass(ClassLoader loader, Class<?>... interfaces) {
        return Proxies.classFor(loader, interfaces);
    }

    @Replace
    public static boolean isProxyClass(Class<?> type) {
        return Proxies.isProxyClass(Objects.requireNonNull(type));
    }

    @Replace
    static Object invokeDefault(Object proxy, Method method, Object[] arguments, Class<?> caller)
            throws Throwable {
        if (!isProxyClass(proxy.getClass())) {
            throw new IllegalArgumentException("'proxy' is not a proxy instance");
        }
        if (!method.isDefault()) {
            throw new IllegalArgumentException("\"" + method + "\" is not a default method");
        }
        MethodPatch.of(method).checkAccess(
                caller, method.getDeclaringClass(), proxy.getClass(), method.getModifiers());
        return Proxies.invokeDefault(proxy, method, arguments);
    }
}
