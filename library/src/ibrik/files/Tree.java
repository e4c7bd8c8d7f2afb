package ibrik.files;

import ibrik.patch.NeverInline;
import ibrik.patch.OnBoard;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import ibrik.platform.Resource;
import ibrik.vm.Outside;
import ibrik.vm.Shipped;

/**
 * The one file system, which lies on the heap. Each method does what Linux's call of that kind does,
 * and fails with the same number.
 *
 * <p>A relative path starts at the directory that is given with it. This class's lock guards all
 * names, and each file's lock its own bytes.
 */
@OnBoard
public final class Tree {
    public static final int LONGEST_NAME = 255;
    /** What a file and a directory are given if the program does not say, before the mask. */
    public static final int FILE_PERMISSIONS = 0666;
    public static final int DIRECTORY_PERMISSIONS = 0777;

    private static final int MASK = ~0022 & 07777;
    /** The first moment of 2000. Any real time would make builds differ, and 0 reads as "no file". */
    private static final long SHIPPED_AT = 946_684_800_000_000_000L;

    /** It is the working directory too. */
    public static final Directory ROOT = new Directory(DIRECTORY_PERMISSIONS & MASK, SHIPPED_AT);

    static {
        ROOT.links = 1;
        shippedDirectory("tmp");
        shippedDirectory("dev").put("null", new Contents(Contents.DEVICE | FILE_PERMISSIONS, SHIPPED_AT, new byte[0]));
        Shipped.install();
        Resource.shipFolders();
    }

    private Tree() {}

    @Patch("java.lang.String")
    private static final class Latin1 {
        @Shadow private byte[] value;
    }

    /** Adds a file of the firmware, each of whose bytes is a character, or with none a directory. */
    @NeverInline
    public static void ship(String path, String contents) {
        if (contents == null) {
            shippedDirectory(path);
            return;
        }
        ship(path, ((Latin1) (Object) contents).value, FILE_PERMISSIONS);
    }

    public static void ship(String path, byte[] bytes, int permissions) {
        int slash = path.lastIndexOf('/');
        Contents file = new Contents(Contents.REGULAR | permissions & MASK, SHIPPED_AT, bytes);
        (slash < 0 ? ROOT : shippedDirectory(path.substring(0, slash))).put(path.substring(slash + 1), file);
    }

    private static Directory shippedDirectory(String path) {
        int slash = path.lastIndexOf('/');
        Directory parent = slash < 0 ? ROOT : shippedDirectory(path.substring(0, slash));
        String name = path.substring(slash + 1);
        if (parent.get(name) instanceof Directory found) {
            return found;
        }
        Directory made = new Directory(DIRECTORY_PERMISSIONS & MASK, SHIPPED_AT);
        parent.put(name, made);
        return made;
    }

    public static synchronized Node find(Directory start, String path, boolean follows) throws Errno {
        return new Place(start, path, follows).existing();
    }

    /** Null if there is none, for whatever reason. */
    public static synchronized Node findOrNull(String path) {
        try {
            return new Place(ROOT, path, true).node;
        } catch (Errno unreachable) {
            return null;
        }
    }

    public static synchronized int linksOf(Node node) {
        return node.links + (node instanceof Directory directory ? directory.dotLinks() : 0);
    }

    public static synchronized OpenFile open(
            Directory start, String path, int flags, int permissions, boolean follows) throws Errno {
        boolean creates = (flags & OpenFile.CREATE) != 0;
        boolean isExclusive = creates && (flags & OpenFile.EXCLUSIVE) != 0;
        Place place = new Place(start, path, follows && !isExclusive);
        if (isExclusive || creates && place.node == null) {
            place.create(new Contents(Contents.REGULAR | permissions & MASK, Outside.wallTime(), new byte[0]));
            return new OpenFile(place.node, flags);
        }
        Node node = place.existing();
        if (node instanceof Link) {
            throw new Errno(Errno.LOOP);
        }
        if (node instanceof Directory && (creates || OpenFile.access(flags) != Node.READ)) {
            throw new Errno(Errno.IS_DIRECTORY);
        }
        node.require(OpenFile.access(flags));
        OpenFile file = new OpenFile(node, flags);
        if ((flags & OpenFile.TRUNCATE) != 0) {
            file.resize(0);
        }
        return file;
    }

    public static synchronized String[] list(Node node) throws Errno {
        if (!(node instanceof Directory directory)) {
            throw new Errno(Errno.NOT_DIRECTORY);
        }
        directory.require(Node.READ);
        return directory.names();
    }

    public static synchronized void makeDirectory(String path, int permissions) throws Errno {
        new Place(ROOT, path, false).create(new Directory(permissions & MASK, Outside.wallTime()));
    }

    public static synchronized void makeSymbolicLink(String path, String target) throws Errno {
        if (target.isEmpty()) {
            throw new Errno(Errno.NO_ENTRY);
        }
        new Place(ROOT, path, false).create(new Link(target, Outside.wallTime()));
    }

    public static synchronized void makeHardLink(String path, String existing) throws Errno {
        Node node = find(ROOT, existing, false);
        Place place = new Place(ROOT, path, false);
        if (node instanceof Directory && place.node == null) {
            throw new Errno(Errno.NOT_PERMITTED);
        }
        place.create(node);
    }

    public static synchronized void removeFile(Directory start, String path) throws Errno {
        Place place = new Place(start, path, false);
        if (place.existing() instanceof Directory) {
            throw new Errno(Errno.IS_DIRECTORY);
        }
        place.remove();
    }

    public static synchronized void removeDirectory(Directory start, String path) throws Errno {
        Place place = new Place(start, path, false);
        Directory directory = place.existingDirectory();
        if (place.name.equals(".")) {
            throw new Errno(directory == ROOT ? Errno.BUSY : Errno.INVALID);
        }
        if (place.isAlias() || !directory.isEmpty()) {
            throw new Errno(Errno.NOT_EMPTY);
        }
        place.remove();
    }

    public static synchronized void rename(
            Directory fromStart, String fromPath, Directory toStart, String toPath) throws Errno {
        Place from = new Place(fromStart, fromPath, false);
        Place to = new Place(toStart, toPath, false);
        Node node = from.existing();
        if (from.isAlias() || to.isAlias()) {
            throw new Errno(Errno.BUSY);
        }
        if (node == to.node) {
            return;
        }
        if (to.directory.isWithin(node)) {
            throw new Errno(Errno.INVALID);
        }
        if (to.node != null && node instanceof Directory && !to.existingDirectory().isEmpty()) {
            throw new Errno(Errno.NOT_EMPTY);
        }
        if (to.node instanceof Directory && !(node instanceof Directory)) {
            throw new Errno(from.directory.isWithin(to.node) ? Errno.NOT_EMPTY : Errno.IS_DIRECTORY);
        }
        from.directory.require(Node.WRITE);
        to.replace(node);
        from.remove();
    }

    /** The path of an existing file, without dots or symbolic links. */
    public static synchronized String realPath(String path) throws Errno {
        Place place = new Place(ROOT, path, true);
        if (place.existing() instanceof Directory directory) {
            return directory == ROOT ? "/" : directory.parent.pathOf(directory.name);
        }
        return place.directory.pathOf(place.name);
    }
}
