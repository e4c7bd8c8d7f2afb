import java.io.*;
import java.net.*;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;

/** Looks at the files of `files.rs`, and then asks for what is not there. */
class Shipped {
    static void list(File file) {
        File[] inside = file.listFiles();
        if (inside == null) {
            System.out.println(file + " " + file.length());
        } else if (inside.length == 0) {
            System.out.println(file + "/");
        } else {
            for (File each : inside) list(each);
        }
    }

    static byte[] read(String name) throws IOException {
        try (InputStream in = new FileInputStream(name)) {
            return in.readAllBytes();
        }
    }

    static void refused(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable refusal) {
            System.out.println(refusal.getClass().getSimpleName() + ": " + refusal.getMessage());
        }
    }

    public static void main(String[] arguments) throws IOException {
        list(new File("/"));
        CRC32 crc = new CRC32();
        crc.update(read("etc/all bytes"));
        System.out.println(crc.getValue() + " " + new File("link").lastModified());
        new FileOutputStream("link", true).write("mehr\n".getBytes());
        System.out.write(read("link"));
        System.out.write(read("gr\u00f6\u00dfe.txt"));
        try (OutputStream out = new FileOutputStream("/tmp/large")) {
            for (byte[] piece = new byte[4096]; ; ) out.write(piece);
        } catch (IOException full) {
            new File("/tmp/large").delete();
            System.out.println(full.getMessage());
        }
        refused(() -> new Socket().getReceiveBufferSize());
        refused(() -> InetAddress.getByName("nowhere.invalid"));
        refused(() -> new ProcessBuilder("true").start());
        refused(() -> {
            System.loadLibrary("native");
            return "loaded";
        });
    }
}
