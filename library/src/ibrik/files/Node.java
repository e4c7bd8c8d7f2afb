package ibrik.files;

import ibrik.vm.Outside;
import java.util.concurrent.TimeUnit;

/** What every file has, whatever its names. The program owns them all, and is no superuser. */
public abstract class Node {
    public static final int READ = 4;
    public static final int WRITE = 2;
    public static final int EXECUTE = 1;

    public static final int USER = 1000;

    private static final int PERMISSIONS = 07777;
    private static final int OWNER_SHIFT = 6;

    private static long count;

    /** Nodes are made only under the lock of {@link Tree}. */
    public final long number = ++count;
    private volatile int mode;
    public volatile int links;

    /** In nanoseconds since 1970. Reading a file changes none of them. */
    public final long created;
    public volatile long modified;
    public volatile long accessed;

    Node(int mode, long time) {
        this.mode = mode;
        created = modified = accessed = time;
    }

    public abstract long size();

    /** The kind and the permissions, as {@code stat} gives them. */
    public final int mode() {
        return mode;
    }

    public final void setPermissions(int permissions) {
        mode = mode & ~PERMISSIONS | permissions & PERMISSIONS;
    }

    public final boolean allows(int access) {
        return (mode >> OWNER_SHIFT & access) == access;
    }

    public final void require(int access) throws Errno {
        if (!allows(access)) {
            throw new Errno(Errno.DENIED);
        }
    }

    public final void setMicroseconds(long access, long modification) {
        accessed = TimeUnit.MICROSECONDS.toNanos(access);
        modified = TimeUnit.MICROSECONDS.toNanos(modification);
    }

    final void touch() {
        modified = Outside.wallTime();
    }
}
