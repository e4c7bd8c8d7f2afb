import java.io.*;
import java.lang.ref.WeakReference;
import java.net.*;
import java.security.*;
import java.security.cert.Certificate;
import java.util.function.*;
import java.util.zip.*;

/** Lookups, protection domains and URLs as ways to define a class, and literals that die with theirs. */
public class Main {
    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        Loader.receive();
        Function<String, byte[]> files = Loader.BYTES::get;
        new Loader().create("plug.Definer", Consumer.class).accept(files);
        domains();
        urls();
        literals();
    }

    static void domains() throws Exception {
        CodeSource source = new CodeSource(new URL("file:/given/"), (Certificate[]) null);
        ProtectionDomain given = new ProtectionDomain(source, null);
        byte[] file = Loader.BYTES.get("Literal");
        Class<?> with = new ClassLoader() {
            final Class<?> type = defineClass(null, file, 0, file.length, given);
        }.type;
        Class<?> secure = new SecureClassLoader() {
            final Class<?> type = defineClass(null, file, 0, file.length, source);
        }.type;
        System.out.println("given: " + (with.getProtectionDomain() == given));
        System.out.println("source: " + secure.getProtectionDomain().getCodeSource().getLocation());

        Loader loader = new Loader();
        ProtectionDomain usual = loader.loadClass("Literal").getProtectionDomain();
        System.out.println("default: " + usual.getCodeSource().getLocation() + " "
                + (usual.getClassLoader() == loader) + " "
                + (usual == loader.loadClass("plug.Neighbor").getProtectionDomain()));
    }

    static void urls() throws Exception {
        File jar = File.createTempFile("plug", ".jar"), folder = new File(jar + ".d");
        File loose = new File(folder, "Literal.class");
        folder.mkdir();
        try (OutputStream out = new FileOutputStream(loose)) {
            out.write(Loader.BYTES.get("Literal"));
        }
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("plug/Neighbor.class"));
            out.write(Loader.BYTES.get("plug.Neighbor"));
            out.putNextEntry(new ZipEntry("plug/a note.txt"));
            out.write("from the jar".getBytes());
        }
        URL[] places = {folder.toURI().toURL(), new URL("file:/absent.jar"), jar.toURI().toURL()};
        try (URLClassLoader loader = new URLClassLoader(places)) {
            Class<?> inFolder = loader.loadClass("Literal"), inJar = loader.loadClass("plug.Neighbor");
            System.out.println(((Supplier<?>) inFolder.getConstructor().newInstance()).get());
            System.out.println(inJar.getProtectionDomain().getCodeSource().getLocation().equals(places[2]));
            System.out.println(new String(inJar.getResourceAsStream("a note.txt").readAllBytes()));
            loader.loadClass("plug.Definer");
        } catch (ClassNotFoundException absent) {
            System.out.println(absent);
        }
        System.out.println(loose.delete() & folder.delete() & jar.delete());
    }

    /** Together the literals are larger than the heap. */
    static void literals() throws Exception {
        byte[] file = Loader.BYTES.get("Large");
        int digits = new String(file, "ISO-8859-1").indexOf("#####");
        Object first = null;
        WeakReference<Object> second = null;
        for (int round = 0; round < 400; round++) {
            System.arraycopy(String.valueOf(10_000 + round).getBytes(), 0, file, digits, 5);
            Object text = ((Supplier<?>) new Loader().define("Large", file).getConstructor().newInstance()).get();
            first = round == 0 ? text : first;
            second = round == 1 ? new WeakReference<>(text) : second;
        }
        System.gc();
        System.gc();
        System.out.println("kept: " + (new String((String) first).intern() == first));
        System.out.println("freed: " + (second.get() == null));
    }
}
