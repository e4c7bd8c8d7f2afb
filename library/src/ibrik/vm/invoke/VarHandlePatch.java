package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Heap;
import ibrik.vm.Hooks;
import ibrik.vm.Raw;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.List;

/**
 * A handle is a few final fields that say where its variable lies.
 *
 * <p>The linker turns each access into calls of the methods added here (see
 * {@code runtime-core/src/lower/var_handle.rs}). Where the handle is a constant, all but the access
 * itself folds away. Every mode but the plain {@code get} and {@code set} is as strong as volatile.
 */
@Patch("java.lang.invoke.VarHandle")
class VarHandlePatch {
    /** The class of the objects that hold the variable. Null for a static field. */
    @Add final Class<?> holder;
    @Add final Class<?> type;
    @Add final char kind;
    /** Where the analysis can tell that no handle's is true, the code that prints floats stays out. */
    @Add final boolean isFloating;
    @Add final int coordinates;
    /** What the offset of a static field is relative to. */
    @Add final Object statics;
    /** Of the field, or of the first element. */
    @Add final int offset;
    /** A set of {@link Operation}s. */
    @Add final int supported;
    /** Whether the holder is a sequence of bytes, which are taken several at a time. */
    @Add final boolean isView;
    @Add final boolean isBigEndian;
    @Shadow final boolean exact;

    @Add
    VarHandlePatch(Variables.Place place, Class<?> type, int supported, boolean exact) {
        this.holder = place.holder;
        this.coordinates = place.coordinates;
        this.statics = place.statics;
        this.offset = place.offset;
        this.isView = place.order != null;
        this.isBigEndian = place.order == ByteOrder.BIG_ENDIAN;
        this.type = type;
        this.kind = Bits.kindOf(type);
        this.isFloating = place.mayBeFloating && Bits.isFloating(kind);
        this.supported = supported;
        this.exact = exact;
    }

    @Replace
    @Name("<clinit>")
    private static void initialize() {}

    @Add
    @Inline
    static VarHandlePatch of(Object handle) {
        return (VarHandlePatch) handle;
    }

    // What a site asks before the access. Each throws if the answer is no.

    /** The site is its descriptor. */
    @Add
    @Inline
    final void admit(int operation, int siteCoordinates, String site) {
        if (exact) {
            Variables.checkExact(this, operation, site);
        }
        if (!Operation.isIn(operation, supported)) {
            throw new UnsupportedOperationException();
        }
        require(siteCoordinates == coordinates);
    }

    @Add
    @Inline
    final void admitWidening(char result) {
        require(Bits.widens(kind, result));
    }

    @Add
    @Inline
    final void admitBoxing(Class<?> result) {
        require(result.isAssignableFrom(Bits.boxClass(kind)));
    }

    @Add
    final void admitUnboxing(char result) {
        boolean fits = false;
        for (char from : "ZBCSIJFD".toCharArray()) {
            fits |= Bits.widens(from, result) && type.isAssignableFrom(Bits.boxClass(from));
        }
        require(fits);
    }

    @Add
    @Inline
    final void admitBox(Class<?> operand) {
        require(type == Object.class || type.isAssignableFrom(operand));
    }

    @Add
    @Inline
    private static void require(boolean fits) {
        if (!fits) {
            throw new WrongMethodTypeException("the access does not fit the type of the VarHandle");
        }
    }

    // Between the site's values and the bits of a primitive variable.

    @Add
    @Inline
    final long fromPrimitive(long bits, char from) {
        require(Bits.widens(from, kind));
        return Bits.widen(bits, from, kind);
    }

    @Add
    @Inline
    final long toPrimitive(long bits, char to) {
        return Bits.widen(bits, kind, to);
    }

    @Add
    @Inline
    final long fromBox(Object box) {
        return Bits.unbox(box, kind);
    }

    @Add
    @Inline
    final Object toBox(long bits) {
        return isFloating ? Bits.boxFloating(bits, kind) : Bits.boxWhole(bits, kind);
    }

    /** Checks the coordinates of a variable that is not in a view, and gives its offset. */
    @Add
    @Inline
    private int locate(Object base, int index) {
        if (coordinates != 0 && base.getClass() != holder) {
            holder.cast(base);
        }
        if (coordinates == 2 && !Raw.isBelow(index, Heap.length(base))) {
            Hooks.throwIndexOutOfBounds(index, Heap.length(base));
        }
        return offset + (index << Memory.shift(kind));
    }

    /** A {@code compareAndSet} gives zero or one. */
    @Add
    @Inline
    final long accessBits(Object base, int index, int operation, long first, long second) {
        if (isView) {
            return Views.access(this, base, index, operation, first, second);
        }
        int at = locate(base, index);
        Object object = coordinates == 0 ? statics : base;
        if (operation == Operation.GET_PLAIN) return Memory.load(object, at, kind);
        if (operation == Operation.GET) return Memory.loadVolatile(object, at, kind);
        if (operation == Operation.SET_PLAIN) {
            Memory.store(object, at, kind, first);
            return 0;
        }
        if (operation == Operation.SET) {
            Memory.storeVolatile(object, at, kind, first);
            return 0;
        }
        if (operation == Operation.COMPARE_AND_SET) {
            return Memory.swap(object, at, kind, first, second) ? 1 : 0;
        }
        boolean compares = operation == Operation.COMPARE_AND_EXCHANGE;
        while (true) {
            long found = Memory.loadVolatile(object, at, kind);
            long next = compares ? second : Operation.combine(operation, kind, found, first);
            if ((compares && found != first) || Memory.swap(object, at, kind, found, next)) {
                return found;
            }
        }
    }

    /** A successful {@code compareAndSet} gives an object, and any other null. */
    @Add
    @Inline
    final Object accessReference(Object base, int index, int operation, Object first, Object second) {
        int at = locate(base, index);
        Object object = coordinates == 0 ? statics : base;
        if (operation == Operation.GET_PLAIN) return Raw.getReference(object, at);
        if (operation == Operation.GET) return Raw.getReferenceVolatile(object, at);
        Object value = Operation.compares(operation) ? second : first;
        if (type != Object.class) {
            type.cast(value);
        }
        if (coordinates == 2) {
            Hooks.checkStore((Object[]) base, value);
        }
        if (operation == Operation.SET_PLAIN) {
            Raw.putReference(object, at, value);
            return null;
        }
        if (operation == Operation.SET) {
            Raw.putReferenceVolatile(object, at, value);
            return null;
        }
        if (operation == Operation.COMPARE_AND_SET) {
            return Raw.compareAndSetReference(object, at, first, value) ? this : null;
        }
        while (true) {
            Object found = Raw.getReferenceVolatile(object, at);
            if ((operation == Operation.COMPARE_AND_EXCHANGE && found != first)
                    || Raw.compareAndSetReference(object, at, found, value)) {
                return found;
            }
        }
    }

    @Replace
    public Class<?> varType() {
        return type;
    }

    @Replace
    public List<Class<?>> coordinateTypes() {
        return coordinates == 0 ? List.of()
                : coordinates == 1 ? List.of(holder) : List.of(holder, int.class);
    }

    @Replace
    public final MethodType accessModeType(AccessMode mode) {
        return Variables.typeOf(this, Operation.of(mode));
    }

    @Replace
    public final boolean isAccessModeSupported(AccessMode mode) {
        return Operation.isIn(Operation.of(mode), supported);
    }

    @Replace
    public MethodHandle toMethodHandle(AccessMode mode) {
        return Adapter.of(accessModeType(mode), Variables.body(this, Operation.of(mode)));
    }

    @Replace
    public VarHandlePatch withInvokeExactBehavior() {
        return exact ? this : Variables.copy(this, true);
    }

    @Replace
    public VarHandlePatch withInvokeBehavior() {
        return exact ? Variables.copy(this, false) : this;
    }

    /** The original would bring {@code Formatter} into every program that has a handle. */
    @Replace
    @Override
    public final String toString() {
        String list = coordinates == 0 ? "" : coordinates == 1 ? "" + holder : holder + ", int";
        return "VarHandle[varType=" + type.getName() + ", coord=[" + list + "]]";
    }

    @Replace
    public static void fullFence() {
        Raw.fullFence();
    }

    @Replace
    public static void acquireFence() {
        Raw.acquireFence();
    }

    @Replace
    public static void releaseFence() {
        Raw.releaseFence();
    }

    @Replace
    public static void loadLoadFence() {
        Raw.acquireFence();
    }

    @Replace
    public static void storeStoreFence() {
        Raw.releaseFence();
    }
}
