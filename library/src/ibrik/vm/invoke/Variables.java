package ibrik.vm.invoke;

import ibrik.vm.Heap;
import ibrik.vm.NamedFields;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.Objects;

/** Makes {@code VarHandle}s, and uses them through method handles. */
final class Variables {
    private static final int REFERENCE = Operation.READS | Operation.WRITES | Operation.ATOMIC;

    private Variables() {}

    /** Where a variable lies. The fields are those of {@link VarHandlePatch}. */
    static final class Place {
        final Class<?> holder;
        final int coordinates;
        final Object statics;
        final int offset;
        /** Null unless it is in a view. */
        final ByteOrder order;
        final boolean mayBeFloating;

        Place(Class<?> holder, int coordinates, Object statics, int offset, ByteOrder order) {
            this(holder, coordinates, statics, offset, order, true);
        }

        Place(Class<?> holder, int coordinates, Object statics, int offset, ByteOrder order,
                boolean mayBeFloating) {
            this.mayBeFloating = mayBeFloating;
            this.holder = holder;
            this.coordinates = coordinates;
            this.statics = statics;
            this.offset = offset;
            this.order = order;
        }
    }

    /** A site tests for this class, which the analysis can answer for each constant handle. */
    static final class OfReference extends VarHandlePatch {
        OfReference(Place place, Class<?> type, int supported, boolean exact) {
            super(place, type, supported, exact);
        }
    }

    static final class OfPrimitive extends VarHandlePatch {
        OfPrimitive(Place place, Class<?> type, int supported, boolean exact) {
            super(place, type, supported, exact);
        }
    }

    static VarHandlePatch ofField(Class<?> holder, Class<?> type, int offset, boolean isWritable) {
        return make(new Place(holder, 1, null, offset, null), type, isWritable);
    }

    /** The same for one of the {@link NamedFields}. */
    static VarHandlePatch ofNamed(Class<?> holder, Class<?> type, int offset, boolean isWritable) {
        Place place = new Place(holder, 1, null, offset, null, NamedFields.mayBeFloating());
        return make(place, type, isWritable);
    }

    static VarHandlePatch ofStatic(Object base, Class<?> type, int offset, boolean isWritable) {
        return make(new Place(null, 0, base, offset, null), type, isWritable);
    }

    static VarHandlePatch ofElements(Class<?> array) {
        if (!array.isArray()) {
            throw new IllegalArgumentException("not an array: " + array);
        }
        Class<?> type = array.getComponentType();
        int offset = Heap.elementsOffset(Memory.shift(Bits.kindOf(type)));
        return make(new Place(array, 2, null, offset, null), type, true);
    }

    /** Sees the bytes of the holder as elements of the array class. */
    static VarHandlePatch ofView(Class<?> holder, Class<?> array, ByteOrder order) {
        Objects.requireNonNull(order);
        if (!array.isArray()) {
            throw new IllegalArgumentException("not an array: " + array);
        }
        int supported = switch (Bits.kindOf(array.getComponentType())) {
            case 'I', 'J' -> REFERENCE | Operation.NUMERIC | Operation.BITWISE;
            case 'F', 'D' -> REFERENCE;
            case 'C', 'S' -> Operation.READS | Operation.WRITES;
            default -> throw new UnsupportedOperationException();
        };
        Place place = new Place(holder, 2, null, 0, order);
        return new OfPrimitive(place, array.getComponentType(), supported, false);
    }

    static VarHandlePatch copy(VarHandlePatch handle, boolean exact) {
        ByteOrder order = handle.isBigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        Place place = new Place(handle.holder, handle.coordinates, handle.statics, handle.offset,
                handle.isView ? order : null);
        return make(place, handle.type, handle.supported, exact);
    }

    private static VarHandlePatch make(Place place, Class<?> type, boolean isWritable) {
        int supported = switch (Bits.kindOf(type)) {
            case 'L' -> REFERENCE;
            case 'Z' -> REFERENCE | Operation.BITWISE;
            case 'F', 'D' -> REFERENCE | Operation.NUMERIC;
            default -> REFERENCE | Operation.NUMERIC | Operation.BITWISE;
        };
        return make(place, type, isWritable ? supported : Operation.READS, false);
    }

    private static VarHandlePatch make(Place place, Class<?> type, int supported, boolean exact) {
        return type.isPrimitive()
                ? new OfPrimitive(place, type, supported, exact)
                : new OfReference(place, type, supported, exact);
    }

    static MethodType typeOf(VarHandlePatch handle, int operation) {
        Class<?> type = handle.type;
        MethodType access = Operation.isIn(operation, Operation.READS) ? MethodType.methodType(type)
                : Operation.isIn(operation, Operation.WRITES) ? MethodType.methodType(void.class, type)
                : !Operation.compares(operation) ? MethodType.methodType(type, type)
                : MethodType.methodType(
                        operation == Operation.COMPARE_AND_SET ? boolean.class : type, type, type);
        return access.insertParameterTypes(0, handle.coordinateTypes());
    }

    /** A site of the class library has no descriptor, and no exact handle either. */
    static void checkExact(VarHandlePatch handle, int operation, String site) {
        MethodType type = typeOf(handle, operation);
        if (site != null && !site.equals(type.descriptorString())) {
            throw new WrongMethodTypeException("expected " + type + " but found " + site);
        }
    }

    /** The body of a method handle of the type {@link #typeOf}. */
    static Body body(VarHandlePatch handle, int operation) {
        int count = handle.coordinates;
        return arguments -> {
            if (!Operation.isIn(operation, handle.supported)) {
                throw new UnsupportedOperationException();
            }
            Object base = count > 0 ? arguments[0] : null;
            int index = count > 1 ? (Integer) arguments[1] : 0;
            Object first = arguments.length > count ? arguments[count] : null;
            Object second = arguments.length > count + 1 ? arguments[count + 1] : null;
            if (handle instanceof OfReference) {
                Object found = handle.accessReference(base, index, operation, first, second);
                return operation == Operation.COMPARE_AND_SET ? (Object) (found != null) : found;
            }
            long found = handle.accessBits(base, index, operation,
                    first == null ? 0 : Bits.of(first), second == null ? 0 : Bits.of(second));
            return Operation.isIn(operation, Operation.WRITES) ? null
                    : Bits.box(found, operation == Operation.COMPARE_AND_SET ? 'Z' : handle.kind);
        };
    }
}
