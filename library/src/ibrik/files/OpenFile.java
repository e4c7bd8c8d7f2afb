package ibrik.files;

/** A file, how it was opened, and a position in it. It keeps the file alive when its names have gone. */
public final class OpenFile {
    // Linux's flags for `open`.
    public static final int READ_ONLY = 0;
    public static final int WRITE_ONLY = 1;
    public static final int READ_WRITE = 2;
    public static final int CREATE = 0100;
    public static final int EXCLUSIVE = 0200;
    public static final int TRUNCATE = 01000;
    public static final int APPEND = 02000;

    /** In place of a position: the file's own, which then moves on. */
    public static final long HERE = -1;

    private static final int ACCESS_MODE = 3;

    public final Node node;
    private final int flags;
    private long position;
    /** Of a directory, as they were when the listing began. */
    private String[] entries;

    OpenFile(Node node, int flags) {
        this.node = node;
        this.flags = flags;
    }

    /** What these flags ask of a file's permissions. */
    static int access(int flags) {
        int mode = flags & ACCESS_MODE;
        return (mode != WRITE_ONLY ? Node.READ : 0) | (mode != READ_ONLY ? Node.WRITE : 0);
    }

    public Contents contents(int access) throws Errno {
        if ((access(flags) & access) != access) {
            throw new Errno(Errno.BAD_DESCRIPTOR);
        }
        if (node instanceof Contents contents) {
            return contents;
        }
        throw new Errno(Errno.IS_DIRECTORY);
    }

    public synchronized long position() {
        return position;
    }

    public synchronized void seek(long target) throws Errno {
        if (target < 0) {
            throw new Errno(Errno.INVALID);
        }
        position = target;
    }

    /** Returns -1 at the end. */
    public synchronized int read(long from, byte[] bytes, int offset, int length) throws Errno {
        int count = contents(Node.READ).read(from == HERE ? position : from, bytes, offset, length);
        if (from == HERE && count > 0) {
            position += count;
        }
        return count;
    }

    public synchronized void write(long to, byte[] bytes, int offset, int length) throws Errno {
        long start = (flags & APPEND) != 0 ? -1 : to == HERE ? position : to;
        long end = contents(Node.WRITE).write(start, bytes, offset, length);
        if (to == HERE) {
            position = end;
        }
    }

    public synchronized void startListing() throws Errno {
        entries = Tree.list(node);
    }

    /** Null after the last. */
    public synchronized String nextEntry() {
        return position < entries.length ? entries[(int) position++] : null;
    }

    public void resize(long size) throws Errno {
        if (size < 0 || (access(flags) & Node.WRITE) == 0) {
            throw new Errno(Errno.INVALID);
        }
        contents(Node.WRITE).resize(size);
    }
}
