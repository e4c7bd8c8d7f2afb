import java.util.Arrays;

/** Built-in and loaded code call each other, and bad class files harm neither. */
public class Main {
    interface Attempt {
        Object run() throws Exception;
    }

    static void attempt(String what, Attempt attempt) {
        try {
            System.out.println(what + ": " + attempt.run());
        } catch (Throwable failure) {
            System.out.println(what + ": " + failure.getClass().getName());
        }
    }

    static byte[] replace(byte[] file, String from, String to) {
        return new String(file, java.nio.charset.StandardCharsets.ISO_8859_1).replace(from, to)
                .getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
    }

    static Object runSmall(byte[] file) throws Exception {
        return new Loader().define("Small", file).getConstructor().newInstance().toString();
    }

    static void badFiles() {
        byte[] small = Loader.BYTES.get("Small");
        attempt("whole", () -> runSmall(small));
        int refused = 0;
        for (int length = 0; length < small.length; length++) {
            try {
                new Loader().define("Small", Arrays.copyOf(small, length));
            } catch (ClassFormatError expected) {
                refused++;
            }
        }
        System.out.println("every shorter file is refused: " + (refused == small.length));
        byte[] newer = small.clone();
        newer[7] = 127;
        attempt("too new", () -> runSmall(newer));
        attempt("wrong name", () -> new Loader().define("Other", small));
        attempt("in java.lang", () -> new Loader().define("java.lang.Small", small));
        attempt("unverifiable", () -> runSmall(replace(small, "\u0010\u002a\u00ac", "\u0010\u002a\u00b0")));
        attempt("no such method", () -> runSmall(replace(small, "valueOf", "valueIf")));
        attempt("no such field", () -> runSmall(replace(small, "counter", "cointer")));
        attempt("no such class", () -> runSmall(replace(small, "Host", "Hist")));
        attempt("final superclass", () -> runSmall(replace(small, "lang/Object", "lang/String")));
        attempt("twice", () -> {
            Loader loader = new Loader();
            loader.define("Small", small);
            return loader.define("Small", small);
        });
        attempt("whole again", () -> runSmall(small));
    }

    /** Two loaders each have a Small of their own, and one's class passes it to the other's. */
    static Object breakConstraint() throws Exception {
        Loader first = new Loader();
        first.loadClass("Small");
        Loader second = new Loader() {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return name.equals("Taker") ? first.loadClass(name) : super.findClass(name);
            }
        };
        second.create("Giver", Runnable.class).run();
        return "passed";
    }

    public static void main(String[] args) throws Exception {
        Loader.receive();
        Host guest = new Loader().create("Guest", Host.class);
        System.out.println(guest.viaHost());
        ((Runnable) guest).run();
        new Loader().create("Mirrored", Runnable.class).run();
        badFiles();
        attempt("constraint", Main::breakConstraint);

        Loader shared = new Loader();
        Thread[] threads = new Thread[4];
        for (int index = 0; index < threads.length; index++) {
            threads[index] = new Thread(() -> shared.create("Counter", Runnable.class).run());
            threads[index].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("counted " + shared.create("Counter", Object.class));
    }
}
