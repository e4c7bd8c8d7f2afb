import com.google.gson.JsonNull;
import java.io.*;
import java.net.*;
import java.util.*;

/** Class loaders, modules, packages, URLs, services and bundles. */
public class Main {
    public interface Service {}
    public static class Good implements Service {}
    public static class Failing implements Service { public Failing() { throw new IllegalStateException("no"); } }
    public static class Hidden implements Service { private Hidden() {} }

    interface Action { Object run() throws Throwable; }

    static void attempt(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable t) {
            System.out.println(label + ": " + t.getClass().getName());
        }
    }

    static String text(InputStream in) throws IOException {
        try (in) { return in == null ? "absent" : new String(in.readAllBytes(), "UTF-8").strip(); }
    }

    static String name(ClassLoader loader) { return loader == null ? "boot" : loader.getName(); }

    static class Own extends ClassLoader {
        Own(ClassLoader parent) { super("own", parent); }
        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals("Alias")) return Good.class;
            throw new ClassNotFoundException(name);
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        loaders(app);
        modules(app);
        resources(app);
        services(app);
    }

    static void loaders(ClassLoader app) throws Exception {
        Runnable lambda = () -> {};
        for (Class<?> type : List.of(Main.class, Main[][].class, lambda.getClass(), int.class, String[].class, java.sql.Wrapper.class, java.util.logging.Filter.class)) {
            System.out.println(name(type.getClassLoader()) + " " + type.getModule().getName() + " " + type.getPackage());
        }
        attempt("chain", () -> (app == ClassLoader.getSystemClassLoader()) + " " + name(app.getParent()) + " " + name(app.getParent().getParent()));
        Thread thread = new Thread(() -> System.out.println("inherited: " + name(Thread.currentThread().getContextClassLoader())));
        thread.start();
        thread.join();
        attempt("load", () -> app.loadClass("Main$Good") + " " + app.loadClass("java.lang.String"));
        attempt("not above", () -> app.getParent().loadClass("Main$Good"));
        attempt("delegated", () -> new Own(app).loadClass("Main$Good") + " " + new Own(null).loadClass("Alias") + " " + new Own(null).loadClass("java.lang.String"));
        attempt("isolated", () -> new Own(null).loadClass("Main$Good"));
        try (URLClassLoader urls = new URLClassLoader(new URL[] {app.getResource("data/")}, null)) {
            attempt("of URLs", () -> text(urls.getResourceAsStream("one.txt")) + " " + urls.getResource("none") + " " + urls.getURLs().length);
        }
        Package gson = JsonNull.class.getPackage();
        attempt("package", () -> gson.getName() + " " + gson.isSealed() + " " + (gson == app.getDefinedPackage("com.google.gson")) + " " + app.getDefinedPackage("none") + " " + String.class.getPackage().isSealed());
        attempt("code source", () -> JsonNull.class.getProtectionDomain().getCodeSource().getLocation().getPath().endsWith(".jar") + " " + String.class.getProtectionDomain().getCodeSource()
            + " " + java.sql.Wrapper.class.getProtectionDomain().getCodeSource().getLocation());
        attempt("properties", () -> System.getProperty("java.version").startsWith("17.") + " " + System.getProperty("java.class.path").contains("gson") + " " + Runtime.version().feature());
    }

    static void modules(ClassLoader app) {
        Module base = Object.class.getModule(), own = Main.class.getModule(), sql = java.sql.Wrapper.class.getModule();
        attempt("unnamed", () -> own.isNamed() + " " + (own == app.getUnnamedModule()) + " " + own.isOpen("any") + " " + own.canRead(sql) + " " + own.getDescriptor() + " " + own.getLayer());
        attempt("exports", () -> base + " " + base.isExported("java.util") + " " + base.isOpen("java.util", own) + " " + base.isExported("sun.nio.ch", own) + " " + base.isExported("jdk.internal.reflect", sql));
        attempt("reads", () -> sql.canRead(base) + " " + base.canRead(sql) + " " + sql.canRead(own) + " " + sql.canUse(java.sql.Driver.class) + " " + new TreeSet<>(sql.getPackages()));
        attempt("descriptor", () -> new TreeSet<>(sql.getDescriptor().exports()) + " " + sql.getDescriptor().uses() + " " + base.getDescriptor().isOpen());
        attempt("layer", () -> ModuleLayer.boot().findModule("jdk.unsupported").get().isOpen("sun.misc") + " " + ModuleLayer.boot().findModule("none"));
        attempt("opening", () -> base.addOpens("java.lang", own));
    }

    static void resources(ClassLoader app) throws Exception {
        URL two = app.getResource("data/deep/" + "TWO WORDS".toLowerCase() + ".txt");
        attempt("URL", () -> two.getProtocol() + " " + two.getPath().endsWith("/data/deep/two%20words.txt") + " " + text(new URL(two.toURI().toString()).openStream()));
        attempt("relative", () -> text(new URL(two, "../one.txt").openStream()) + " " + text(app.getResourceAsStream("data/deep/../one.txt")) + " " + text(app.getResourceAsStream("/data/one.txt")));
        attempt("missing", () -> new URL(two, "three.txt").openStream());
        attempt("connection", () -> two.openConnection().getContentLength() + " " + two.openConnection().getContentType());
        attempt("folder", () -> text(app.getResource("data/deep").openStream()) + " " + app.getResource("data").getPath().endsWith("/data") + " " + (app.getResource("") != null));
        attempt("as a file", () -> java.nio.file.Files.readString(java.nio.file.Path.of(two.toURI())).strip() + " " + new TreeSet<>(List.of(new File(app.getResource("data/deep").toURI()).list())));
        URL inJar = JsonNull.class.getResource("JsonNull.class");
        attempt("jar", () -> inJar.getProtocol() + " " + ((JarURLConnection) inJar.openConnection()).getEntryName() + " " + Integer.toHexString(new DataInputStream(inJar.openStream()).readInt()));
        attempt("manifest", () -> text(app.getResourceAsStream("META-INF/MANIFEST.MF")).lines().findFirst());
        attempt("of the JDK", () -> Object.class.getResource("Object.class"));
        URL remote = new URL("https://user@example.invalid/a/../b?c#d");
        attempt("remote", () -> remote.getHost() + " " + remote.getDefaultPort() + " " + new URL(remote, "e") + " " + remote.toURI().normalize());
        attempt("unknown", () -> new URL("gopher://example.invalid"));
    }

    static void services(ClassLoader app) {
        Iterator<Service> all = ServiceLoader.load(Service.class).iterator();
        for (int turn = 0; turn < 5; turn++) {
            try {
                System.out.println(all.hasNext() ? all.next().getClass() : "no more");
            } catch (ServiceConfigurationError error) {
                System.out.println(error.getMessage());
            }
        }
        attempt("installed", () -> ServiceLoader.loadInstalled(Service.class).findFirst());
        ResourceBundle german = ResourceBundle.getBundle("data.words", Locale.GERMANY);
        attempt("properties", () -> german.getString("hello") + " " + german.getString("bye") + " " + german.getLocale() + " " + new TreeSet<>(german.keySet()));
        attempt("classes", () -> ResourceBundle.getBundle(data.Numbers.class.getName(), Locale.FRANCE).getObject("one") + " " + ResourceBundle.getBundle("data.Numbers", Locale.FRANCE).getObject("two"));
        attempt("no key", () -> german.getString("none"));
    }
}
