package ibrik.jdk.nio;

import ibrik.files.Errno;
import ibrik.files.Node;
import ibrik.files.Numbers;
import ibrik.files.OpenFile;
import ibrik.files.Tree;
import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Objects;
import jdk.internal.access.SharedSecrets;

/** The rest of what {@code sun.nio.fs} needs, beside {@link SystemCallPatch}. */
final class ProviderPatches {
    static final long DEVICE = 1;

    private ProviderPatches() {}

    @Patch("sun.nio.fs.UnixPath")
    abstract static class UnixPath implements Path {
        @Shadow
        native byte[] getByteArrayForSysCalls();
    }

    /** These depend on the processor that the JDK was built for. */
    @Patch("sun.nio.fs.UnixConstants")
    static final class Constants {
        @Shadow static int O_NOFOLLOW;
        @Shadow static int AT_SYMLINK_NOFOLLOW;
        @Shadow static int AT_REMOVEDIR;
    }

    @Patch("sun.nio.fs.DefaultFileSystemProvider")
    static final class Provider {
        @Shadow
        static native FileSystem theFileSystem();
    }

    @Patch("java.nio.file.FileSystems")
    static final class Systems {
        @Replace
        public static FileSystem getDefault() {
            return Provider.theFileSystem();
        }
    }

    /** The JDK's ask for the module of the path's class, to know who may see a string's own bytes. */
    @Patch("java.nio.file.Files")
    static final class Texts {
        @Replace
        public static String readString(Path path, Charset charset) throws IOException {
            Objects.requireNonNull(charset);
            byte[] bytes = Files.readAllBytes(path);
            return SharedSecrets.getJavaLangAccess().newStringNoRepl(path instanceof UnixPath ? bytes : bytes.clone(), charset);
        }

        @Replace
        public static Path writeString(Path path, CharSequence text, Charset charset, OpenOption... options)
                throws IOException {
            byte[] bytes = SharedSecrets.getJavaLangAccess().getBytesNoRepl(text.toString(), charset);
            return Files.write(path, path instanceof UnixPath ? bytes : bytes.clone(), options);
        }
    }

    @Patch("sun.nio.fs.UnixFileAttributes")
    static final class Status {
        @Add private static final long SECOND = 1_000_000_000;

        @Shadow private int st_mode, st_nlink, st_uid, st_gid;
        @Shadow private long st_ino, st_dev, st_size;
        @Shadow private long st_atime_sec, st_mtime_sec, st_ctime_sec, st_birthtime_sec;
        @Shadow private long st_atime_nsec, st_mtime_nsec, st_ctime_nsec, st_birthtime_nsec;

        @Add
        void describe(Node node) {
            long accessed = node.accessed;
            long modified = node.modified;
            st_mode = node.mode();
            st_nlink = Tree.linksOf(node);
            st_uid = st_gid = Node.USER;
            st_ino = node.number;
            st_dev = DEVICE;
            st_size = node.size();
            st_atime_sec = Math.floorDiv(accessed, SECOND);
            st_atime_nsec = Math.floorMod(accessed, SECOND);
            st_mtime_sec = st_ctime_sec = Math.floorDiv(modified, SECOND);
            st_mtime_nsec = st_ctime_nsec = Math.floorMod(modified, SECOND);
            st_birthtime_sec = Math.floorDiv(node.created, SECOND);
            st_birthtime_nsec = Math.floorMod(node.created, SECOND);
        }
    }

    @Patch("sun.nio.fs.UnixFileStoreAttributes")
    static final class Space {
        @Add private static final int BLOCK_BYTES = 512;

        @Shadow private long f_frsize, f_blocks, f_bfree, f_bavail;

        @Add
        void measure() {
            f_frsize = BLOCK_BYTES;
            f_blocks = Runtime.getRuntime().totalMemory() / BLOCK_BYTES;
            f_bfree = f_bavail = Runtime.getRuntime().freeMemory() / BLOCK_BYTES;
        }
    }

    @Patch("sun.nio.fs.UnixMountEntry")
    static final class Mount {
        @Shadow private byte[] name, dir, fstype, opts;

        @Add
        static Mount root() {
            Mount root = new Mount();
            root.name = root.fstype = "ramfs".getBytes(StandardCharsets.UTF_8);
            root.dir = new byte[] {'/'};
            root.opts = new byte[] {'r', 'w'};
            return root;
        }
    }

    @Patch("sun.nio.fs.LinuxFileStore")
    static final class Store {
        @Replace
        Mount findMountEntry() {
            return Mount.root();
        }
    }

    @Patch("sun.nio.fs.LinuxFileSystem")
    static final class Linux {
        @Replace
        List<Mount> getMountEntries() {
            return List.of(Mount.root());
        }

        @Replace
        void copyNonPosixAttributes(int from, int to) {}

        @Replace
        public WatchService newWatchService() {
            throw new UnsupportedOperationException("ibrik's file system cannot be watched");
        }
    }

    @Patch("sun.nio.fs.UnixCopyFile")
    static final class Copying {
        @Add private static final int PIECE_BYTES = 2048;

        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        static void transfer(int to, int from, long cancellation) throws Errno {
            OpenFile source = Numbers.get(from);
            OpenFile target = Numbers.get(to);
            target.resize(source.node.size());
            byte[] piece = new byte[PIECE_BYTES];
            for (int count; (count = source.read(OpenFile.HERE, piece, 0, piece.length)) > 0; ) {
                target.write(OpenFile.HERE, piece, 0, count);
            }
        }
    }

    /** Only the views of extended attributes still make these. */
    @Patch("sun.nio.fs.NativeBuffer")
    static final class Scratch {
        @Shadow private final int size;
        @Add private final Block block;

        @Replace
        Scratch(int size) {
            this.size = size;
            block = Block.zeroed(size);
        }

        @Replace
        long address() {
            return block.alignedStart();
        }

        @Replace
        void free() {}
    }
}
