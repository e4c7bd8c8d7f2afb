package ibrik.vm.invoke;

import ibrik.vm.Hooks;
import ibrik.vm.Raw;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.reflect.Array;
import java.util.Iterator;

/** The {@link Body} of each combinator. The types have been checked before any is made. */
final class Bodies {
    private Bodies() {}

    /** A copy in which {@code added} take the place of {@code removed} elements. */
    static Object[] splice(Object[] arguments, int position, int removed, Object... added) {
        Object[] spliced = new Object[arguments.length - removed + added.length];
        int to = 0;
        for (int from = 0; from < position; from++) {
            spliced[to++] = arguments[from];
        }
        for (Object value : added) {
            spliced[to++] = value;
        }
        for (int from = position + removed; from < arguments.length; from++) {
            spliced[to++] = arguments[from];
        }
        return spliced;
    }

    static Body constant(Object value) {
        return arguments -> value;
    }

    static Body identity() {
        return arguments -> arguments[0];
    }

    static Body insert(Body target, int position, Object[] values) {
        return arguments -> target.run(splice(arguments, position, 0, values));
    }

    static Body drop(Body target, int position, int count) {
        return arguments -> target.run(splice(arguments, position, count));
    }

    static Body permute(Body target, int[] order) {
        return arguments -> {
            Object[] permuted = new Object[order.length];
            for (int at = 0; at < order.length; at++) {
                permuted[at] = arguments[order[at]];
            }
            return target.run(permuted);
        };
    }

    /** Gives {@code count} arguments to the collector, and to the target too if it keeps them. */
    static Body collect(
            Body target, int position, Body collector, int count, boolean keeps, boolean hasResult) {
        int removed = keeps ? 0 : count;
        return arguments -> {
            Object[] part = new Object[count];
            System.arraycopy(arguments, position, part, 0, count);
            Object result = collector.run(part);
            Object[] added = hasResult ? new Object[] {result} : new Object[0];
            return target.run(splice(arguments, position, removed, added));
        };
    }

    static Body filterResult(Body target, Body filter, boolean hasResult) {
        return arguments -> {
            Object result = target.run(arguments);
            return filter.run(hasResult ? new Object[] {result} : new Object[0]);
        };
    }

    static Body spread(Body target, int position, int length) {
        return arguments -> {
            Object array = arguments[position];
            if (array == null && length > 0) {
                throw new NullPointerException("null array reference");
            }
            if (array != null && Array.getLength(array) != length) {
                throw new IllegalArgumentException("array is not of length " + length);
            }
            Object[] elements = new Object[length];
            for (int at = 0; at < length; at++) {
                elements[at] = Array.get(array, at);
            }
            return target.run(splice(arguments, position, 1, elements));
        };
    }

    /** Makes an array of its arguments. */
    static Body newArray(Class<?> component) {
        return arguments -> {
            Object array = Array.newInstance(component, arguments.length);
            for (int at = 0; at < arguments.length; at++) {
                Array.set(array, at, arguments[at]);
            }
            return array;
        };
    }

    static Body arrayLength() {
        return arguments -> Array.getLength(arguments[0]);
    }

    static Body guard(Body test, Body target, Body fallback) {
        return arguments -> ((Boolean) test.run(arguments) ? target : fallback).run(arguments);
    }

    static Body choose(Body[] cases, Body fallback) {
        return arguments -> {
            int key = (Integer) arguments[0];
            return (key >= 0 && key < cases.length ? cases[key] : fallback).run(arguments);
        };
    }

    static Body thrower() {
        return arguments -> {
            throw (Throwable) arguments[0];
        };
    }

    static Body catching(Body target, Class<?> caught, Body handler) {
        return arguments -> {
            try {
                return target.run(arguments);
            } catch (Throwable thrown) {
                if (!caught.isInstance(thrown)) {
                    throw thrown;
                }
                return handler.run(splice(arguments, 0, 0, thrown));
            }
        };
    }

    static Body tryFinally(Body target, Body cleanup, Class<?> resultType) {
        return arguments -> {
            Object result = Conversions.zero(resultType);
            Throwable thrown = null;
            try {
                result = target.run(arguments);
            } catch (Throwable failure) {
                thrown = failure;
            }
            Object[] outcome =
                    resultType == void.class ? new Object[] {thrown} : new Object[] {thrown, result};
            result = cleanup.run(splice(arguments, 0, 0, outcome));
            if (thrown != null) {
                throw thrown;
            }
            return result;
        };
    }

    /** One clause of a loop. All but {@code start} take the variables before the arguments. */
    static final class Clause {
        boolean hasVariable;
        Body start;
        Body step;
        Body goesOn;
        Body finish;
    }

    static Body loop(Clause[] clauses, int variables) {
        return arguments -> {
            Object[] state = splice(arguments, 0, 0, new Object[variables]);
            int variable = 0;
            for (Clause clause : clauses) {
                Object value = clause.start.run(arguments);
                if (clause.hasVariable) {
                    state[variable++] = value;
                }
            }
            while (true) {
                variable = 0;
                for (Clause clause : clauses) {
                    Object value = clause.step.run(state);
                    if (clause.hasVariable) {
                        state[variable++] = value;
                    }
                    if (!(Boolean) clause.goesOn.run(state)) {
                        return clause.finish.run(state);
                    }
                }
            }
        };
    }

    /** Calls its first argument with the others. */
    static Body invoker(MethodType type, boolean isExact) {
        return arguments -> {
            HandlePatch target = HandlePatch.of(arguments[0]);
            Object[] rest = splice(arguments, 0, 1);
            return isExact ? target.callExactly(type, rest) : target.callConverting(type, rest);
        };
    }

    /** Accesses the variable of its first argument with the others. */
    static Body accessor(AccessMode mode, MethodType type, boolean isExact) {
        return arguments -> {
            VarHandle variable = (VarHandle) arguments[0];
            HandlePatch target = HandlePatch.of(variable.toMethodHandle(mode));
            Object[] rest = splice(arguments, 0, 1);
            return isExact || variable.hasInvokeExactBehavior()
                    ? target.callExactly(type, rest)
                    : target.callConverting(type, rest);
        };
    }

    static Body targetOf(CallSite site) {
        return arguments -> {
            // A loop that polls a SwitchPoint must not keep the target that it saw first.
            Raw.acquireFence();
            return Adapter.bodyOf(site.getTarget()).run(arguments);
        };
    }

    static Body uninitializedCallSite() {
        return arguments -> {
            throw new IllegalStateException("uninitialized call site");
        };
    }

    /** The parts of counted loops, iterated loops and array constructors, by the JDK's numbers. */
    static MethodHandle part(int number) {
        return switch (number) {
            case 2 -> Adapter.of(MethodType.methodType(boolean.class, int.class, int.class),
                    limitAndCounter -> (Integer) limitAndCounter[1] < (Integer) limitAndCounter[0]);
            case 3 -> Adapter.of(MethodType.methodType(int.class, int.class, int.class),
                    limitAndCounter -> (Integer) limitAndCounter[1] + 1);
            case 4 -> Adapter.of(MethodType.methodType(Iterator.class, Iterable.class),
                    arguments -> ((Iterable<?>) arguments[0]).iterator());
            case 5 -> Adapter.of(MethodType.methodType(boolean.class, Iterator.class),
                    arguments -> ((Iterator<?>) arguments[0]).hasNext());
            case 6 -> Adapter.of(MethodType.methodType(Object.class, Iterator.class),
                    arguments -> ((Iterator<?>) arguments[0]).next());
            case 7 -> Adapter.of(MethodType.methodType(Object.class, Class.class, int.class),
                    arguments -> Array.newInstance((Class<?>) arguments[0], (Integer) arguments[1]));
            default -> throw Hooks.unsupported("A method handle that is internal to the JDK");
        };
    }
}
