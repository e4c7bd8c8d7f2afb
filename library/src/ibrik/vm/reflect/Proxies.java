package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.patch.Cold;
import ibrik.vm.Build;
import ibrik.vm.Kernel;
import ibrik.vm.Loaded;
import ibrik.vm.Subclasses;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;

/** Makes proxy classes, which need no code: see {@link ProxyInstance}. They are never unloaded. */
public final class Proxies {
    /** By the interfaces, followed by the loader. */
    private static final HashMap<List<Object>, Class<?>> CLASSES = new HashMap<>();

    private Proxies() {}

    public static Object newInstance(
            ClassLoader loader, Class<?>[] interfaces, InvocationHandler handler) {
        Class<?> type = classFor(loader, interfaces);
        if (Build.isOpenWorld() && ClassPatch.of(type).isLoaded()) {
            return LoadedProxies.newInstance(type, handler);
        }
        Object proxy = Kernel.allocateObject(ClassPatch.of(type).record);
        ProxyInstance.setHandler(proxy, handler);
        return proxy;
    }

    public static boolean isProxyClass(Class<?> type) {
        return Build.isOpenWorld() && ClassPatch.of(type).isLoaded()
                ? LoadedProxies.isProxyClass(type)
                : ClassPatch.of(type).description instanceof ProxyClass;
    }

    public static Class<?> classFor(ClassLoader loader, Class<?>[] interfaces) {
        return Build.isOpenWorld() && Loaded.isCustom(loader)
                ? LoadedProxies.classFor(loader, interfaces)
                : sharedClassFor(loader, interfaces);
    }

    private static synchronized Class<?> sharedClassFor(ClassLoader loader, Class<?>[] wanted) {
        Uses.makesProxies();
        Class<?>[] interfaces = wanted.clone();
        List<Object> key = new ArrayList<>(Arrays.asList(interfaces));
        key.add(loader);
        Class<?> type = CLASSES.get(key);
        if (type == null) {
            type = define(loader, interfaces);
            CLASSES.put(key, type);
        }
        return type;
    }

    /** Gives one of the interfaces that are not public, if there is any. */
    @Cold
    static Class<?> check(Class<?>[] interfaces) {
        Class<?> nonPublic = null;
        for (int index = 0; index < interfaces.length; index++) {
            Class<?> implemented = interfaces[index];
            check(implemented);
            if (Arrays.asList(interfaces).indexOf(implemented) < index) {
                throw new IllegalArgumentException("repeated interface: " + implemented.getName());
            }
            if (!Modifier.isPublic(implemented.getModifiers())) {
                if (nonPublic != null && !Access.isSamePackage(nonPublic, implemented)) {
                    throw new IllegalArgumentException(
                            "cannot have non-public interfaces in different packages");
                }
                nonPublic = implemented;
            }
        }
        return nonPublic;
    }

    @Cold
    private static Class<?> define(ClassLoader loader, Class<?>[] interfaces) {
        Class<?> nonPublic = check(interfaces);
        for (Class<?> implemented : interfaces) {
            Description.of(implemented).requireProxyable();
        }
        String place = nonPublic == null ? "jdk.proxy1" : nonPublic.getPackageName();
        String simpleName = "$Proxy" + CLASSES.size();
        String name = place.isEmpty() ? simpleName : place + "." + simpleName;
        int modifiers = nonPublic == null ? Modifier.PUBLIC | Modifier.FINAL : Modifier.FINAL;

        ProxyClass description = new ProxyClass(interfaces);
        int record = Subclasses.newRecord(ProxyInstance.class, name, interfaces);
        ClassPatch mirror = new ClassPatch(
                record, 0, name, simpleName, modifiers, Proxy.class, interfaces, loader);
        mirror.description = description;
        description.type = (Class<?>) (Object) mirror;
        Subclasses.setMirror(record, mirror);
        return description.type;
    }

    private static void check(Class<?> type) {
        String flaw = !type.isInterface() ? " is not an interface"
                : type.isSealed() ? " is a sealed interface"
                : null;
        if (flaw != null) {
            throw new IllegalArgumentException(type.getName() + flaw);
        }
    }

    /** Some interface of the proxy must have the method, and not only one that overrides it. */
    public static Object invokeDefault(Object proxy, Method method, Object[] arguments)
            throws Throwable {
        for (Class<?> implemented : proxy.getClass().getInterfaces()) {
            if (Arrays.asList(implemented.getMethods()).contains(method)) {
                return Members.invokeSpecial(method, proxy, arguments);
            }
        }
        throw new IllegalArgumentException("Can't invoke method: " + method);
    }
}
