import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;
import java.util.zip.*;

/** Files in a fresh folder: what Linux does with them, and the messages when it will not. */
public class Main {
    static Path root;

    interface Action {
        void run() throws Exception;
    }

    static void show(String name, Callable<Object> question) {
        Object answer;
        try {
            answer = question.call();
        } catch (Exception failure) {
            answer = failure;
        }
        System.out.println(name + ": " + String.valueOf(answer).replace(root.toString(), "~"));
    }

    static void attempt(String name, Action action) {
        show(name, () -> {
            action.run();
            return "done";
        });
    }

    static Path path(String name) {
        return root.resolve(name);
    }

    static File file(String name) {
        return new File(root.toFile(), name);
    }

    static List<String> tree() throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.map(it -> root.relativize(it).toString()).sorted().toList();
        }
    }

    static void streams() throws IOException {
        try (Writer out = new FileWriter(file("a.txt"))) { out.write("first\n"); }
        try (PrintStream out = new PrintStream(new FileOutputStream(file("a.txt"), true))) { out.println("s\u00e9cond"); }
        show("lines", () -> new BufferedReader(new FileReader(file("a.txt"))).lines().toList());
        FileInputStream in = new FileInputStream(file("a.txt"));
        show("read", () -> in.read() + " " + in.skip(3) + " " + in.available() + " " + in.readAllBytes().length + " " + in.read());
        show("skip", () -> in.skip(100) + " " + in.available() + " " + in.skip(-110) + " " + in.read());
        show("skip too far back", () -> in.skip(-100));
        in.close();
        show("closed", in::read);
        show("missing", () -> new FileInputStream(file("none")));
        show("a directory", () -> new FileInputStream(root.toFile()));
        show("below a file", () -> new FileOutputStream(file("a.txt/b")));
        show("long name", () -> file("n".repeat(256)).createNewFile());
        try (RandomAccessFile random = new RandomAccessFile(file("r.bin"), "rw")) {
            random.writeUTF("text");
            random.seek(20);
            random.writeLong(-2);
            random.setLength(23);
            show("random", () -> random.getFilePointer() + " " + random.length());
            random.setLength(26);
            show("holes", () -> Arrays.toString(Files.readAllBytes(path("r.bin"))));
            show("deleted while open", () -> file("r.bin").delete() + " " + random.length() + " " + file("r.bin").exists());
        }
        attempt("read only", () -> new RandomAccessFile(file("a.txt"), "r").write(1));
        attempt("resize read only", () -> new RandomAccessFile(file("a.txt"), "r").setLength(1));
        attempt("null device", () -> Files.write(Path.of("/dev/null"), new byte[9]));
        show("null device", () -> new FileInputStream("/dev/null").read() + " " + new File("/dev/null").isFile());
    }

    static void oldNames() {
        show("mkdirs", () -> file("d/e/f").mkdirs() + " " + file("d/e").mkdir() + " " + file("d").delete());
        show("create", () -> file("d/x").createNewFile() + " " + file("d/x").createNewFile() + " " + file("d/x").length());
        show("create below none", () -> file("none/x").createNewFile());
        show("list", () -> new TreeSet<>(List.of(file("d").list())) + " " + file("d/x").list());
        show("rename", () -> file("d/x").renameTo(file("d/y")) + " " + file("d").renameTo(file("d/e/z")) + " " + file("d/y").renameTo(file("d/e")));
        show("canonical", () -> file("d/e/../none/./more/../end").getCanonicalPath());
        show("time", () -> file("d/y").setLastModified(1234567890123L) + " " + file("d/y").lastModified());
        show("temporary", () -> {
            File made = File.createTempFile("abc", null, root.toFile());
            return made.getName().startsWith("abc") + " " + made.getName().endsWith(".tmp") + " " + made.delete();
        });
    }

    static void paths() {
        show("write", () -> Files.writeString(path("d/t.txt"), "one\ntwo\n", CREATE_NEW));
        show("write again", () -> Files.writeString(path("d/t.txt"), "", CREATE_NEW));
        show("lines", () -> Files.lines(path("d/t.txt")).toList() + " " + Files.size(path("d/t.txt")));
        show("missing", () -> Files.readString(path("none")));
        show("read a directory", () -> Files.readAllBytes(path("d")));
        show("write a directory", () -> Files.write(path("d"), new byte[1]));
        show("list a file", () -> Files.list(path("a.txt")));
        attempt("delete a full one", () -> Files.delete(path("d")));
        show("directories over a file", () -> Files.createDirectories(path("a.txt/b")));
        show("copy", () -> Files.copy(path("d/y"), path("y"), StandardCopyOption.COPY_ATTRIBUTES) + " " + Files.getLastModifiedTime(path("y")).toMillis());
        show("copy over", () -> Files.copy(path("a.txt"), path("y")));
        show("replace", () -> Files.size(Files.copy(path("a.txt"), path("y"), StandardCopyOption.REPLACE_EXISTING)));
        show("move", () -> Files.move(path("d/e"), path("moved"), StandardCopyOption.ATOMIC_MOVE) + " " + path("moved/f/..").toRealPath());
        show("move inside", () -> Files.move(path("moved"), path("moved/f/g")));
        show("link", () -> Files.readSymbolicLink(Files.createSymbolicLink(path("l"), Path.of("d/../moved"))) + " " + path("l/f").toRealPath());
        show("hard link", () -> Files.isSameFile(Files.createLink(path("h"), path("y")), path("y")) + " " + Files.getAttribute(path("h"), "unix:nlink"));
        show("no link", () -> Files.readSymbolicLink(path("y")));
        show("loop", () -> Files.readString(Files.createSymbolicLink(path("loop"), Path.of("loop"))));
        show("through a dangling link", () -> Files.writeString(Files.createSymbolicLink(path("dangling"), Path.of("made")), "x") + " " + Files.size(path("made")));
        show("not followed", () -> Files.newInputStream(path("dangling"), LinkOption.NOFOLLOW_LINKS));
        show("attributes", () -> new TreeMap<>(Files.readAttributes(path("l"), "size,isSymbolicLink,isDirectory", LinkOption.NOFOLLOW_LINKS)));
        show("permissions", () -> PosixFilePermissions.toString(Files.getPosixFilePermissions(root)) + " "
                + PosixFilePermissions.toString(Files.getPosixFilePermissions(Files.setPosixFilePermissions(path("y"), PosixFilePermissions.fromString("rwxr-----")))));
        show("glob", () -> {
            try (DirectoryStream<Path> found = Files.newDirectoryStream(root, "{*.txt,l*}")) {
                return StreamSupport.stream(found.spliterator(), false).sorted().toList() + " " + (found instanceof SecureDirectoryStream);
            }
        });
        show("store", () -> Files.getFileStore(root).getUsableSpace() > 0);
        show("URI", () -> path("a b").toUri().getRawPath() + " " + Path.of(path("\u00e9").toUri()));
        show("tree", Main::tree);
    }

    static void channels() throws IOException {
        try (FileChannel channel = FileChannel.open(path("c"), CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            show("gather", () -> channel.write(new ByteBuffer[] {ByteBuffer.wrap("abc".getBytes()), ByteBuffer.allocateDirect(4).putInt(0, 0x64656667)}));
            ByteBuffer heap = ByteBuffer.allocate(9).position(1).slice(), direct = ByteBuffer.allocateDirect(2);
            show("scatter", () -> channel.position(1).read(new ByteBuffer[] {direct, heap}) + " " + direct.get(1) + " " + heap.get(0) + " " + channel.read(heap));
            MappedByteBuffer shared = channel.map(FileChannel.MapMode.READ_WRITE, 2, 10), own = channel.map(FileChannel.MapMode.PRIVATE, 0, 4);
            shared.put(0, (byte) 'S');
            own.put(0, (byte) 'P');
            channel.write(ByteBuffer.allocate(5000).put(0, (byte) 'W'), 5);
            System.gc();
            show("mapped", () -> channel.read(heap.clear(), 0) + " " + new String(heap.array(), 1, 6) + " " + shared.force().get(3) + " " + own.get(0));
            show("lock", () -> channel.tryLock(0, 9, false).isValid());
            show("lock twice", () -> channel.lock(5, 9, true));
            try (FileChannel other = new FileOutputStream(file("copy")).getChannel()) {
                show("transfer", () -> channel.truncate(6).transferTo(1, 99, other) + " " + Files.readString(path("copy")));
                show("not readable", () -> other.read(heap));
            }
        }
        show("deleted on close", () -> Files.exists(path("c")));
        show("asynchronous", () -> {
            try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(path("copy"))) {
                return channel.read(ByteBuffer.allocate(9), 1).get();
            }
        });
    }

    static void archive() throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(path("z.zip")))) {
            for (String name : List.of("one", "dir/two")) {
                ZipEntry entry = new ZipEntry(name);
                entry.setTimeLocal(java.time.LocalDateTime.of(2020, 2, 2, 2, 2));
                out.putNextEntry(entry);
                out.write(name.repeat(500).getBytes());
            }
        }
        try (ZipFile zip = new ZipFile(file("z.zip"))) {
            show("zip", () -> Files.size(path("z.zip")) + " " + zip.stream().toList() + " " + zip.getInputStream(zip.getEntry("dir/two")).readAllBytes().length);
        }
        show("no zip", () -> new ZipFile(file("a.txt")));
    }

    public static void main(String[] arguments) throws IOException {
        root = Files.createTempDirectory("case").toRealPath();
        streams();
        oldNames();
        paths();
        channels();
        archive();
        try (Stream<Path> all = Files.walk(root)) {
            for (Path each : all.sorted(Comparator.reverseOrder()).toList()) Files.delete(each);
        }
        show("gone", () -> Files.notExists(root));
    }
}
