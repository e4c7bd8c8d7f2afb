package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.jdk.loading.DefinerPatch;
import ibrik.vm.Loaded;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;

/**
 * The proxy classes of the program's own loaders. The image has no code for their interfaces, so each
 * is a class file that its loader defines, and that is unloaded with it.
 */
final class LoadedProxies {
    private static int count;

    private LoadedProxies() {}

    static Object newInstance(Class<?> type, InvocationHandler handler) {
        try {
            var constructor = type.getConstructor(InvocationHandler.class);
            constructor.setAccessible(true);
            return constructor.newInstance(handler);
        } catch (ReflectiveOperationException impossible) {
            throw new InternalError(impossible);
        }
    }

    static boolean isProxyClass(Class<?> type) {
        if (type.getSuperclass() != Proxy.class) {
            return false;
        }
        HashMap<List<Class<?>>, Class<?>> known = proxiesOf(type.getClassLoader());
        synchronized (known) {
            return known.get(List.of(type.getInterfaces())) == type;
        }
    }

    /** Of two threads that define one at the same time, the first to finish wins. */
    static Class<?> classFor(ClassLoader loader, Class<?>[] interfaces) {
        HashMap<List<Class<?>>, Class<?>> known = proxiesOf(loader);
        List<Class<?>> key = List.of(interfaces);
        synchronized (known) {
            if (known.containsKey(key)) {
                return known.get(key);
            }
        }
        Class<?> type = define(loader, key.toArray(new Class<?>[0]));
        synchronized (known) {
            return known.computeIfAbsent(key, absent -> type);
        }
    }

    private static synchronized HashMap<List<Class<?>>, Class<?>> proxiesOf(ClassLoader loader) {
        DefinerPatch definer = DefinerPatch.definer(loader);
        if (definer.proxies == null) {
            definer.proxies = new HashMap<>();
        }
        return definer.proxies;
    }

    private static synchronized int nextNumber() {
        return count++;
    }

    private static Class<?> define(ClassLoader loader, Class<?>[] interfaces) {
        for (Class<?> implemented : interfaces) {
            if (!isVisible(loader, implemented)) {
                throw invisible(implemented);
            }
        }
        Class<?> nonPublic = Proxies.check(interfaces);
        if (nonPublic != null && ClassPatch.of(nonPublic).definer() != loader) {
            throw new IllegalArgumentException("non-public interface is not defined by the given loader");
        }
        String place = nonPublic == null ? "jdk.proxy2" : nonPublic.getPackageName();
        String name = (place.isEmpty() ? "" : place + ".") + "$Proxy" + nextNumber();
        ProxyClass methods = new ProxyClass(interfaces);
        byte[] file = ProxyFile.of(name, nonPublic == null, interfaces, methods.declarations());
        Class<?> type = Loaded.define(loader, name, file, 0, file.length);
        try {
            Field forwarder = type.getDeclaredField(ProxyFile.FORWARDER);
            forwarder.setAccessible(true);
            forwarder.set(null, new Forwarder(methods));
        } catch (ReflectiveOperationException impossible) {
            throw new InternalError(impossible);
        }
        return type;
    }

    private static boolean isVisible(ClassLoader loader, Class<?> type) {
        try {
            return Loaded.forName(loader, type.getName()) == type;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    static IllegalArgumentException invisible(Class<?> type) {
        return new IllegalArgumentException(
                type.getName() + " referenced from a method is not visible from class loader");
    }

    /** What a {@link ProxyFile}'s methods call. It is a type that loaded code can name. */
    private record Forwarder(ProxyClass methods) implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method none, Object[] call) {
            InvocationHandler handler = Proxy.getInvocationHandler(proxy);
            return methods.forward(proxy, handler, (String) call[0], (Object[]) call[1]);
        }
    }
}
