package ibrik.vm.invoke;

import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import ibrik.vm.Layout;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;

/** The accesses of a handle that sees a {@code byte[]} or a {@code ByteBuffer} as wider numbers. */
final class Views {
    private Views() {}

    @Inline
    static long access(
            VarHandlePatch view, Object base, int index, int operation, long first, long second) {
        Object object;
        int start;
        int length;
        if (view.holder == byte[].class) {
            object = base;
            start = Layout.ARRAY_ELEMENTS;
            length = ((byte[]) base).length;
        } else {
            ByteBuffer buffer = (ByteBuffer) base;
            if (!Operation.isIn(operation, Operation.READS) && buffer.isReadOnly()) {
                throw new ReadOnlyBufferException();
            }
            long address = ((BufferPatch) base).address;
            object = Block.holder(((BufferPatch) base).base(), address);
            start = (int) address;
            length = buffer.limit();
        }
        int bound = length - (1 << Memory.shift(view.kind)) + 1;
        if (index < 0 || index >= bound) {
            throw outOfBounds(view, index, bound);
        }
        if (operation == Operation.GET_PLAIN) {
            return ordered(view, Memory.loadUnaligned(object, start + index, view.kind));
        }
        if (operation == Operation.SET_PLAIN) {
            Memory.storeUnaligned(object, start + index, view.kind, ordered(view, first));
            return 0;
        }
        return accessAtomically(view, object, start + index, index, operation, first, second);
    }

    @Cold
    private static RuntimeException outOfBounds(VarHandlePatch view, int index, int bound) {
        String message = "Index " + index + " out of bounds for length " + bound;
        return view.holder == byte[].class
                ? new ArrayIndexOutOfBoundsException(message)
                : new IndexOutOfBoundsException(message);
    }

    @Inline
    private static long ordered(VarHandlePatch view, long bits) {
        return view.isBigEndian ? Memory.reverse(bits, view.kind) : bits;
    }

    private static long accessAtomically(VarHandlePatch view, Object object, int at, int index,
            int operation, long first, long second) {
        int mask = (1 << Memory.shift(view.kind)) - 1;
        if ((at & mask) == 0) {
            return update(view, object, at, true, operation, first, second);
        }
        if ((at - Layout.ARRAY_ELEMENTS & mask) != 0) {
            throw new IllegalStateException("Misaligned access at index: " + index);
        }
        // Programs count on a byte[] being aligned for a long, as HotSpot's is. Here it is not.
        synchronized (Views.class) {
            return update(view, object, at, false, operation, first, second);
        }
    }

    /** Unless the variable is aligned, the caller holds the lock. */
    private static long update(VarHandlePatch view, Object object, int at, boolean isAligned,
            int operation, long first, long second) {
        char kind = view.kind;
        boolean compares = Operation.compares(operation);
        while (true) {
            long stored = isAligned
                    ? Memory.loadVolatile(object, at, kind)
                    : Memory.loadUnaligned(object, at, kind);
            long found = ordered(view, stored);
            if (operation == Operation.GET || (compares && found != first)) {
                return operation == Operation.COMPARE_AND_SET ? 0 : found;
            }
            long next = compares ? second
                    : operation == Operation.SET ? first
                    : Operation.combine(operation, kind, found, first);
            if (!isAligned) {
                Memory.storeUnaligned(object, at, kind, ordered(view, next));
            } else if (!Memory.swap(object, at, kind, stored, ordered(view, next))) {
                continue;
            }
            return operation == Operation.COMPARE_AND_SET ? 1 : found;
        }
    }

    @Patch("java.nio.Buffer")
    abstract static class BufferPatch {
        @Shadow long address;

        @Shadow
        abstract Object base();
    }
}
