package ibrik.vm.invoke;

import ibrik.patch.Cold;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;

/**
 * The outcome of a bootstrap method, for one call site or dynamic constant (JVMS 5.4.3.6). See
 * {@code runtime-core/src/lower/bootstrap.rs}.
 *
 * <p>Several threads may run the bootstrap method at once. The first to finish decides for all.
 */
final class Resolution {
    private volatile boolean isSettled;
    /** A constant's value, or a call site's {@link Body}. */
    private Object value;
    private LinkageError failure;

    boolean isPending() {
        return !isSettled;
    }

    Object value() {
        if (failure != null) {
            throw failure;
        }
        return value;
    }

    Object call(Object[] arguments) throws Throwable {
        return ((Body) value()).run(arguments);
    }

    /** The type is a call site's {@code MethodType}, or a constant's {@code Class}. */
    @Cold
    void resolve(Class<?> host, MethodHandle bootstrap, String name, Object type, Object[] arguments) {
        try {
            if (type instanceof Class && (bootstrap.type().parameterCount() == 0
                    || bootstrap.type().parameterType(0) != Lookup.class)) {
                throw new BootstrapMethodError(
                        "the bootstrap method of a constant must take a Lookup first: " + bootstrap);
            }
            Object[] all = Bodies.splice(arguments, 0, 0, new LookupPatch(host), name, type);
            Object result = bootstrap.invokeWithArguments(all);
            settle(type instanceof Class<?> wanted
                    ? Conversions.convert(result, wanted)
                    : bodyOf(result, (MethodType) type), null);
        } catch (LinkageError error) {
            settle(null, error);
        } catch (Error error) {
            throw error;
        } catch (Throwable cause) {
            settle(null, new BootstrapMethodError("bootstrap method initialization exception", cause));
        }
    }

    private static Body bodyOf(Object result, MethodType type) {
        if (!(result instanceof CallSite site)) {
            throw new ClassCastException("the bootstrap method gave no CallSite");
        }
        if (site.type() != type) {
            throw new WrongMethodTypeException(site.getTarget() + " should be of type " + type);
        }
        return Adapter.bodyOf(site.dynamicInvoker());
    }

    private synchronized void settle(Object value, LinkageError failure) {
        if (!isSettled) {
            this.value = value;
            this.failure = failure;
            isSettled = true;
        }
    }
}
