import java.io.*;
import java.lang.reflect.*;
import java.math.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Object streams: the bytes are the JVM's, and what is read back is what was written. */
public class Main {
    static class Unsaved { int start = 4; }
    static class Account extends Unsaved implements Serializable {
        static int opened;
        static { opened = 1; }
        private final String owner;
        final long[] history = {1, 1L << 40};
        transient int cached = 9;
        Account next = this;
        Account(String owner) { this.owner = owner; start = 5; }
        @Override public String toString() { return owner + " " + Arrays.toString(history) + " " + cached + " " + start + " " + (next == this); }
    }
    static class Custom implements Serializable {
        private static final long serialVersionUID = 7;
        private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField("total", int.class)};
        int half = 21;
        private void writeObject(ObjectOutputStream out) throws IOException { out.putFields().put("total", 2 * half); out.writeFields(); out.writeUTF("more"); }
        private void readObject(ObjectInputStream in) throws Exception { half = in.readFields().get("total", 0) + in.readUTF().length(); }
        @Override public String toString() { return "custom " + half; }
    }
    public static class External implements Externalizable {
        double value;
        public External() {}
        @Override public void writeExternal(ObjectOutput out) throws IOException { out.writeDouble(2.5); }
        @Override public void readExternal(ObjectInput in) throws IOException { value = in.readDouble(); }
        @Override public String toString() { return "external " + value; }
    }
    static final class Single implements Serializable {
        static final Single ONLY = new Single();
        private Object readResolve() { return ONLY; }
        @Override public String toString() { return "single " + (this == ONLY); }
    }
    enum Level { LOW, HIGH { } }
    record Point(int x, double y, List<String> tags) implements Serializable { Point { if (x < 0) throw new IllegalArgumentException("negative"); } }
    record Greeter(String text) implements InvocationHandler, Serializable {
        @Override public Object invoke(Object proxy, Method method, Object[] arguments) { return text; }
    }
    static class NoWay implements Serializable { Object thing = new Object(); }

    static byte[] write(Object object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        return bytes.toByteArray();
    }

    static Object read(byte[] bytes) throws Exception { return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject(); }

    static void attempt(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception thrown) {
            System.out.println(thrown);
        }
    }

    public static void main(String[] args) throws Exception {
        for (Object sample : new Object[] {
            "text", 'c', 1.5f, new int[][] {{1}, null}, new Account("Ada"), new Custom(), new External(), new Single(), Level.HIGH,
            new Point(1, 0.5, List.of("a")), Account.class, new ArrayList<>(List.of(1, 2L)), new LinkedList<>(List.of(true)),
            new HashMap<>(Map.of("k", 1)), new TreeMap<>(Map.of("a", 1, "b", 2)).descendingMap(), new LinkedHashSet<>(List.of(3, 1)),
            new ConcurrentHashMap<>(Map.of(1, 2)), EnumSet.of(Level.LOW), new EnumMap<>(Map.of(Level.LOW, 1)), new ArrayDeque<>(List.of(4)),
            Collections.unmodifiableList(Arrays.asList("x")), new BigDecimal("-12345678901234567890.5"), new StringBuilder("built"),
            java.time.LocalDate.of(2020, 2, 29), new UUID(1, 2), BitSet.valueOf(new long[] {5}),
        }) {
            byte[] bytes = write(sample);
            System.out.println(bytes.length + " " + Arrays.hashCode(bytes) + " " + Arrays.deepToString(new Object[] {read(bytes)}));
        }
        System.out.println(ObjectStreamClass.lookup(Account.class) + " " + Arrays.toString(ObjectStreamClass.lookup(Account.class).getFields()));

        Throwable thrown = new IllegalStateException("outer", new IOException("inner"));
        thrown.addSuppressed(new Error("also"));
        Throwable copy = (Throwable) read(write(thrown));
        System.out.println(copy + " " + copy.getCause() + " " + copy.getSuppressed()[0] + " " + copy.getStackTrace()[0]);
        int step = args.length + 2;
        System.out.println(((IntUnaryOperator) read(write((IntUnaryOperator & Serializable) value -> value * step))).applyAsInt(4));
        Object proxy = Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Supplier.class}, new Greeter("hello"));
        System.out.println(((Supplier<?>) read(write(proxy))).get());

        attempt(() -> write(new NoWay()));
        attempt(() -> read(new String(write(new Single()), "ISO-8859-1").replace("Single", "Absent").getBytes("ISO-8859-1")));
        attempt(() -> read(new String(write(new Custom()), "ISO-8859-1").replace("\0\0\0\7", "\0\0\0\6").getBytes("ISO-8859-1")));
        attempt(() -> {
            ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(write(new Single())));
            in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("!Main*"));
            return in.readObject();
        });
    }
}
