package ibrik.files;

import ibrik.vm.Utf8;

/** Where a path leads: a name in a directory, which may or may not be there. */
final class Place {
    private static final int MOST_LINKS = 40;

    Directory directory;
    String name = ".";
    /** Null if the name is free. */
    Node node;

    private int linksFollowed;

    /** A link at the end of the path is followed only on request. */
    Place(Directory start, String path, boolean follows) throws Errno {
        node = directory = start;
        walk(path, follows);
    }

    private void walk(String path, boolean follows) throws Errno {
        if (path.isEmpty()) {
            throw new Errno(Errno.NO_ENTRY);
        }
        if (path.charAt(0) == '/') {
            node = directory = Tree.ROOT;
            name = ".";
        }
        for (int start = 0, end; start < path.length(); start = end + 1) {
            end = path.indexOf('/', start);
            end = end < 0 ? path.length() : end;
            if (end > start) {
                enter(path.substring(start, end));
            }
            if (node instanceof Link link && (follows || end < path.length())) {
                if (++linksFollowed > MOST_LINKS) {
                    throw new Errno(Errno.LOOP);
                }
                node = directory;
                walk(link.target, true);
            }
        }
    }

    private void enter(String entry) throws Errno {
        directory = existingDirectory();
        directory.require(Node.EXECUTE);
        if (Utf8.encode(entry, false).length > Tree.LONGEST_NAME) {
            throw new Errno(Errno.NAME_TOO_LONG);
        }
        name = entry;
        node = directory.get(entry);
    }

    Node existing() throws Errno {
        if (node == null) {
            throw new Errno(Errno.NO_ENTRY);
        }
        return node;
    }

    Directory existingDirectory() throws Errno {
        if (existing() instanceof Directory found) {
            return found;
        }
        throw new Errno(Errno.NOT_DIRECTORY);
    }

    /** Whether it is the root or ends in dots, so that there is no entry to change. */
    boolean isAlias() {
        return name.equals(".") || name.equals("..");
    }

    void create(Node created) throws Errno {
        if (node != null) {
            throw new Errno(Errno.EXISTS);
        }
        replace(created);
    }

    void replace(Node successor) throws Errno {
        if (directory.links == 0) {
            throw new Errno(Errno.NO_ENTRY);
        }
        directory.require(Node.WRITE);
        directory.put(name, successor);
        directory.touch();
        node = successor;
    }

    void remove() throws Errno {
        directory.require(Node.WRITE);
        directory.remove(name);
        directory.touch();
    }
}
