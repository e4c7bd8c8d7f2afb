import java.lang.invoke.*;
import java.util.*;
import java.util.function.IntSupplier;

/** The superclass of what Assemble writes: its bootstrap methods, and what prints its results. */
class Dynamic implements IntSupplier {
    static boolean flag;
    long wide = 5;

    public int getAsInt() { return 42; }
    public String toString() { return "dynamic"; }
    private static void hidden() {}
    static long sum(int a, double b) { return (long) (a + b); }

    static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        System.out.println("  computing " + name + " for " + lookup);
        return switch (name) {
            case "first" -> arguments[0];
            case "all" -> Arrays.toString(arguments);
            case "long" -> long.class;
            case "null" -> null;
            default -> throw new IllegalStateException();
        };
    }

    static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... arguments) throws Exception {
        System.out.println("  linking " + name + type);
        if (name.equals("fail")) throw new Exception();
        if (name.equals("nothing")) return null;
        MethodHandle sum = (MethodHandle) arguments[0];
        if (!name.equals("relinks")) return new ConstantCallSite(name.equals("once") ? sum : sum.asType(type.generic()));
        MutableCallSite site = new MutableCallSite(type);
        MethodHandle relink = lookup.bind(site, "setTarget", MethodType.methodType(void.class, MethodHandle.class));
        site.setTarget(MethodHandles.foldArguments(sum, relink.bindTo(MethodHandles.empty(type))));
        return site;
    }

    /** Runs a case twice. If it gives a handle, that is called too. */
    static void show(MethodHandle method, Dynamic receiver) {
        Object first = null;
        for (int round = 0; round < 2; round++) {
            try {
                Object result = method.invoke();
                System.out.print(result);
                if (result instanceof MethodHandle handle) {
                    List<Object> arguments = new ArrayList<>();
                    for (Class<?> type : handle.type().parameterList())
                        arguments.add(type == long.class ? (Object) 6 : type == boolean.class ? (Object) true : receiver);
                    System.out.print(" " + (result == first) + " " + handle.invokeWithArguments(arguments));
                }
                first = result;
                System.out.println();
            } catch (Throwable t) {
                System.out.println(" " + t.getClass().getName());
            }
        }
    }
}
