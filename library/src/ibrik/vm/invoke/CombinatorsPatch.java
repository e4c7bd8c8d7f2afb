package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VarHandle.AccessMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** The factories of {@code MethodHandles} that would edit a {@code LambdaForm}. */
@Patch("java.lang.invoke.MethodHandles")
final class CombinatorsPatch {
    @Shadow
    static native boolean permuteArgumentChecks(int[] order, MethodType outer, MethodType inner);

    @Shadow
    private static native Class<?>[] insertArgumentsChecks(MethodHandle target, int count, int at);

    @Shadow
    private static native int dropArgumentChecks(MethodType type, int at, List<Class<?>> dropped);

    @Shadow
    private static native void filterArgumentsCheckArity(
            MethodHandle target, int at, MethodHandle[] filters);

    @Shadow
    private static native void filterArgumentChecks(MethodHandle target, int at, MethodHandle filter);

    @Shadow
    private static native MethodType collectArgumentsChecks(
            MethodHandle target, int at, MethodHandle filter);

    @Shadow
    private static native void filterReturnValueChecks(MethodType target, MethodType filter);

    @Shadow
    private static native Class<?> foldArgumentChecks(int at, MethodType target, MethodType combiner);

    @Replace
    private static MethodHandle makeIdentity(Class<?> type) {
        return Adapter.of(MethodType.methodType(type, type), Bodies.identity());
    }

    @Replace
    private static MethodHandle makeZero(Class<?> type) {
        return Adapter.of(MethodType.methodType(type), Bodies.constant(Conversions.zero(type)));
    }

    @Replace
    public static MethodHandle permuteArguments(MethodHandle target, MethodType type, int... order) {
        order = order.clone();
        permuteArgumentChecks(order, type, target.type());
        return Adapter.of(type, Bodies.permute(Adapter.bodyOf(target), order));
    }

    @Replace
    public static MethodHandle insertArguments(MethodHandle target, int at, Object... values) {
        Class<?>[] parameters = insertArgumentsChecks(target, values.length, at);
        if (values.length == 0) {
            return target.asFixedArity();
        }
        Object[] converted = new Object[values.length];
        for (int index = 0; index < values.length; index++) {
            converted[index] = Conversions.convert(values[index], parameters[at + index]);
        }
        MethodType type = target.type().dropParameterTypes(at, at + values.length);
        return Adapter.of(type, Bodies.insert(Adapter.bodyOf(target), at, converted));
    }

    @Replace
    private static MethodHandle dropArguments0(MethodHandle target, int at, List<Class<?>> dropped) {
        int count = dropArgumentChecks(target.type(), at, dropped);
        MethodType type = target.type().insertParameterTypes(at, dropped);
        return count == 0 ? target : Adapter.of(type, Bodies.drop(Adapter.bodyOf(target), at, count));
    }

    @Replace
    public static MethodHandle dropReturn(MethodHandle target) {
        MethodType type = target.type().changeReturnType(void.class);
        return type == target.type() ? target : target.asFixedArity().asType(type);
    }

    @Replace
    public static MethodHandle filterArguments(MethodHandle target, int at, MethodHandle... filters) {
        filterArgumentsCheckArity(target, at, filters);
        // The outermost runs first.
        for (int index = filters.length - 1; index >= 0; index--) {
            if (filters[index] != null) {
                target = filterArgument(target, at + index, filters[index]);
            }
        }
        return target;
    }

    @Replace
    static MethodHandle filterArgument(MethodHandle target, int at, MethodHandle filter) {
        filterArgumentChecks(target, at, filter);
        MethodType type = target.type().changeParameterType(at, filter.type().parameterType(0));
        return collecting(type, target, at, filter, false);
    }

    @Replace
    public static MethodHandle collectArguments(MethodHandle target, int at, MethodHandle filter) {
        return collecting(collectArgumentsChecks(target, at, filter), target, at, filter, false);
    }

    @Replace
    public static MethodHandle foldArguments(MethodHandle target, int at, MethodHandle combiner) {
        boolean hasResult = foldArgumentChecks(at, target.type(), combiner.type()) != void.class;
        MethodType type = target.type().dropParameterTypes(at, hasResult ? at + 1 : at);
        return collecting(type, target, at, combiner, true);
    }

    @Add
    private static MethodHandle collecting(
            MethodType type, MethodHandle target, int at, MethodHandle collector, boolean keeps) {
        MethodType own = collector.type();
        return Adapter.of(type, Bodies.collect(Adapter.bodyOf(target), at, Adapter.bodyOf(collector),
                own.parameterCount(), keeps, own.returnType() != void.class));
    }

    @Replace
    public static MethodHandle filterReturnValue(MethodHandle target, MethodHandle filter) {
        filterReturnValueChecks(target.type(), filter.type());
        boolean hasResult = target.type().returnType() != void.class;
        return Adapter.of(target.type().changeReturnType(filter.type().returnType()),
                Bodies.filterResult(Adapter.bodyOf(target), Adapter.bodyOf(filter), hasResult));
    }

    @Replace
    public static MethodHandle arrayLength(Class<?> array) {
        Class<?> checked = Variables.ofElements(array).holder;
        return Adapter.of(MethodType.methodType(int.class, checked), Bodies.arrayLength());
    }

    @Replace
    public static MethodHandle arrayElementGetter(Class<?> array) {
        return Variables.ofElements(array).toMethodHandle(AccessMode.GET);
    }

    @Replace
    public static MethodHandle arrayElementSetter(Class<?> array) {
        return Variables.ofElements(array).toMethodHandle(AccessMode.SET);
    }

    @Replace
    public static VarHandlePatch arrayElementVarHandle(Class<?> array) {
        return Variables.ofElements(array);
    }

    @Replace
    public static VarHandlePatch byteArrayViewVarHandle(Class<?> array, ByteOrder order) {
        return Variables.ofView(byte[].class, array, order);
    }

    @Replace
    public static VarHandlePatch byteBufferViewVarHandle(Class<?> array, ByteOrder order) {
        return Variables.ofView(ByteBuffer.class, array, order);
    }

    /** What the other factories end in. */
    @Patch("java.lang.invoke.MethodHandleImpl")
    static final class Implementation {
        @Shadow
        static native MethodHandle makeVarargsCollector(MethodHandle target, Class<?> array);

        @Replace
        static MethodHandle makePairwiseConvert(MethodHandle target, MethodType type, boolean strict) {
            return Adapter.of(type, Conversions.around(target, type, strict));
        }

        @Replace
        static MethodHandle getConstantHandle(int number) {
            return Bodies.part(number);
        }

        @Replace
        static MethodHandle makeGuardWithTest(
                MethodHandle test, MethodHandle target, MethodHandle fallback) {
            return Adapter.of(target.type(), Bodies.guard(
                    Adapter.bodyOf(test), Adapter.bodyOf(target), Adapter.bodyOf(fallback)));
        }

        @Replace
        static MethodHandle makeTableSwitch(
                MethodType type, MethodHandle fallback, MethodHandle[] cases) {
            Body[] bodies = new Body[cases.length];
            for (int index = 0; index < cases.length; index++) {
                bodies[index] = Adapter.bodyOf(cases[index]);
            }
            return Adapter.of(type, Bodies.choose(bodies, Adapter.bodyOf(fallback)));
        }

        @Replace
        static MethodHandle throwException(MethodType type) {
            return Adapter.of(type, Bodies.thrower());
        }

        @Replace
        static MethodHandle makeGuardWithCatch(
                MethodHandle target, Class<?> caught, MethodHandle handler) {
            return Adapter.of(target.type(),
                    Bodies.catching(Adapter.bodyOf(target), caught, Adapter.bodyOf(handler)));
        }

        @Replace
        static MethodHandle makeTryFinally(
                MethodHandle target, MethodHandle cleanup, Class<?> result, List<Class<?>> parameters) {
            return Adapter.of(MethodType.methodType(result, parameters),
                    Bodies.tryFinally(Adapter.bodyOf(target), Adapter.bodyOf(cleanup), result));
        }

        @Replace
        static MethodHandle makeLoop(Class<?> result, List<Class<?>> parameters,
                List<MethodHandle> starts, List<MethodHandle> steps, List<MethodHandle> tests,
                List<MethodHandle> finishes) {
            Bodies.Clause[] clauses = new Bodies.Clause[starts.size()];
            int variables = 0;
            for (int index = 0; index < clauses.length; index++) {
                Bodies.Clause clause = clauses[index] = new Bodies.Clause();
                clause.hasVariable = starts.get(index).type().returnType() != void.class;
                clause.start = Adapter.bodyOf(starts.get(index));
                clause.step = Adapter.bodyOf(steps.get(index));
                clause.goesOn = Adapter.bodyOf(tests.get(index));
                clause.finish = Adapter.bodyOf(finishes.get(index));
                variables += clause.hasVariable ? 1 : 0;
            }
            return Adapter.of(MethodType.methodType(result, parameters), Bodies.loop(clauses, variables));
        }
    }

    /** The handles that call another handle of one type. */
    @Patch("java.lang.invoke.Invokers")
    static final class Callers {
        @Shadow private final MethodType targetType;

        @Replace
        Callers(MethodType targetType) {
            this.targetType = targetType;
        }

        @Replace
        MethodHandle exactInvoker() {
            return taking(MethodHandle.class, Bodies.invoker(targetType, true));
        }

        @Replace
        MethodHandle genericInvoker() {
            return taking(MethodHandle.class, Bodies.invoker(targetType, false));
        }

        /** The trailing parameters are all {@code Object} already. */
        @Replace
        MethodHandle spreadInvoker(int leading) {
            return genericInvoker().asSpreader(Object[].class, targetType.parameterCount() - leading);
        }

        @Replace
        MethodHandle varHandleMethodExactInvoker(AccessMode mode) {
            return taking(VarHandle.class, Bodies.accessor(mode, targetType, true));
        }

        @Replace
        MethodHandle varHandleMethodInvoker(AccessMode mode) {
            return taking(VarHandle.class, Bodies.accessor(mode, targetType, false));
        }

        @Add
        private MethodHandle taking(Class<?> handle, Body body) {
            return Adapter.of(targetType.insertParameterTypes(0, handle), body);
        }
    }
}
