package ibrik.vm.invoke;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;

/** The conversions of {@code asType}, and the wider ones of {@code explicitCastArguments}. */
final class Conversions {
    private Conversions() {}

    /** The body of a handle of the type {@code outer} that calls the target. */
    static Body around(MethodHandle target, MethodType outer, boolean isStrict) {
        MethodType inner = target.type();
        Body body = Adapter.bodyOf(target);
        Conversion[] parameters = new Conversion[outer.parameterCount()];
        boolean convertsAny = false;
        for (int at = 0; at < parameters.length; at++) {
            parameters[at] = between(outer.parameterType(at), inner.parameterType(at), isStrict);
            convertsAny |= parameters[at] != null;
        }
        Body call = !convertsAny ? body : arguments -> {
            Object[] converted = new Object[parameters.length];
            for (int at = 0; at < converted.length; at++) {
                Conversion conversion = parameters[at];
                converted[at] = conversion == null ? arguments[at] : conversion.apply(arguments[at]);
            }
            return body.run(converted);
        };
        Conversion result = between(inner.returnType(), outer.returnType(), isStrict);
        return result == null ? call : arguments -> result.apply(call.run(arguments));
    }

    /** Casts the value, or unboxes and widens it. */
    static Object convert(Object value, Class<?> to) {
        char kind = Bits.kindOf(to);
        if (kind == 'L') {
            return to.cast(value);
        }
        return Bits.kindOfBox(value) == kind ? value : Bits.box(Bits.unbox(value, kind), kind);
    }

    static Object zero(Class<?> type) {
        char kind = Bits.kindOf(type);
        return kind == 'L' ? null : Bits.box(0, kind);
    }

    private interface Conversion {
        Object apply(Object value);
    }

    /** Null if every value can stay as it is. */
    private static Conversion between(Class<?> from, Class<?> to, boolean isStrict) {
        if (from == to) {
            return null;
        }
        if (from == void.class || to == void.class) {
            Object zero = zero(to);
            return unused -> zero;
        }
        if (!to.isPrimitive()) {
            boolean fits = to == Object.class || to.isAssignableFrom(from);
            return fits || (!isStrict && to.isInterface()) ? null : to::cast;
        }
        if (isStrict) {
            return value -> convert(value, to);
        }
        char kind = Bits.kindOf(to);
        return value -> {
            if (value == null) {
                return zero(to);
            }
            char own = Bits.kindOfBox(value);
            return own == 'L'
                    ? Bits.boxClass(kind).cast(value)
                    : Bits.box(Bits.cast(Bits.of(value), own, kind), kind);
        };
    }
}
