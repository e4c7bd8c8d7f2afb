import static java.lang.invoke.MethodType.*;

import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;
import other.Guarded;

/** What lookups find and refuse, and the factories that make objects of method handles. */
public class Main extends Guarded {
    interface Greeter { default String greet() { return "default"; } static String make() { return "made"; } }
    interface Loud extends Greeter { default String greet() { return "LOUD"; } }
    static class Base implements Greeter { public String toString() { return "base"; } }
    static class Derived extends Base implements Loud {
        public String toString() { return "derived"; }
        static Lookup lookup() { return MethodHandles.lookup(); }
    }
    static class Late {
        static String name = "late";
        static final Object FIXED = "fixed";
        static { System.out.println("initializing Late"); }
    }
    static abstract class Hollow { }
    record Point(int x) { Point(int... all) { this(all.length); } }

    private final long frozen = Long.parseLong("1");
    private static volatile double total;
    private static Object anything;
    private String own(int n) { return "own " + n; }

    interface Action { Object run() throws Throwable; }

    static void show(String label, Action... actions) {
        StringJoiner line = new StringJoiner(" | ", label + ": ", "");
        for (Action action : actions) {
            try {
                line.add(String.valueOf(action.run()));
            } catch (Throwable t) {
                line.add(t instanceof NoSuchMethodException ? t.toString() : t.getClass().getSimpleName());
            }
        }
        System.out.println(line);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.lookup(), open = MethodHandles.publicLookup();
        MethodType text = methodType(String.class);
        Main main = new Main();
        show("lookups", () -> lookup, () -> open, lookup::lookupModes, () -> lookup.in(Base.class), () -> lookup.in(Guarded.class), () -> lookup.in(String.class).lookupModes(),
            () -> lookup.dropLookupMode(Lookup.PRIVATE), () -> MethodHandles.privateLookupIn(Stranger.class, lookup), () -> MethodHandles.privateLookupIn(String.class, lookup),
            () -> MethodHandles.privateLookupIn(Main.class, open), () -> lookup.findClass("Stranger"), () -> open.accessClass(Stranger.class));
        show("methods", () -> lookup.findVirtual(Object.class, "toString", text).invoke(new Derived()), () -> lookup.findVirtual(Derived.class, "greet", text).invoke(new Derived()),
            () -> lookup.findVirtual(Greeter.class, "toString", text).invoke(new Base()), () -> lookup.findStatic(Greeter.class, "make", text).invoke(),
            () -> lookup.findStatic(Base.class, "make", text), () -> lookup.findStatic(Base.class, "toString", text), () -> lookup.findVirtual(Base.class, "toString", methodType(Object.class)),
            () -> lookup.findVirtual(List.class, "size", methodType(int.class)).invoke(List.of(1)), () -> lookup.findVirtual(Base.class, "toString", text).invoke(null),
            () -> lookup.bind(main, "own", methodType(String.class, int.class)).invoke(1), () -> lookup.findVirtual(Main.class, "<init>", methodType(void.class)),
            () -> lookup.findStatic(String.class, "join", methodType(String.class, CharSequence.class, CharSequence[].class)).invoke("-", "a", "b"));
        show("special", () -> Derived.lookup().findSpecial(Base.class, "toString", text, Derived.class).invoke(new Derived()),
            () -> Derived.lookup().findSpecial(Object.class, "toString", text, Derived.class).invoke(new Derived()),
            () -> Derived.lookup().findSpecial(Base.class, "toString", text, Derived.class), () -> lookup.findSpecial(Base.class, "toString", text, Derived.class),
            () -> MethodHandles.privateLookupIn(Greeter.class, lookup).unreflectSpecial(Greeter.class.getMethod("greet"), Greeter.class).invoke(new Derived()));
        show("access", () -> lookup.findVirtual(Guarded.class, "secret", text), () -> lookup.findVirtual(Guarded.class, "secret", text).invoke(new Guarded()),
            () -> lookup.findStatic(Guarded.class, "shared", text).invoke(), () -> lookup.findVirtual(Guarded.class, "local", text), () -> lookup.findGetter(Guarded.class, "level", int.class),
            () -> lookup.findVarHandle(Guarded.class, "level", int.class).coordinateTypes(), () -> lookup.findStatic(Stranger.class, "hidden", text),
            () -> MethodHandles.privateLookupIn(Stranger.class, lookup).findStatic(Stranger.class, "hidden", text).invoke(), () -> open.findVirtual(Base.class, "toString", text),
            () -> lookup.findGetter(String.class, "hash", int.class));
        show("constructors", () -> lookup.findConstructor(Point.class, methodType(void.class, int[].class)).invoke(5, 6), () -> lookup.findConstructor(Point.class, methodType(void.class, long.class)),
            () -> lookup.findConstructor(StringBuilder.class, methodType(void.class, String.class)).invoke("built"), () -> lookup.findConstructor(Hollow.class, methodType(void.class)).invoke(),
            () -> lookup.unreflectConstructor(Base.class.getDeclaredConstructor()).invoke());
        MethodHandle name = lookup.findStaticGetter(Late.class, "name", String.class);
        System.out.println("found " + name);
        Field frozen = Main.class.getDeclaredField("frozen"), x = Point.class.getDeclaredField("x");
        show("fields", () -> name.invoke(), () -> lookup.findStaticSetter(Late.class, "name", String.class).invoke("set") + Late.name, () -> lookup.findStaticSetter(Late.class, "FIXED", Object.class),
            () -> lookup.findGetter(Late.class, "name", String.class), () -> lookup.findGetter(Main.class, "frozen", int.class), () -> lookup.unreflectSetter(frozen),
            () -> { frozen.setAccessible(true); lookup.unreflectSetter(frozen).invoke(main, 2); return lookup.unreflectGetter(frozen).invoke(main); },
            () -> { x.setAccessible(true); return lookup.unreflectSetter(x); }, () -> lookup.findStaticGetter(Integer.class, "MAX_VALUE", int.class).invoke());
        VarHandle sum = lookup.findStaticVarHandle(Main.class, "total", double.class), any = lookup.unreflectVarHandle(Main.class.getDeclaredField("anything"));
        show("variables", () -> sum.getAndAdd(1.5) + " " + sum.compareAndSet(1.5, 2) + " " + total, () -> { any.set(new int[] {7}); System.gc(); return ((int[]) anything)[0]; }, () -> sum,
            () -> lookup.findVarHandle(main.getClass(), "FROZEN".toLowerCase(Locale.ROOT), long.class).get(main), () -> lookup.findStaticVarHandle(Late.class, "FIXED", Object.class).getAndSet(1),
            () -> lookup.findStaticVarHandle(Main.class, "frozen", long.class), () -> lookup.findVarHandle(Main.class, "total", double.class));
        MethodHandle own = lookup.unreflect(Main.class.getDeclaredMethod("own", int.class));
        show("revealing", () -> lookup.revealDirect(own), () -> lookup.revealDirect(name), () -> lookup.revealDirect(own.bindTo(main)), () -> open.revealDirect(own),
            () -> lookup.revealDirect(lookup.findConstructor(Base.class, methodType(void.class))), () -> lookup.revealDirect(lookup.findVirtual(Greeter.class, "greet", text)),
            () -> lookup.revealDirect(own).reflectAs(Method.class, lookup), () -> own.describeConstable().get());

        MethodHandle length = lookup.findVirtual(String.class, "length", methodType(int.class));
        ToIntFunction<String> wrapper = MethodHandleProxies.asInterfaceInstance(ToIntFunction.class, length);
        show("wrappers", () -> wrapper.applyAsInt("four"), () -> wrapper.equals(wrapper), () -> MethodHandleProxies.wrapperInstanceType(wrapper), () -> MethodHandleProxies.isWrapperInstance(main),
            () -> MethodHandleProxies.asInterfaceInstance(Function.class, length).andThen(n -> n + "!").apply("ab"), () -> MethodHandleProxies.asInterfaceInstance(Runnable.class, length),
            () -> MethodHandleProxies.asInterfaceInstance(List.class, length));
        MethodHandle factory = LambdaMetafactory.metafactory(lookup, "apply", methodType(Function.class, Main.class), genericMethodType(1), own, methodType(String.class, Integer.class)).getTarget();
        Function<Object, Object> lambda = (Function<Object, Object>) factory.invokeExact(main);
        show("factories", () -> lambda.apply(4), () -> lambda.andThen(s -> s + "?").apply(5), () -> lambda.apply("no"),
            () -> LambdaMetafactory.metafactory(lookup, "run", methodType(Runnable.class), methodType(void.class), own, methodType(void.class)),
            () -> StringConcatFactory.makeConcatWithConstants(lookup, "", methodType(String.class, char.class, Object.class), "\1, \2 and \1", 2.5).getTarget().invoke('a', null));
    }
}

class Stranger {
    private static String hidden() { return "hidden"; }
}
