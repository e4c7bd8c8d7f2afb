package ibrik.vm.invoke;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;

/** A method handle that is nothing but a type and a body. */
final class Adapter extends HandlePatch.Bound {
    Adapter(MethodType type, Body body) {
        super(type, body);
    }

    static MethodHandle of(MethodType type, Body body) {
        return (MethodHandle) (Object) new Adapter(type, body);
    }

    static Body bodyOf(MethodHandle handle) {
        return HandlePatch.of(handle).body;
    }
}
