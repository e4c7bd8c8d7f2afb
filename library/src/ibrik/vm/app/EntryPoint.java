package ibrik.vm.app;

import ibrik.vm.Loaded;
import ibrik.vm.reflect.Members;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** An app's {@code main}, which is chosen as that of a firmware is (JLS 12.1.4). */
final class EntryPoint {
    private static final Object[] NONE = {};

    private final Class<?> type;
    private final Method main;
    /** Null if it is static. */
    private final Constructor<?> constructor;

    EntryPoint(AppLoader loader) {
        String name = loader.image.mainClass;
        try {
            type = Loaded.forName(loader, name);
            if (type.getClassLoader() != loader) {
                throw loader.invalid("has a main class " + name + " that the firmware's hides", null);
            }
            Loaded.link(type);
            Method withArguments = find(String[].class);
            main = withArguments != null ? withArguments : find();
            if (main == null) {
                throw loader.invalid("has no main method in its class " + name, null);
            }
            constructor = Modifier.isStatic(main.getModifiers()) ? null : type.getDeclaredConstructor();
        } catch (ReflectiveOperationException | LinkageError cause) {
            throw loader.invalid("cannot start in its main class " + name, cause);
        }
    }

    private Method find(Class<?>... parameters) {
        for (Class<?> owner = type; Loaded.isCustom(owner.getClassLoader()); owner = owner.getSuperclass()) {
            try {
                Method method = owner.getDeclaredMethod("main", parameters);
                return isMain(method) ? method : null;
            } catch (NoSuchMethodException notHere) {
                if (owner.isInterface()) {
                    break;
                }
            }
        }
        try {
            Method method = type.getMethod("main", parameters);
            return isMain(method) ? method : null;
        } catch (NoSuchMethodException nowhere) {
            return null;
        }
    }

    private static boolean isMain(Method method) {
        return !Modifier.isPrivate(method.getModifiers()) && method.getReturnType() == void.class;
    }

    /** No frame that it adds shows in a stack trace. */
    void call(String[] arguments) throws Throwable {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
            Object instance = constructor == null ? null : Members.constructWrapping(constructor, NONE);
            Members.invokeWrapping(main, instance, main.getParameterCount() == 0 ? NONE : new Object[] {arguments});
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
