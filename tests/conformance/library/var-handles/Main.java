import java.lang.invoke.*;
import java.lang.invoke.VarHandle.AccessMode;
import java.nio.*;
import java.util.*;

/** Every kind of variable in every access mode, with conversions, views and refusals. */
public class Main {
    boolean z; byte b; char c; short s; int i; long j; float f; double d; String text; Object any; Integer boxed;
    final int fixed = Integer.parseInt("3");

    static final VarHandle I, J, D, TEXT, ANY, BOXED;
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            I = lookup.findVarHandle(Main.class, "i", int.class);
            J = lookup.findVarHandle(Main.class, "j", long.class);
            D = lookup.findVarHandle(Main.class, "d", double.class);
            TEXT = lookup.findVarHandle(Main.class, "text", String.class);
            ANY = lookup.findVarHandle(Main.class, "any", Object.class);
            BOXED = lookup.findVarHandle(Main.class, "boxed", Integer.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Action { Object run() throws Throwable; }

    static String outcome(Action action) {
        try {
            Object result = action.run();
            return result instanceof Character c ? "#" + (int) c : String.valueOf(result);
        } catch (Throwable t) {
            return t.getClass().getSimpleName();
        }
    }

    static void show(String label, Action... actions) {
        StringJoiner line = new StringJoiner(" | ", label + ": ", "");
        for (Action action : actions) line.add(outcome(action));
        System.out.println(line);
    }

    /** Runs every mode in turn, with operands taken from the two values. */
    static void sweep(String label, VarHandle handle, Object one, Object two, Object... coordinates) {
        StringJoiner line = new StringJoiner(" ", label + ": ", "");
        int turn = 0;
        for (AccessMode mode : AccessMode.values()) {
            List<Object> arguments = new ArrayList<>(Arrays.asList(coordinates));
            while (arguments.size() < handle.accessModeType(mode).parameterCount()) arguments.add(turn++ % 3 == 0 ? one : two);
            String result = outcome(() -> handle.toMethodHandle(mode).invokeWithArguments(arguments));
            line.add(handle.isAccessModeSupported(mode) ? result : result.substring(0, 1));
        }
        System.out.println(line);
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Main m = new Main();
        sweep("boolean", lookup.findVarHandle(Main.class, "z", boolean.class), true, false, m);
        sweep("byte", lookup.findVarHandle(Main.class, "b", byte.class), (byte) -100, (byte) 77, m);
        sweep("char", lookup.findVarHandle(Main.class, "c", char.class), '!', '0', m);
        sweep("short", lookup.findVarHandle(Main.class, "s", short.class), (short) -30000, (short) 1234, m);
        sweep("int", I, -5, 1 << 30, m);
        sweep("long", J, -5L, 1L << 62, m);
        sweep("float", lookup.findVarHandle(Main.class, "f", float.class), -0f, 1.5f, m);
        sweep("double", D, Double.NaN, 2.25, m);
        sweep("string", TEXT, "a", null, m);
        sweep("final", lookup.findVarHandle(Main.class, "fixed", int.class), 1, 2, m);
        sweep("element", MethodHandles.arrayElementVarHandle(long[].class), 9L, -2L, new long[3], 2);
        Object[][] numbers = {{short[].class, (short) -2, (short) 258}, {char[].class, '\u00e9', 'A'}, {int[].class, -2, 258},
            {long[].class, -2L, 1L << 40}, {float[].class, -2f, .5f}, {double[].class, -2d, .5}};
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            for (Object[] kind : numbers) {
                Class<?> array = (Class<?>) kind[0];
                byte[] bytes = new byte[16];
                sweep(array.getSimpleName() + " " + order, MethodHandles.byteArrayViewVarHandle(array, order), kind[1], kind[2], bytes, 8);
                sweep("  odd", MethodHandles.byteBufferViewVarHandle(array, order), kind[1], kind[2], ByteBuffer.wrap(bytes).position(1).slice(), 0);
                System.out.println("  " + Arrays.toString(bytes));
            }
        }

        Main n = new Main();
        show("widening", () -> { J.set(n, 7); return (double) J.get(n); }, () -> { D.setVolatile(n, 'a'); return n.d; },
            () -> (long) I.getAndAdd(n, (byte) -3), () -> (float) I.get(n), () -> { D.set(n, 1.25f); return D.get(n); });
        show("narrowing", () -> (int) J.get(n), () -> { I.set(n, 1L); return n.i; }, () -> (boolean) I.get(n), () -> (char) I.get(n));
        show("boxing", () -> I.get(n), () -> (Number) J.get(n), () -> (Long) I.get(n), () -> (String) I.get(n),
            () -> { ANY.set(n, 4.5); return n.any; }, () -> { TEXT.set(n, 4); return n.text; }, () -> ANY.compareAndSet(n, null, 1));
        show("unboxing", () -> { J.set(n, (Object) 5); return n.j; }, () -> { I.set(n, (Object) 5L); return n.i; },
            () -> { I.set(n, (Integer) null); return n.i; }, () -> { BOXED.set(n, 6); return (long) BOXED.get(n); },
            () -> (short) BOXED.get(n), () -> (int) ANY.get(n), () -> (double) ANY.get(n), () -> (int) TEXT.get(n));
        show("coordinates", () -> I.get(), () -> I.get(n, 0), () -> I.get("other"), () -> I.get((Main) null), () -> I.get(1L),
            () -> { I.set(n); return 0; }, () -> { TEXT.set(n, (Object) 1); return 0; }, () -> TEXT.getAndAdd(n, "x"));
        byte[] bytes = {1, 2, 3, 4, 5, 6, 7, 8, -9};
        VarHandle buffered = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        show("views", () -> (int) INTS.get(bytes, 5), () -> (int) INTS.get(bytes, 6), () -> (int) INTS.get(bytes, -1), () -> (long) LONGS.get(bytes, 1),
            () -> (long) LONGS.get(new byte[2], 0), () -> INTS.get(bytes, (Integer) 1), () -> INTS.get(new int[9], 0), () -> INTS.getVolatile(bytes, 1),
            () -> buffered.get(ByteBuffer.wrap(bytes).limit(4), 1), () -> buffered.get(ByteBuffer.wrap(bytes).asReadOnlyBuffer(), 1),
            () -> buffered.getAndSet(ByteBuffer.wrap(bytes).asReadOnlyBuffer(), 0, 0));
        show("making", () -> MethodHandles.byteArrayViewVarHandle(byte[].class, ByteOrder.BIG_ENDIAN), () -> MethodHandles.arrayElementVarHandle(int.class),
            () -> lookup.findVarHandle(Main.class, "i", long.class), () -> lookup.findVarHandle(Main.class, "absent", int.class),
            () -> lookup.findVarHandle(String.class, "hash", int.class), () -> MethodHandles.publicLookup().findVarHandle(Main.class, "i", int.class));
        VarHandle exact = J.withInvokeExactBehavior();
        show("exact", () -> (long) exact.get(n), () -> exact.get(n), () -> { exact.set(n, 1); return 0; }, () -> exact.withInvokeBehavior().get(n),
            exact::hasInvokeExactBehavior, () -> MethodHandles.varHandleInvoker(AccessMode.GET, MethodType.genericMethodType(1)).invoke(J, n),
            () -> MethodHandles.varHandleExactInvoker(AccessMode.GET, MethodType.genericMethodType(1)).invoke(J, n));
        show("describing", () -> TEXT, () -> INTS, () -> INTS.accessModeType(AccessMode.COMPARE_AND_SET), INTS::coordinateTypes, INTS::varType);
    }
}
