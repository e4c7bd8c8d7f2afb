package ibrik.jdk.io;

import ibrik.files.Directory;
import ibrik.files.Errno;
import ibrik.files.Numbers;
import ibrik.files.OpenFile;
import ibrik.files.Tree;
import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.ConsoleInput;
import ibrik.vm.ConsoleOutput;
import ibrik.vm.Kernel;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.SyncFailedException;

/** A descriptor holds its file, or else is one of the three that lead to the console. */
@Patch("java.io.FileDescriptor")
public final class DescriptorPatch {
    @Shadow private int fd;
    @Shadow private boolean append;

    /** In a program that opens no file it is always null, and the file system is left out. */
    @Add private OpenFile file;

    /** Nothing has to be given back when a descriptor is collected. */
    @Patch("java.io.FileCleanable")
    static final class Cleanup {
        @Replace
        static void register(FileDescriptor descriptor) {}
    }

    @Add
    public static DescriptorPatch of(FileDescriptor descriptor) {
        return (DescriptorPatch) (Object) descriptor;
    }

    @Replace
    private static void initIDs() {}

    @Replace
    private static long getHandle(int number) {
        return -1;
    }

    @Replace
    private static boolean getAppend(int number) {
        return false;
    }

    @Replace
    synchronized void set(int number) {
        fd = number;
        file = Numbers.take(number);
    }

    @Replace
    public void sync() throws SyncFailedException {
        if (fd < 0) {
            throw new SyncFailedException("sync failed");
        }
    }

    @Replace
    synchronized void close() {
        fd = -1;
        file = null;
    }

    @Add
    void open(String path, int flags) throws FileNotFoundException {
        try {
            OpenFile opened = Tree.open(Tree.ROOT, path, flags, Tree.FILE_PERMISSIONS, true);
            if (opened.node instanceof Directory) {
                throw new Errno(Errno.IS_DIRECTORY);
            }
            file = opened;
            fd = Numbers.FIRST;
            append = (flags & OpenFile.APPEND) != 0;
        } catch (Errno failure) {
            throw new FileNotFoundException(path + " (" + failure.errorString() + ")");
        }
    }

    @Add
    boolean isConsole() {
        return file == null && fd >= 0;
    }

    /** For what the console cannot do. */
    @Add
    public OpenFile file() throws IOException {
        OpenFile open = file;
        check(open != null, "Illegal seek");
        return open;
    }

    @Add
    private void check(boolean isSuitable, String otherwise) throws IOException {
        if (!isSuitable) {
            throw new IOException(fd < 0 ? "Stream Closed" : otherwise);
        }
    }

    @Add
    int read() throws IOException {
        byte[] one = new byte[1];
        return read(OpenFile.HERE, one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Add
    public int read(long position, byte[] bytes, int offset, int length) throws IOException {
        ConsoleOutput.checkRange(bytes, offset, length);
        OpenFile open = file;
        if (length == 0) {
            return 0;
        } else if (open == null) {
            check(fd == 0, "Bad file descriptor");
            check(position == OpenFile.HERE, "Illegal seek");
            return ConsoleInput.INSTANCE.read(bytes, offset, length);
        }
        try {
            return open.read(position, bytes, offset, length);
        } catch (Errno failure) {
            throw failure.plain();
        }
    }

    @Add
    void write(int value) throws IOException {
        write(OpenFile.HERE, new byte[] {(byte) value}, 0, 1);
    }

    @Add
    public void write(long position, byte[] bytes, int offset, int length) throws IOException {
        ConsoleOutput.checkRange(bytes, offset, length);
        OpenFile open = file;
        if (length == 0) {
            return;
        } else if (open == null) {
            check(fd == Kernel.STANDARD_OUTPUT || fd == Kernel.STANDARD_ERROR, "Bad file descriptor");
            check(position == OpenFile.HERE, "Illegal seek");
            ConsoleOutput.write(fd, bytes, offset, length);
            return;
        }
        try {
            open.write(position, bytes, offset, length);
        } catch (Errno failure) {
            throw failure.plain();
        }
    }

    @Add
    public void seek(long position) throws IOException {
        try {
            file().seek(position);
        } catch (Errno failure) {
            throw failure.plain();
        }
    }

    @Add
    public void resize(long size) throws IOException {
        try {
            file().resize(size);
        } catch (Errno failure) {
            throw failure.plain();
        }
    }

    @Add
    public long size() throws IOException {
        return isConsole() ? 0 : file().node.size();
    }
}
