package ibrik.vm.reflect;

import ibrik.jdk.reflect.ConstructorPatch;
import ibrik.jdk.reflect.ExecutablePatch;
import ibrik.jdk.reflect.MethodPatch;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import jdk.internal.misc.Unsafe;

/** The methods of one proxy class, and the {@code Method} that its handler is given for each. */
final class ProxyClass extends Description {
    /** By name and descriptor. */
    private final LinkedHashMap<String, Forwarded> methods = new LinkedHashMap<>();
    Class<?> type;

    /** One method, which several of the interfaces may declare. */
    private static final class Forwarded {
        /** The foremost declaration. */
        final Method method;
        /** What every declaration lets it throw. */
        Class<?>[] exceptions;

        Forwarded(Method method) {
            this.method = method;
            exceptions = method.getExceptionTypes();
        }

        void alsoDeclaredBy(Method other) {
            Class<?>[] theirs = other.getExceptionTypes();
            List<Class<?>> common = new ArrayList<>();
            addThoseCovered(common, exceptions, theirs);
            addThoseCovered(common, theirs, exceptions);
            exceptions = common.toArray(new Class<?>[0]);
        }

        private static void addThoseCovered(List<Class<?>> list, Class<?>[] some, Class<?>[] by) {
            for (Class<?> type : some) {
                if (covers(by, type) && !list.contains(type)) {
                    list.add(type);
                }
            }
        }
    }

    ProxyClass(Class<?>[] interfaces) {
        for (Method method : Members.declaredMethods(Object.class)) {
            if (Modifier.isPublic(method.getModifiers())
                    && !Modifier.isFinal(method.getModifiers())) {
                add(MethodPatch.of(method).copy());
            }
        }
        for (Class<?> implemented : interfaces) {
            for (Method method : implemented.getMethods()) {
                if (!Modifier.isStatic(method.getModifiers())) {
                    add(method);
                }
            }
        }
        checkResults();
    }

    private void add(Method method) {
        Forwarded earlier = methods.putIfAbsent(signature(method), new Forwarded(method));
        if (earlier != null) {
            earlier.alsoDeclaredBy(method);
        }
    }

    List<Method> declarations() {
        return methods.values().stream().map(forwarded -> forwarded.method).toList();
    }

    static String signature(Method method) {
        StringBuilder text = new StringBuilder(method.getName()).append('(');
        for (Class<?> parameter : method.getParameterTypes()) {
            text.append(parameter.descriptorString());
        }
        return text.append(')').append(method.getReturnType().descriptorString()).toString();
    }

    /** Of methods that differ only in their results, one must return what all the others may. */
    private void checkResults() {
        for (Forwarded one : methods.values()) {
            List<Class<?>> results = new ArrayList<>();
            for (Forwarded other : methods.values()) {
                if (isSameCall(one.method, other.method)) {
                    results.add(other.method.getReturnType());
                }
            }
            if (!hasNarrowest(results)) {
                throw new IllegalArgumentException("methods with same signature "
                        + one.method.getName() + " but incompatible return types: " + results);
            }
        }
    }

    static boolean isSameCall(Method one, Method other) {
        return one.getName().equals(other.getName())
                && Arrays.equals(one.getParameterTypes(), other.getParameterTypes());
    }

    private static boolean hasNarrowest(List<Class<?>> types) {
        Class<?> narrowest = types.get(0);
        for (Class<?> type : types) {
            narrowest = narrowest.isAssignableFrom(type) ? type : narrowest;
        }
        for (Class<?> type : types) {
            if (!type.isAssignableFrom(narrowest)) {
                return false;
            }
        }
        return true;
    }

    private static boolean covers(Class<?>[] declared, Class<?> thrown) {
        for (Class<?> type : declared) {
            if (type.isAssignableFrom(thrown)) {
                return true;
            }
        }
        return false;
    }

    Object forward(Object proxy, InvocationHandler handler, String signature, Object[] arguments) {
        Forwarded forwarded = methods.get(signature);
        try {
            return handler.invoke(proxy, forwarded.method, arguments);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            if (covers(forwarded.exceptions, checked.getClass())) {
                Unsafe.getUnsafe().throwException(checked);
            }
            throw new UndeclaredThrowableException(checked);
        }
    }

    @Override
    public Method[] methods(boolean publicOnly) {
        List<Object> own = new ArrayList<>();
        for (Forwarded forwarded : methods.values()) {
            Method model = forwarded.method;
            MethodPatch method = new MethodPatch(type, model.getName(), model.getParameterTypes(),
                    model.getReturnType(), forwarded.exceptions, Modifier.PUBLIC | Modifier.FINAL,
                    0, null, null, null, null);
            method.invoker = new MethodInvoker(signature(model));
            own.add(method);
        }
        return own.toArray(new Method[0]);
    }

    @Override
    public Constructor<?>[] constructors(boolean publicOnly) {
        ExecutablePatch constructor = new ConstructorPatch(type,
                new Class<?>[] {InvocationHandler.class}, new Class<?>[0], Modifier.PUBLIC, 0,
                null, null, null);
        constructor.invoker = new ConstructorInvoker();
        return new Constructor<?>[] {(Constructor<?>) (Object) constructor};
    }

    private static final class MethodInvoker extends Invoker {
        private final String signature;

        MethodInvoker(String signature) {
            this.signature = signature;
        }

        @Override
        public Object call(Object[] all) {
            Object[] arguments = all.length == 1 ? null : Arrays.copyOfRange(all, 1, all.length);
            Object result = ProxyInstance.dispatch(all[0], signature, arguments);
            return signature.endsWith(")V") ? null : result;
        }

        @Override
        public Object callDirectly(Object[] all) {
            return call(all);
        }
    }

    private static final class ConstructorInvoker extends Invoker {
        @Override
        public Object call(Object[] all) {
            ProxyInstance.setHandler(all[0], all[1]);
            return null;
        }

        @Override
        public Object callDirectly(Object[] all) {
            return call(all);
        }
    }
}
