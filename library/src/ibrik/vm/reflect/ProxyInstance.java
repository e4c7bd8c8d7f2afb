package ibrik.vm.reflect;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;

/**
 * What every proxy is an instance of. The builder gives this class a method for each interface call
 * that could reach a proxy, which boxes its arguments and hands them to {@link #dispatch}. A proxy
 * class is a subclass that shares those tables, and has only a list of interfaces of its own.
 */
@SuppressWarnings("serial")
public class ProxyInstance extends Proxy {
    /** Never runs: a proxy is allocated blank, and then given its handler. */
    private ProxyInstance(InvocationHandler handler) {
        super(handler);
    }

    static void setHandler(Object proxy, Object handler) {
        ((ProxyInstance) proxy).h = (InvocationHandler) java.util.Objects.requireNonNull(handler);
    }

    /** The signature is the method's name and descriptor. Without parameters, the array is null. */
    static Object dispatch(Object proxy, String signature, Object[] arguments) {
        ProxyClass proxyClass = (ProxyClass) Description.of(proxy.getClass());
        return proxyClass.forward(proxy, ((ProxyInstance) proxy).h, signature, arguments);
    }

    @Override
    public final boolean equals(Object other) {
        return (Boolean) dispatch(this, "equals(Ljava/lang/Object;)Z", new Object[] {other});
    }

    @Override
    public final int hashCode() {
        return (Integer) dispatch(this, "hashCode()I", null);
    }

    @Override
    public final String toString() {
        return (String) dispatch(this, "toString()Ljava/lang/String;", null);
    }
}
