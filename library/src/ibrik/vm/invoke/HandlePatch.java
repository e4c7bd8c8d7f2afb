package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Raw;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;
import java.util.Arrays;
import java.util.Objects;

/**
 * A method handle has a {@link Body} in place of a {@code LambdaForm}. The JDK still checks every
 * argument and works out every type; only its last step, which would generate code, is replaced.
 */
@Patch("java.lang.invoke.MethodHandle")
abstract class HandlePatch {
    @Shadow private final MethodType type;
    @Add final Body body;

    @Add
    HandlePatch(MethodType type, Body body) {
        this.type = Objects.requireNonNull(type);
        this.body = body;
    }

    @Add
    @Inline
    static HandlePatch of(Object handle) {
        return (HandlePatch) handle;
    }

    @Shadow
    public native MethodHandle asType(MethodType newType);

    @Shadow
    native MethodType asSpreaderChecks(Class<?> array, int position, int length);

    @Shadow
    native boolean asCollectorChecks(Class<?> array, int position, int length);

    /** What {@code invokeExact} is linked to. See {@code runtime-core/src/lower/handle.rs}. */
    @Add
    final Object callExactly(MethodType site, Object[] arguments) throws Throwable {
        if (site != type) {
            throw new WrongMethodTypeException("expected " + type + " but found " + site);
        }
        return body.run(arguments);
    }

    /** What {@code invoke} is linked to. */
    @Add
    final Object callConverting(MethodType site, Object[] arguments) throws Throwable {
        return Adapter.bodyOf(asType(site)).run(arguments);
    }

    @Replace
    public Object invokeWithArguments(Object... arguments) throws Throwable {
        Object[] given = arguments == null ? new Object[0] : arguments;
        return callConverting(MethodType.genericMethodType(given.length), given);
    }

    @Replace
    public MethodHandle asSpreader(int position, Class<?> array, int length) {
        MethodType spread = asSpreaderChecks(array, position, length);
        MethodType own = spread.dropParameterTypes(position, position + length)
                .insertParameterTypes(position, array);
        return Adapter.of(own, Bodies.spread(Adapter.bodyOf(asType(spread)), position, length));
    }

    @Replace
    public MethodHandle asCollector(int position, Class<?> array, int length) {
        asCollectorChecks(array, position, length);
        Class<?>[] elements = new Class<?>[length];
        Arrays.fill(elements, array.getComponentType());
        MethodType own = type.dropParameterTypes(position, position + 1)
                .insertParameterTypes(position, elements);
        Body collector = Bodies.newArray(array.getComponentType());
        return Adapter.of(own, Bodies.collect(body, position, collector, length, false, true));
    }

    @Replace
    Bound bindArgumentL(int position, Object value) {
        MethodType rest = type.dropParameterTypes(position, position + 1);
        return new Adapter(rest, Bodies.insert(body, position, new Object[] {value}));
    }

    @Replace
    MethodHandle copyWith(MethodType newType, Form unused) {
        return Adapter.of(newType, body);
    }

    @Patch("java.lang.invoke.LambdaForm")
    static final class Form {}

    /** The JDK's code expects this class of a handle with a bound argument. */
    @Patch("java.lang.invoke.BoundMethodHandle")
    abstract static class Bound extends HandlePatch {
        @Add
        Bound(MethodType type, Body body) {
            super(type, body);
        }

        @Replace
        @Override
        Bound bindArgumentL(int position, Object value) {
            return super.bindArgumentL(position, value);
        }

        @Replace
        @Override
        MethodHandle copyWith(MethodType newType, Form unused) {
            return Adapter.of(newType, body);
        }
    }

    /** The superclass of the handles with a variable arity. */
    @Patch("java.lang.invoke.DelegatingMethodHandle")
    abstract static class Delegating extends HandlePatch {
        @Replace
        Delegating(MethodType type, MethodHandle target) {
            super(type, Adapter.bodyOf(target));
        }

        @Shadow
        abstract MemberPatch internalMemberName();

        @Shadow
        abstract boolean isCrackable();

        @Shadow
        abstract boolean isInvokeSpecial();

        @Replace
        MethodHandle viewAsType(MethodType newType, boolean strict) {
            return Adapter.of(newType, body);
        }
    }

    @Patch("java.lang.invoke.CallSite")
    static final class Site {
        @Shadow private MethodHandle target;

        @Replace
        Site(MethodType type) {
            target = Adapter.of(type, Bodies.uninitializedCallSite());
        }

        @Replace
        Site(MethodHandle target) {
            this.target = Objects.requireNonNull(target);
        }

        @Shadow
        private native void checkTargetChange(MethodHandle newTarget);

        @Replace
        MethodHandle makeDynamicInvoker() {
            return Adapter.of(target.type(), Bodies.targetOf((CallSite) (Object) this));
        }

        @Replace
        final void setTargetNormal(MethodHandle newTarget) {
            setTargetVolatile(newTarget);
        }

        @Replace
        final MethodHandle getTargetVolatile() {
            Raw.fullFence();
            MethodHandle current = target;
            Raw.acquireFence();
            return current;
        }

        @Replace
        final void setTargetVolatile(MethodHandle newTarget) {
            checkTargetChange(newTarget);
            Raw.releaseFence();
            target = newTarget;
            Raw.fullFence();
        }
    }
}
