package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.LooksUp;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.patch.Value;
import ibrik.vm.Keep;
import ibrik.vm.reflect.Proxies;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Instances of functional interfaces that call a method handle. They are proxies, since the board
 * makes no code. A lambda in a class file is not one of these: the builder makes its class.
 */
final class Functions implements InvocationHandler {
    private final Class<?> type;
    private final String name;
    private final MethodHandle target;
    /** What the target takes before the arguments. Null unless this stands for a lambda. */
    private final Object[] captured;
    /** A lambda's erased types. It implements no other method of the name. */
    private final List<MethodType> signatures;

    private Functions(Class<?> type, String name, MethodHandle target, Object[] captured,
            List<MethodType> signatures) {
        this.type = type;
        this.name = name;
        this.target = target;
        this.captured = captured;
        this.signatures = signatures;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        if (method.getDeclaringClass() == Object.class) {
            int hash = System.identityHashCode(proxy);
            return switch (method.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> hash;
                default -> proxy.getClass().getName() + "@" + Integer.toHexString(hash);
            };
        }
        MethodType called = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        if (captured != null && method.getName().equals(name) && signatures.contains(called)) {
            return target.invokeWithArguments(Bodies.splice(arguments, 0, 0, captured));
        }
        if (method.isDefault()) {
            return Proxies.invokeDefault(proxy, method, arguments);
        }
        if (captured != null) {
            throw new AbstractMethodError(method.toString());
        }
        return HandlePatch.of(target).callConverting(called, arguments);
    }

    private Object instance(Class<?>[] interfaces) {
        Keep.proxies();
        return Proxies.newInstance(type.getClassLoader(), interfaces, this);
    }

    /** Null unless {@code asInterfaceInstance} made the object. */
    private static Functions behind(Object instance) {
        return instance instanceof Proxy
                && Proxy.getInvocationHandler(instance) instanceof Functions wrapper
                && wrapper.captured == null ? wrapper : null;
    }

    private static Body lambdaFactory(
            Class<?>[] interfaces, String name, MethodHandle target, List<MethodType> signatures) {
        return captured -> new Functions(interfaces[0], name, target, captured.clone(), signatures)
                .instance(interfaces);
    }

    private static Body concatenation(List<String> parts) {
        return arguments -> {
            StringBuilder text = new StringBuilder();
            int next = 0;
            for (String part : parts) {
                text.append(part == null ? arguments[next++] : part);
            }
            return text.toString();
        };
    }

    @Patch("java.lang.invoke.MethodHandleProxies")
    static final class Wrappers {
        @Shadow
        private static native Method[] getSingleNameMethods(Class<?> type);

        @Replace
        @LooksUp(LooksUp.METHODS)
        public static Object asInterfaceInstance(Class<?> type, MethodHandle target) {
            if (!type.isInterface() || !Modifier.isPublic(type.getModifiers())) {
                throw new IllegalArgumentException("not a public interface: " + type.getName());
            }
            Method[] methods = getSingleNameMethods(type);
            if (methods == null) {
                throw new IllegalArgumentException("not a single-method interface: " + type.getName());
            }
            for (Method method : methods) {
                // A target that does not fit is refused now, not when it is called.
                target.asType(MethodType.methodType(method.getReturnType(), method.getParameterTypes()));
            }
            return new Functions(type, null, target, null, null).instance(new Class<?>[] {type});
        }

        @Replace
        public static boolean isWrapperInstance(Object instance) {
            return behind(instance) != null;
        }

        @Replace
        public static MethodHandle wrapperInstanceTarget(Object instance) {
            return wrapper(instance).target;
        }

        @Replace
        public static Class<?> wrapperInstanceType(Object instance) {
            return wrapper(instance).type;
        }

        @Add
        private static Functions wrapper(Object instance) {
            if (!isWrapperInstance(instance)) {
                throw new IllegalArgumentException("not a wrapper instance");
            }
            return behind(instance);
        }
    }

    /** It has checked the arguments of a call of {@code LambdaMetafactory}. */
    @Patch("java.lang.invoke.AbstractValidatingLambdaMetafactory")
    static class Validated {
        @Shadow MethodType factoryType;
        @Shadow String interfaceMethodName;
        @Shadow MethodType interfaceMethodType;
        @Shadow MethodHandle implementation;
        @Shadow MethodType dynamicMethodType;
        @Shadow Class<?>[] altInterfaces;
        @Shadow MethodType[] altMethods;

        @Shadow
        Validated(Lookup caller, MethodType factory, String name, MethodType erased,
                MethodHandle target, MethodType checked, boolean isSerializable, Class<?>[] markers,
                MethodType[] bridges) {}
    }

    @Patch("java.lang.invoke.InnerClassLambdaMetafactory")
    static final class Lambdas extends Validated {
        @Replace
        Lambdas(Lookup caller, MethodType factory, String name, MethodType erased,
                MethodHandle target, MethodType checked, boolean isSerializable, Class<?>[] markers,
                MethodType[] bridges) {
            super(caller, factory, name, erased, target, checked, isSerializable, markers, bridges);
        }

        @Replace
        CallSite buildCallSite() throws Throwable {
            List<Class<?>> interfaces = new ArrayList<>(List.of(factoryType.returnType()));
            for (Class<?> marker : altInterfaces) {
                if (!interfaces.contains(marker)) {
                    interfaces.add(marker);
                }
            }
            List<MethodType> signatures = new ArrayList<>(Arrays.asList(altMethods));
            signatures.add(interfaceMethodType);
            MethodType whole = dynamicMethodType.insertParameterTypes(0, factoryType.parameterArray());
            Body factory = lambdaFactory(interfaces.toArray(new Class<?>[0]), interfaceMethodName,
                    implementation.asFixedArity().asType(whole), signatures);
            if (factoryType.parameterCount() == 0) {
                factory = Bodies.constant(factory.run(new Object[0]));
            }
            return new ConstantCallSite(Adapter.of(factoryType, factory));
        }
    }

    @Patch("java.lang.invoke.StringConcatFactory")
    static final class Concatenations {
        @Value @Name("$assertionsDisabled") static final boolean SKIPS_ASSERTIONS = true;

        @Replace
        @Name("<clinit>")
        private static void initialize() {}

        /** A part that is null stands for the next argument. */
        @Replace
        private static MethodHandle generateMHInlineCopy(MethodType type, List<String> parts) {
            return Adapter.of(type, concatenation(parts));
        }
    }
}
