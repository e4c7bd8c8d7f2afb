import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** The corners of reflection: conversions and their messages, access, annotations, names that are computed. */
public class Main {
    interface Action { Object run() throws Throwable; }

    static void show(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (InvocationTargetException wrapper) {
            System.out.println(label + ": wrapped " + wrapper.getCause());
        } catch (Throwable thrown) {
            // The JVM names an unnamed module by its identity hash.
            System.out.println(label + ": " + thrown.toString().split(" @")[0]);
        }
    }

    static void showClass(String label, Action action) {
        show(label, () -> {
            try {
                return action.run();
            } catch (Throwable thrown) {
                return thrown.getClass().getName();
            }
        });
    }

    /** Keeps the builder from knowing the text. */
    static String computed(String text) { return new StringBuilder(text).reverse().reverse().toString(); }

    static String sorted(Object[] items) { return new TreeSet<>(Arrays.stream(items).map(String::valueOf).toList()).toString(); }

    public static void main(String[] args) throws Throwable {
        Values.run();
        Calls.run();
        Marks.run();
        Names.run();
        Platform.run();
        StandIns.run();
        Unchecked.run();
    }
}

class Values {
    static class All {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; String text;
        static boolean sz; static byte sb; static char sc; static short ss; static volatile int si;
        static long sj; static float sf; static double sd; static Object shared;
    }
    static class Fixed {
        final int limit; final String name; static final int[] TABLE = {1};
        Fixed() { limit = 3; name = "first"; }
    }
    static boolean flag;
    static Object neverSet;
    record Pair(int left) {}

    static void run() throws Throwable {
        Object[] samples = {true, (byte) -2, 'x', (short) -300, 70_000, (1L << 40) + 1, 1.5f, 2.25, "s", null};
        All all = new All();
        for (Field field : All.class.getDeclaredFields()) {
            StringBuilder line = new StringBuilder(field.getName());
            for (Object sample : samples) {
                try {
                    field.set(all, sample);
                    line.append(' ').append(field.get(all));
                } catch (IllegalArgumentException refused) {
                    line.append(" -");
                }
            }
            System.out.println(line);
        }
        System.out.println(all.z + " " + all.b + " " + (int) all.c + " " + all.s + " " + all.i + " " + all.j + " " + all.f + " " + all.d
            + " " + All.sz + " " + All.sb + " " + All.ss + " " + All.si + " " + All.sj + " " + All.sf + " " + All.sd);
        Field j = All.class.getDeclaredField("j"), shared = All.class.getDeclaredField("shared");
        Main.show("narrow get", () -> j.getInt(all));
        Main.show("wide get", () -> j.getFloat(all) + " " + j.getDouble(all));
        Main.show("narrow set", () -> { j.setFloat(all, 2); return null; });
        Main.show("boxed set", () -> { j.set(all, "x"); return null; });
        Main.show("primitive into reference", () -> { shared.setInt(null, 1); return null; });
        Main.show("wrong object", () -> j.get("text"));
        Main.showClass("no object", () -> j.get(null));
        shared.set(null, new StringBuilder("young"));
        System.gc();
        System.out.println(All.shared);

        // The compiler must not take these for constants.
        Fixed fixed = new Fixed();
        Field limit = Fixed.class.getDeclaredField("limit"), name = Fixed.class.getDeclaredField("name");
        Main.show("final", () -> { limit.setInt(fixed, 4); return null; });
        AccessibleObject.setAccessible(new AccessibleObject[] {limit, name}, true);
        limit.setInt(fixed, 4);
        name.set(fixed, null);
        Values.class.getDeclaredField(Main.computed("flag")).set(null, true);
        Values.class.getDeclaredField("neverSet").set(null, List.of(1));
        System.out.println(fixed.limit + " " + fixed.name + " " + (flag ? "raised" : "down") + " " + neverSet);
        for (Field field : List.of(Fixed.class.getDeclaredField("TABLE"), Pair.class.getDeclaredField("left"))) {
            field.setAccessible(true);
            Main.show("for ever", () -> { field.set(new Pair(1), 2); return null; });
        }
    }
}

class Calls {
    interface Shape { default String name() { return "shape"; } static int sides() { return 0; } }
    static class Base implements Shape { protected Object make() { return "base"; } private String own() { return "private base"; } }
    static class Derived extends Base {
        @Override protected String make() { return "derived"; }
        @Override public String name() { return "derived shape"; }
        private String own() { return "private derived"; }
    }
    static class Late { static { System.out.println("Late is initialized"); } static char letter() { return 'q'; } }
    static class Failing { static int value = Integer.parseInt("x"); static void touch() {} }
    class Inner { Inner(int size) {} }
    enum Mode { ON }

    static String many(int a, double b, long c, float d, String e, byte f, char g, short h, boolean i, int[] j,
            int k, double l, long m, float n, String o, double p, double q, double r, double s, double t, Object u) {
        System.gc();
        return a + " " + b + " " + c + " " + d + " " + e + " " + f + " " + g + " " + h + " " + i + " " + j.length
            + " " + k + " " + l + " " + m + " " + n + " " + o + " " + (p + q + r + s + t) + " " + u;
    }
    static String branch(int how, Object with) { return how == 1 && with == null ? "as the program calls it" : "otherwise"; }
    static byte small() { return -5; }
    static float half(float value) { return value / 2; }
    static synchronized void nothing() {}
    static native void absent();

    static Method named(Class<?> type, String name) {
        return Arrays.stream(type.getDeclaredMethods()).filter(it -> it.getName().equals(name) && !it.isBridge()).findFirst().orElseThrow();
    }

    static void run() throws Throwable {
        Main.show("many", () -> named(Calls.class, "many").invoke(null, 'a', 1, 2, 3L, "e" + small(), (byte) -1, 'g', (byte) 7, true,
            new int[2], (short) 9, 0.5f, 1L << 50, 4.5f, null, 1, 2, 3, 4, 5, new StringBuilder("last")));
        System.out.println(branch(1, null));
        Main.show("branch", () -> named(Calls.class, "branch").invoke(null, 2, null));
        for (String name : List.of("small", "nothing")) Main.show(name, () -> named(Calls.class, name).invoke("ignored", (Object[]) null));
        Method half = named(Calls.class, "half");
        Main.show("half", () -> half.invoke(null, 3));
        Main.show("too few", () -> half.invoke(null));
        Main.show("too wide", () -> half.invoke(null, 3.0));
        Main.show("null", () -> half.invoke(null, new Object[1]));
        Main.show("receiver", () -> named(Base.class, "make").invoke("text"));
        Main.showClass("no receiver", () -> named(Base.class, "make").invoke(null));
        Main.showClass("native", () -> { try { return named(Calls.class, "absent").invoke(null); } catch (InvocationTargetException e) { throw e.getCause(); } });
        for (Object receiver : List.of(new Base(), new Derived())) {
            Main.show("selected", () -> named(Base.class, "make").invoke(receiver) + ", " + named(Base.class, "own").invoke(receiver)
                + ", " + named(Shape.class, "name").invoke(receiver));
        }
        Main.show("lambda", () -> Supplier.class.getMethod("get").invoke((Supplier<String>) () -> "supplied"));
        Main.show("static of interface", () -> named(Shape.class, "sides").invoke(null));
        System.out.println(Main.sorted(Derived.class.getDeclaredMethods()));
        System.out.println(Main.sorted(Derived.class.getMethods()));
        Method letter = named(Late.class, "letter");
        System.out.println("looked up");
        Main.show("late", () -> letter.invoke(null));
        Main.showClass("failing", () -> named(Failing.class, "touch").invoke(null));
        Main.showClass("failed", () -> named(Failing.class, "touch").invoke(null));
        Main.show("inner", () -> Inner.class.getDeclaredConstructors()[0].newInstance(new Calls(), 1).getClass());
        Main.show("enum", () -> { var it = Mode.class.getDeclaredConstructors()[0]; it.setAccessible(true); return it.newInstance("OFF", 1); });
        Main.show("no constructor", () -> Inner.class.getConstructor(String[].class, null));
        Main.show("another's", () -> named(Marks.class, "secret").invoke(null));
        Main.show("can access", () -> named(Marks.class, "secret").canAccess(null) + " " + named(Base.class, "own").canAccess(new Base()));
        Main.show("Class.newInstance", () -> { @SuppressWarnings("deprecation") Object made = Derived.class.newInstance(); return made.getClass(); });
    }
}

class Marks {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Every {
        boolean z() default true; byte b() default -1; char c() default '\u20ac'; short s() default 2; long j() default 1L << 40;
        float f() default 0.5f; double d() default -1e300; String text() default "\ud83d\ude00\0"; Class<?>[] types() default {void.class, Marks[][].class};
        Tag tag() default @Tag("inner"); ElementType[] kinds() default ElementType.FIELD;
    }
    @Retention(RetentionPolicy.RUNTIME) @Repeatable(Tags.class)
    @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE_PARAMETER})
    @interface Tag { String value(); }
    @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE_PARAMETER})
    @interface Tags { Tag[] value(); }

    sealed interface Node<@Tag("T") T extends Number & Comparable<T>> permits Leaf {}
    record Leaf(@Tag("component") Map<String, int[]> weights) implements @Tag("super") Node<Integer> {}
    static class Outer<A> { class In<B> {} }
    static Outer<String>.In<? super List<@Tag("deep") Long>[]> nested;

    @Every(j = 7, types = int.class) @Tag("a") @Tag("b") @Deprecated(since = "1")
    static <E extends Exception> void marked(int plain, @Tag("parameter") List<? extends E> list) throws E {}
    private static void secret() {}

    static void run() throws Throwable {
        Method marked = Calls.named(Marks.class, "marked");
        Every every = marked.getAnnotation(Every.class);
        for (String name : "z b c s j f d types tag kinds".split(" ")) {
            Method element = Every.class.getMethod(name);
            System.out.println(name + " " + Arrays.deepToString(new Object[] {element.invoke(every), element.getDefaultValue()}));
        }
        System.out.println(every.text().chars().boxed().toList() + " " + every.annotationType() + " " + every.tag().hashCode());
        System.out.println(Arrays.toString(marked.getAnnotationsByType(Tag.class)) + " " + marked.getAnnotation(Deprecated.class).since());
        System.out.println(Arrays.deepToString(marked.getParameterAnnotations()) + " " + Arrays.toString(marked.getParameters()));
        System.out.println(marked.toGenericString() + " " + marked.getAnnotatedParameterTypes()[1]);
        Tag own = new Tag() { public String value() { return "inner"; } public Class<Tag> annotationType() { return Tag.class; } };
        System.out.println(every.tag().equals(own) + " " + Proxy.isProxyClass(every.getClass()));
        Field nested = Marks.class.getDeclaredField("nested");
        System.out.println(nested.getGenericType() + " " + nested.getAnnotatedType());
        System.out.println(Node.class.toGenericString() + " " + Node.class.getTypeParameters()[0].getAnnotations()[0]
            + " " + Leaf.class.getAnnotatedInterfaces()[0] + " " + Arrays.toString(Node.class.getPermittedSubclasses()));
        RecordComponent component = Leaf.class.getRecordComponents()[0];
        System.out.println(component + " " + component.getGenericSignature() + " " + component.getAnnotatedType());
        System.out.println(Arrays.toString(Leaf.class.getDeclaredConstructors()[0].getParameters()));
        System.out.println(own.getClass().getEnclosingMethod() + " " + new Marks().local.getEnclosingConstructor());
        System.out.println(Main.sorted(Marks.class.getDeclaredClasses()) + " " + Main.sorted(Leaf.class.getNestMembers()));
    }

    final Class<?> local;
    Marks() { class Local {} local = Local.class; }
}

class Names {
    static void run() {
        for (String name : List.of("Unnamed", "Nowhere", "java.util.Nowhere", "[[LUnnamed;", "[I", "[V", "[LNowhere;", "int", "java/lang/String", "")) {
            Main.show("forName " + name, () -> Class.forName(Main.computed(name), false, Names.class.getClassLoader()));
        }
        Main.show("made", () -> ((Supplier<?>) Class.forName(Main.computed("Unna") + "med").getConstructor().newInstance()).get());
        Main.show("of the JDK", () -> Class.forName(Main.computed("java.util.BitSet")).getConstructor().newInstance());
        Main.show("arrays", () -> Array.newInstance(Class.forName(Main.computed("[LUnnamed;")), 1, 2).getClass().descriptorString());
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        System.out.println(walker.<Object>walk(frames -> frames.map(it -> it.getDeclaringClass() + "." + it.getMethodName()).toList()));
        System.out.println(walker.getCallerClass());
    }
}

/** No code names it. */
class Unnamed implements Supplier<String> {
    static { System.out.println("Unnamed is initialized"); }
    public Unnamed() {}
    @Override public String get() { return "found by its name"; }
}

class Platform {
    static void run() throws Throwable {
        for (Object sample : List.of("text", new ArrayList<>(), Thread.State.NEW, new IllegalStateException(), 1)) {
            Class<?> type = sample.getClass();
            System.out.println(type.getGenericSuperclass() + " " + Arrays.toString(type.getGenericInterfaces())
                + " " + type.getConstructors().length + " " + type.getMethods().length);
        }
        System.out.println(Main.sorted(Object.class.getDeclaredMethods()));
        System.out.println(Arrays.toString(Throwable.class.getDeclaredFields()));
        System.out.println(Arrays.toString(Runnable.class.getAnnotations()));
        Main.show("by a constant", () -> Integer.class.getMethod("toOctalString", int.class).invoke(null, 64));
        Main.show("intrinsic", () -> StrictMath.class.getMethod("sqrt", double.class).invoke(null, 9) + " " + Object.class.getMethod("getClass").invoke(new int[0]));
        Main.show("by a word", () -> ((Object) Main.computed("a b")).getClass().getMethod(Main.computed("toUpperCase")).invoke("a b"));
        Main.show("constant", () -> Long.class.getField("MAX_VALUE").get(null));
        Main.show("closed", () -> { String.class.getDeclaredField("value").setAccessible(true); return null; });
        Main.show("private", () -> String.class.getDeclaredField("hash").get(""));
        Main.show("hidden class", () -> List.of(1).getClass().getMethod("size").invoke(List.of(1)));
    }
}

class StandIns {
    interface Reader { Object read() throws java.io.IOException, InterruptedException; default int twice(int value) { return 2 * value; } }
    interface Texts extends Comparable<String> { String read() throws java.io.FileNotFoundException; }
    interface Clash { int read(); }
    static class Plain implements Reader { @Override public Object read() { return "plain"; } }

    static Object proxy(InvocationHandler handler, Class<?>... interfaces) {
        return Proxy.newProxyInstance(StandIns.class.getClassLoader(), interfaces, handler);
    }

    static void run() throws Throwable {
        InvocationHandler naming = (proxy, method, arguments) -> method.getReturnType() == int.class ? (Object) 7 : method.toString();
        Class<?>[] all = {Reader.class, Texts.class, Runnable.class, IntSupplier.class};
        for (int chosen = 0; chosen < 16; chosen++) {
            List<Class<?>> some = new ArrayList<>();
            for (int bit = 0; bit < 4; bit++) if ((chosen >> bit & 1) != 0) some.add(all[bit]);
            Object proxy = proxy(naming, some.toArray(new Class<?>[0]));
            System.out.print((proxy instanceof Reader it ? "R" + it.twice(1) : "") + (proxy instanceof Comparable ? "C" : "")
                + (proxy instanceof Runnable ? "r" : "") + (proxy instanceof IntSupplier it ? it.getAsInt() : "") + proxy.hashCode() + " ");
        }
        Object both = proxy(naming, Reader.class, Texts.class);
        for (Reader reader : List.of(new Plain(), (Reader) both)) System.out.println(reader.read());
        System.out.println(((Texts) both).read() + " " + both + " " + both.getClass().getSuperclass());
        Main.show("its own methods", () -> both.getClass().getMethod("compareTo", Object.class).invoke(both, "x"));
        Main.show("its constructor", () -> both.getClass().getConstructor(InvocationHandler.class).newInstance(naming).hashCode());
        Main.showClass("cast", () -> (Runnable) both);
        Main.showClass("store", () -> ((Object[]) new Runnable[1])[0] = both);
        Main.showClass("clash", () -> proxy(naming, Reader.class, Clash.class));
        Main.show("class", () -> proxy(naming, Plain.class));
        Main.show("twice", () -> proxy(naming, Reader.class, Reader.class));
        Main.show("sealed", () -> proxy(naming, Marks.Node.class));
        Main.show("no proxy", () -> Proxy.getInvocationHandler("text"));
    }
}

class Unchecked {
    static class Guarded { final long serial = System.nanoTime() | 1; String name = "set"; static int count; private Guarded(int unused) {} }
    static class Parent { int mark = 5; }
    static class Child extends Parent { int own = 6; }

    static void run() throws Throwable {
        Field holder = Arrays.stream(sun.misc.Unsafe.class.getDeclaredFields()).filter(it -> it.getType() == it.getDeclaringClass()).findAny().get();
        holder.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) holder.get(null);
        Guarded blank = (Guarded) unsafe.allocateInstance(Guarded.class);
        System.out.println(blank.serial + " " + blank.name);
        unsafe.putLong(blank, unsafe.objectFieldOffset(Guarded.class.getDeclaredField("serial")), 9);
        Field count = Guarded.class.getDeclaredField("count");
        unsafe.getAndAddInt(unsafe.staticFieldBase(count), unsafe.staticFieldOffset(count), 3);
        System.out.println(blank.serial + " " + Guarded.count);
        Main.show("abstract", () -> unsafe.allocateInstance(Number.class));
        Main.show("getUnsafe", () -> sun.misc.Unsafe.getUnsafe());
        Child child = (Child) sun.reflect.ReflectionFactory.getReflectionFactory()
            .newConstructorForSerialization(Child.class, Parent.class.getDeclaredConstructor()).newInstance();
        System.out.println(child.mark + " " + child.own);
    }
}
