import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.*;

import java.lang.invoke.*;
import java.util.*;

/** Conversions, every combinator, and call sites. */
public class Main {
    static final StringBuilder LOG = new StringBuilder();

    static String three(String a, int b, double c) { return a + b + c; }
    static String note(String text) { LOG.append(text); return text + "'"; }
    static int add(int a, int b) { return a + b; }
    static boolean less(int a, int b) { return a < b; }
    static String all(String head, long... rest) { return head + Arrays.toString(rest); }
    static int rescue(RuntimeException e, int a) { return -a; }
    static int cleanUp(Throwable t, int result, int a) { LOG.append(t).append(result); return result + a; }
    static String append(String all, Object next) { return all + next; }

    interface Action { Object run() throws Throwable; }

    static void show(String label, Action... actions) {
        for (Action action : actions) {
            Object result;
            try {
                result = action.run();
            } catch (WrongMethodTypeException | IllegalArgumentException | IllegalStateException e) {
                result = e;
            } catch (Throwable t) {
                result = t.getClass().getName();
            }
            System.out.println(label + ": " + result + (LOG.isEmpty() ? "" : " after " + LOG));
            LOG.setLength(0);
        }
    }

    static String convert(Class<?> from, Object value, Class<?> to, boolean explicit) {
        try {
            MethodType type = methodType(to, from);
            Object result = (explicit ? explicitCastArguments(identity(to), type) : identity(to).asType(type)).invoke(value);
            return result instanceof Character c ? "#" + (int) c : String.valueOf(result);
        } catch (Throwable t) {
            return t.getClass().getSimpleName().substring(0, 1);
        }
    }

    public static void main(String[] args) throws Throwable {
        Object[][] values = {{boolean.class, true}, {byte.class, (byte) -3}, {char.class, '\uffff'}, {short.class, (short) 300}, {int.class, 70001},
            {long.class, -1L << 40 | 1}, {float.class, -3.7f}, {double.class, 1e19}, {Integer.class, 258}, {Integer.class, null}, {Character.class, 'a'},
            {Number.class, 2.5f}, {Object.class, (short) 7}, {Object.class, true}, {Object.class, "s"}, {Comparable.class, 4L}, {String.class, "s"}};
        for (boolean explicit : new boolean[] {false, true}) {
            for (Object[] from : values) {
                StringJoiner line = new StringJoiner(" ", ((Class<?>) from[0]).getSimpleName() + ": ", "");
                for (Class<?> to : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, Long.class, Number.class))
                    line.add(convert((Class<?>) from[0], from[1], to, explicit));
                System.out.println(line);
            }
        }

        Lookup lookup = lookup();
        MethodHandle three = lookup.findStatic(Main.class, "three", methodType(String.class, String.class, int.class, double.class));
        MethodHandle note = lookup.findStatic(Main.class, "note", methodType(String.class, String.class));
        MethodHandle add = lookup.findStatic(Main.class, "add", methodType(int.class, int.class, int.class));
        MethodHandle less = lookup.findStatic(Main.class, "less", methodType(boolean.class, int.class, int.class));
        MethodHandle all = lookup.findStatic(Main.class, "all", methodType(String.class, String.class, long[].class));
        MethodHandle rescue = lookup.findStatic(Main.class, "rescue", methodType(int.class, RuntimeException.class, int.class));
        MethodHandle cleanUp = lookup.findStatic(Main.class, "cleanUp", methodType(int.class, Throwable.class, int.class, int.class));
        MethodHandle append = lookup.findStatic(Main.class, "append", methodType(String.class, String.class, Object.class));
        MethodHandle divide = lookup.findStatic(Math.class, "floorDiv", methodType(int.class, int.class, int.class));
        MethodHandle pair = append.asType(methodType(String.class, String.class, String.class)), quiet = dropReturn(note);

        show("types", () -> three, () -> three.type().wrap().unwrap().erase(), () -> all.type().toMethodDescriptorString(),
            () -> fromMethodDescriptorString("(I[Ljava/lang/String;)V", null), () -> methodType(int.class, void.class), () -> three.type() == three.asType(three.type()).type());
        show("invoke", () -> (String) three.invokeExact("a", 1, 2.0), () -> three.invokeExact("a", 1, 2.0), () -> three.invoke("a", 'b', 3), () -> three.invoke("a", 1L, 3),
            () -> three.invoke(1, 1, 1), () -> three.invokeWithArguments(List.of("a", (byte) 1, 2f)), () -> three.invokeWithArguments("a"), () -> (long) quiet.invoke("q"));
        show("varargs", all::isVarargsCollector, () -> all.invoke("a"), () -> all.invoke("a", 1, (byte) 2), () -> all.invoke("a", new long[] {3}), () -> all.invoke("a", "b"),
            () -> all.asFixedArity().invoke("a", 1), () -> all.bindTo("b").isVarargsCollector(), () -> all.bindTo("b").withVarargs(true).invokeWithArguments((Object[]) new Integer[] {1, 2}),
            () -> ((String) all.bindTo("c").withVarargs(true).invokeWithArguments(Collections.nCopies(300, 1))).length());
        show("arrays", () -> all.asCollector(long[].class, 2).invoke("a", 1, 2), () -> add.asSpreader(int[].class, 2).invoke(new int[] {1, 2}),
            () -> three.asSpreader(0, Object[].class, 2).invoke(new Object[] {"a", 1}, 2), () -> add.asSpreader(int[].class, 2).invoke(new int[1]),
            () -> add.asSpreader(int[].class, 2).invoke(null), () -> add.asSpreader(int[].class, 0).invoke(1, 2, null), () -> add.asSpreader(int[].class, 3),
            () -> arrayLength(char[].class).invoke(arrayConstructor(char[].class).invoke(4)), () -> arrayElementGetter(byte[].class).invoke(new byte[] {5}, 0),
            () -> arrayElementGetter(byte[].class).invoke(new byte[0], 0), () -> arrayElementSetter(Object[].class).invoke(new String[1], 0, 1), () -> arrayLength(int.class));
        show("constants", () -> constant(long.class, 'a').invoke(), () -> constant(String.class, 1), () -> zero(char.class).invoke().equals('\0'), () -> zero(void.class).invoke(),
            () -> empty(three.type()).invoke("a", 1, 2), () -> identity(int[].class), () -> identity(void.class));
        show("arguments", () -> insertArguments(three, 1, 'a', 2).invoke("x"), () -> insertArguments(three, 1, 2L), () -> insertArguments(three, 3, 1), () -> add.bindTo(1),
            () -> dropArguments(add, 1, String.class, long.class).invoke(1, "", 2, 3), () -> dropArgumentsToMatch(note, 0, List.of(int.class, String.class), 1).invoke(1, "a"),
            () -> permuteArguments(pair, methodType(String.class, int.class, String.class), 1, 1).invoke(1, "ab"), () -> permuteArguments(pair, pair.type(), 0, 2));
        show("filters", () -> filterArguments(pair, 0, note, note).invoke("a", "b"), () -> filterArguments(pair, 0, null, note).invoke("a", "b"), () -> filterArguments(pair, 1, add),
            () -> filterReturnValue(pair, note).invoke("a", "b"), () -> filterReturnValue(quiet, constant(int.class, 4)).invoke("a"), () -> filterReturnValue(add, note),
            () -> collectArguments(three, 1, add).invoke("a", 1, 2, 3), () -> collectArguments(add, 1, quiet).invoke(1, "a", 2),
            () -> foldArguments(pair, note).invoke("a"), () -> foldArguments(pair, 1, quiet).invoke("a", "b"), () -> foldArguments(pair, add));
        show("control", () -> guardWithTest(less, add, divide).invoke(1, 2), () -> guardWithTest(less, add, divide).invoke(7, 2), () -> guardWithTest(add, add, add),
            () -> catchException(divide, ArithmeticException.class, rescue).invoke(7, 0), () -> catchException(divide, IllegalStateException.class, rescue).invoke(7, 0),
            () -> tryFinally(divide, cleanUp).invoke(7, 2), () -> tryFinally(divide, cleanUp).invoke(7, 0),
            () -> throwException(int.class, IllegalStateException.class).invoke(new IllegalStateException("thrown")),
            () -> tableSwitch(divide, add, add).invoke(1, 5), () -> tableSwitch(divide, add).invoke(-9, 2));
        MethodHandle next = insertArguments(add, 1, 1);
        show("loops", () -> whileLoop(null, less, add).invoke(0), () -> doWhileLoop(constant(int.class, 1), add, less).invoke(5),
            () -> countedLoop(identity(int.class), null, dropArguments(add, 2, int.class)).invoke(5), () -> countedLoop(constant(int.class, 3), constant(int.class, 6), null, add).invoke(),
            () -> iteratedLoop(null, constant(String.class, ">"), append).invoke(List.of(1, 2, 3)),
            () -> loop(new MethodHandle[] {null, next, insertArguments(less, 1, 4), dropArguments(identity(int.class), 0, int.class)},
                new MethodHandle[] {null, quiet.bindTo(".")}, new MethodHandle[] {constant(int.class, 10), add}).invoke(), () -> loop());
        show("invokers", () -> exactInvoker(add.type()).invoke(add, 1, 2), () -> exactInvoker(add.type()).invoke(less, 1, 2), () -> invoker(genericMethodType(2)).invoke(less, 1, 2),
            () -> spreadInvoker(three.type(), 1).invoke(three, "a", new Object[] {1, 2}), () -> lookup.findVirtual(MethodHandle.class, "invoke", add.type()).invoke(add, 3, 4));

        MutableCallSite site = new MutableCallSite(add.type());
        VolatileCallSite shared = new VolatileCallSite(add);
        MethodHandle dynamic = site.dynamicInvoker();
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(add, divide);
        show("sites", () -> dynamic.invoke(6, 2), () -> { site.setTarget(divide); return dynamic.invoke(6, 2); }, () -> { site.setTarget(less); return 0; },
            () -> shared.dynamicInvoker().invoke(6, 2), () -> { new ConstantCallSite(add).setTarget(add); return 0; },
            () -> guarded.invoke(6, 2), () -> { SwitchPoint.invalidateAll(new SwitchPoint[] {point}); return guarded.invoke(6, 2) + " " + point.hasBeenInvalidated(); });
    }
}
