package ibrik.jdk.io;

import ibrik.files.Directory;
import ibrik.files.Errno;
import ibrik.files.Node;
import ibrik.files.OpenFile;
import ibrik.files.Tree;
import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import java.io.File;
import java.io.IOException;

/** What {@link File} asks of the file system. Most of its failures are just {@code false}. */
@Patch("java.io.UnixFileSystem")
final class FileSystemPatch {
    @Add private static final int EXISTS = 1;
    @Add private static final int IS_REGULAR = 2;
    @Add private static final int IS_DIRECTORY = 4;
    @Add private static final int TOTAL_SPACE = 0;

    @Add private static final int REGULAR_MODE = 0100000;
    @Add private static final int OWNER = 0100;
    @Add private static final int EVERYONE = 0111;

    @Add private static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    /** Nothing outlasts the program, so there is nothing to clear away when it ends. */
    @Patch("java.io.File")
    static final class Leftovers {
        @Replace
        public void deleteOnExit() {}
    }

    @Replace
    private static void initIDs() {}

    @Add
    private static Node node(File file) {
        return Tree.findOrNull(file.getPath());
    }

    /** The longest start of the path that exists is made real, and the rest only loses its dots. */
    @Replace
    private String canonicalize0(String path) throws IOException {
        try {
            return Tree.realPath(path);
        } catch (Errno failure) {
            if (failure.is(Errno.LOOP) || failure.is(Errno.NAME_TOO_LONG)) {
                throw failure.plain();
            }
        }
        int slash = path.lastIndexOf('/');
        String parent = slash <= 0 ? "/" : canonicalize0(path.substring(0, slash));
        return switch (path.substring(slash + 1)) {
            case "." -> parent;
            case ".." -> parent.substring(0, Math.max(1, parent.lastIndexOf('/')));
            default -> (parent.length() == 1 ? "" : parent) + path.substring(slash);
        };
    }

    @Replace
    public int getBooleanAttributes0(File file) {
        Node node = node(file);
        return node == null ? 0
                : EXISTS | (node instanceof Directory ? IS_DIRECTORY : (node.mode() & REGULAR_MODE) != 0 ? IS_REGULAR : 0);
    }

    @Replace
    public boolean checkAccess(File file, int access) {
        Node node = node(file);
        return node != null && node.allows(access);
    }

    @Replace
    public long getLastModifiedTime(File file) {
        Node node = node(file);
        return node == null ? 0 : node.modified / NANOSECONDS_PER_MILLISECOND;
    }

    @Replace
    public boolean setLastModifiedTime(File file, long time) {
        Node node = node(file);
        if (node != null) {
            node.modified = Math.min(time, Long.MAX_VALUE / NANOSECONDS_PER_MILLISECOND) * NANOSECONDS_PER_MILLISECOND;
        }
        return node != null;
    }

    @Replace
    public long getLength(File file) {
        Node node = node(file);
        return node == null ? 0 : node.size();
    }

    @Replace
    public boolean setPermission(File file, int access, boolean grants, boolean isForOwner) {
        Node node = node(file);
        int bits = access * (isForOwner ? OWNER : EVERYONE);
        if (node != null) {
            node.setPermissions(grants ? node.mode() | bits : node.mode() & ~bits);
        }
        return node != null;
    }

    @Replace
    public boolean setReadOnly(File file) {
        return setPermission(file, Node.WRITE, false, false);
    }

    @Replace
    public boolean createFileExclusively(String path) throws IOException {
        try {
            Tree.open(Tree.ROOT, path, OpenFile.CREATE | OpenFile.EXCLUSIVE, Tree.FILE_PERMISSIONS, false);
            return true;
        } catch (Errno failure) {
            if (failure.is(Errno.EXISTS)) {
                return false;
            }
            throw failure.plain();
        }
    }

    @Replace
    private boolean delete0(File file) {
        try {
            if (Tree.find(Tree.ROOT, file.getPath(), false) instanceof Directory) {
                Tree.removeDirectory(Tree.ROOT, file.getPath());
            } else {
                Tree.removeFile(Tree.ROOT, file.getPath());
            }
            return true;
        } catch (Errno failure) {
            return false;
        }
    }

    @Replace
    public String[] list(File file) {
        try {
            return Tree.list(node(file));
        } catch (Errno failure) {
            return null;
        }
    }

    @Replace
    public boolean createDirectory(File file) {
        try {
            Tree.makeDirectory(file.getPath(), Tree.DIRECTORY_PERMISSIONS);
            return true;
        } catch (Errno failure) {
            return false;
        }
    }

    @Replace
    private boolean rename0(File from, File to) {
        try {
            Tree.rename(Tree.ROOT, from.getPath(), Tree.ROOT, to.getPath());
            return true;
        } catch (Errno failure) {
            return false;
        }
    }

    @Replace
    public long getSpace(File file, int kind) {
        Runtime heap = Runtime.getRuntime();
        return node(file) == null ? 0 : kind == TOTAL_SPACE ? heap.totalMemory() : heap.freeMemory();
    }

    @Replace
    private long getNameMax0(String parent) {
        return Tree.LONGEST_NAME;
    }
}
