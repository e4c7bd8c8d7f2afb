import java.io.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

public class Plugin implements Runnable, Serializable {
    public static class Texts extends ListResourceBundle {
        @Override protected Object[][] getContents() { return new Object[][] {{"greeting", "hello"}}; }
    }

    interface Attempt { Object make() throws Exception; }

    volatile int count;
    volatile String label;
    int plain = 5;

    static void show(String name, Attempt attempt) {
        try {
            System.out.println(name + ": " + attempt.make());
        } catch (Exception failure) {
            System.out.println(name + ": " + failure.getClass().getName());
        }
    }

    static Object copy(Object original) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(original);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @Override public void run() {
        show("int", () -> AtomicIntegerFieldUpdater.newUpdater(Plugin.class, "count").addAndGet(this, 3));
        show("reference", () -> AtomicReferenceFieldUpdater.newUpdater(Plugin.class, String.class, "label")
                .compareAndSet(this, null, "set") + " " + label);
        show("not volatile", () -> AtomicIntegerFieldUpdater.newUpdater(Plugin.class, "plain"));
        show("other type", () -> AtomicLongFieldUpdater.newUpdater(Plugin.class, "count"));
        show("absent", () -> AtomicIntegerFieldUpdater.newUpdater(Plugin.class, "absent"));
        show("bundle", () -> ResourceBundle.getBundle("Plugin$Texts").getString("greeting"));
        show("caller", () -> StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.limit(4).map(StackWalker.StackFrame::getDeclaringClass).toList()));
        show("object", () -> ((Plugin) copy(this)).label);
        int captured = plain;
        show("lambda", () -> ((IntSupplier) copy((IntSupplier & Serializable) () -> captured + 1)).getAsInt());
        show("plain lambda", () -> copy((IntSupplier) () -> 1));
    }
}
