package ibrik.jdk.nio;

import ibrik.files.Directory;
import ibrik.files.Errno;
import ibrik.files.Link;
import ibrik.files.Node;
import ibrik.files.Numbers;
import ibrik.files.OpenFile;
import ibrik.files.Tree;
import ibrik.jdk.nio.ProviderPatches.Constants;
import ibrik.jdk.nio.ProviderPatches.Space;
import ibrik.jdk.nio.ProviderPatches.Status;
import ibrik.jdk.nio.ProviderPatches.UnixPath;
import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import java.nio.charset.StandardCharsets;

/** The system calls below {@code java.nio.file}. All that is above them is the JDK's code for Linux. */
@Patch("sun.nio.fs.UnixNativeDispatcher")
final class SystemCallPatch {
    @Add private static final String USER_NAME = "ibrik";
    @Add private static final int UNCHANGED = -1;

    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Replace
    static boolean openatSupported() {
        return true;
    }

    @Replace
    static boolean futimesSupported() {
        return true;
    }

    @Replace
    static boolean futimensSupported() {
        return true;
    }

    @Replace
    static boolean lutimesSupported() {
        return true;
    }

    @Replace
    static boolean birthtimeSupported() {
        return true;
    }

    @Add
    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Add
    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    @Add
    private static String text(UnixPath path) {
        return text(path.getByteArrayForSysCalls());
    }

    @Add
    private static Node node(UnixPath path, boolean follows) throws Errno {
        return Tree.find(Tree.ROOT, text(path), follows);
    }

    @Add
    private static Directory directory(int number) throws Errno {
        if (Numbers.get(number).node instanceof Directory directory) {
            return directory;
        }
        throw new Errno(Errno.NOT_DIRECTORY);
    }

    @Replace
    static byte[] getcwd() {
        return new byte[] {'/'};
    }

    @Replace
    static int open(UnixPath path, int flags, int mode) throws Errno {
        return Numbers.enter(Tree.open(Tree.ROOT, text(path), flags, mode, (flags & Constants.O_NOFOLLOW) == 0));
    }

    @Replace
    static int openat(int start, byte[] path, int flags, int mode) throws Errno {
        return Numbers.enter(Tree.open(directory(start), text(path), flags, mode, (flags & Constants.O_NOFOLLOW) == 0));
    }

    @Replace
    static int dup(int number) throws Errno {
        return Numbers.enter(Numbers.get(number));
    }

    @Replace
    static void close(int number) {
        Numbers.take(number);
    }

    /** A stream of entries goes by its directory's number. */
    @Replace
    static long fdopendir(int number) throws Errno {
        Numbers.get(number).startListing();
        return number;
    }

    @Replace
    static long opendir(UnixPath path) throws Errno {
        OpenFile file = Tree.open(Tree.ROOT, text(path), OpenFile.READ_ONLY, 0, true);
        file.startListing();
        return Numbers.enter(file);
    }

    @Replace
    static byte[] readdir(long stream) throws Errno {
        String name = Numbers.get((int) stream).nextEntry();
        return name == null ? null : bytes(name);
    }

    @Replace
    static void closedir(long stream) {
        close((int) stream);
    }

    @Replace
    static void mkdir(UnixPath path, int mode) throws Errno {
        Tree.makeDirectory(text(path), mode);
    }

    @Replace
    static void mknod(UnixPath path, int mode, long device) throws Errno {
        throw new Errno(Errno.NOT_PERMITTED);
    }

    @Replace
    static void link(UnixPath existing, UnixPath path) throws Errno {
        Tree.makeHardLink(text(path), text(existing));
    }

    @Replace
    static void symlink(byte[] target, UnixPath path) throws Errno {
        Tree.makeSymbolicLink(text(path), text(target));
    }

    @Replace
    static byte[] readlink(UnixPath path) throws Errno {
        if (node(path, false) instanceof Link link) {
            return bytes(link.target);
        }
        throw new Errno(Errno.INVALID);
    }

    @Replace
    static byte[] realpath(UnixPath path) throws Errno {
        return bytes(Tree.realPath(text(path)));
    }

    @Replace
    static void unlink(UnixPath path) throws Errno {
        Tree.removeFile(Tree.ROOT, text(path));
    }

    @Replace
    static void rmdir(UnixPath path) throws Errno {
        Tree.removeDirectory(Tree.ROOT, text(path));
    }

    @Replace
    static void unlinkat(int start, byte[] path, int flags) throws Errno {
        if ((flags & Constants.AT_REMOVEDIR) != 0) {
            Tree.removeDirectory(directory(start), text(path));
        } else {
            Tree.removeFile(directory(start), text(path));
        }
    }

    @Replace
    static void rename(UnixPath from, UnixPath to) throws Errno {
        Tree.rename(Tree.ROOT, text(from), Tree.ROOT, text(to));
    }

    @Replace
    static void renameat(int fromStart, byte[] from, int toStart, byte[] to) throws Errno {
        Tree.rename(directory(fromStart), text(from), directory(toStart), text(to));
    }

    @Replace
    static void access(UnixPath path, int access) throws Errno {
        node(path, true).require(access);
    }

    @Replace
    static boolean exists(UnixPath path) {
        return Tree.findOrNull(text(path)) != null;
    }

    @Replace
    static int stat(UnixPath path) {
        Node node = Tree.findOrNull(text(path));
        return node == null ? 0 : node.mode();
    }

    @Replace
    static void stat(UnixPath path, Status status) throws Errno {
        status.describe(node(path, true));
    }

    @Replace
    static void lstat(UnixPath path, Status status) throws Errno {
        status.describe(node(path, false));
    }

    @Replace
    static void fstat(int number, Status status) throws Errno {
        status.describe(Numbers.get(number).node);
    }

    @Replace
    static void fstatat(int start, byte[] path, int flags, Status status) throws Errno {
        status.describe(Tree.find(directory(start), text(path), (flags & Constants.AT_SYMLINK_NOFOLLOW) == 0));
    }

    @Replace
    static void statvfs(UnixPath path, Space space) throws Errno {
        node(path, true);
        space.measure();
    }

    @Replace
    static void chmod(UnixPath path, int mode) throws Errno {
        node(path, true).setPermissions(mode);
    }

    @Replace
    static void fchmod(int number, int mode) throws Errno {
        Numbers.get(number).node.setPermissions(mode);
    }

    @Replace
    static void chown(UnixPath path, int user, int group) throws Errno {
        keepOwner(node(path, true), user, group);
    }

    @Replace
    static void lchown(UnixPath path, int user, int group) throws Errno {
        keepOwner(node(path, false), user, group);
    }

    @Replace
    static void fchown(int number, int user, int group) throws Errno {
        keepOwner(Numbers.get(number).node, user, group);
    }

    @Add
    private static void keepOwner(Node node, int user, int group) throws Errno {
        if (user != UNCHANGED && user != Node.USER || group != UNCHANGED && group != Node.USER) {
            throw new Errno(Errno.NOT_PERMITTED);
        }
    }

    @Replace
    static void utimes(UnixPath path, long accessed, long modified) throws Errno {
        node(path, true).setMicroseconds(accessed, modified);
    }

    @Replace
    static void lutimes(UnixPath path, long accessed, long modified) throws Errno {
        node(path, false).setMicroseconds(accessed, modified);
    }

    @Replace
    static void futimes(int number, long accessed, long modified) throws Errno {
        Numbers.get(number).node.setMicroseconds(accessed, modified);
    }

    @Replace
    static void futimens(int number, long accessed, long modified) throws Errno {
        Node node = Numbers.get(number).node;
        node.accessed = accessed;
        node.modified = modified;
    }

    @Replace
    static byte[] getpwuid(int user) throws Errno {
        if (user != Node.USER) {
            throw new Errno(Errno.NO_ENTRY);
        }
        return bytes(USER_NAME);
    }

    @Replace
    static byte[] getgrgid(int group) throws Errno {
        return getpwuid(group);
    }

    @Replace
    static int getpwnam(String name) {
        return name.equals(USER_NAME) ? Node.USER : -1;
    }

    @Replace
    static int getgrnam(String name) {
        return getpwnam(name);
    }

    @Replace
    static int fgetxattr(int number, byte[] name, long value, int length) throws Errno {
        throw new Errno(Errno.NO_DATA);
    }

    @Replace
    static int flistxattr(int number, long list, int length) {
        return 0;
    }

    @Replace
    static void fsetxattr(int number, byte[] name, long value, int length) throws Errno {
        throw new Errno(Errno.NOT_SUPPORTED);
    }

    @Replace
    static void fremovexattr(int number, byte[] name) throws Errno {
        throw new Errno(Errno.NOT_SUPPORTED);
    }
}
