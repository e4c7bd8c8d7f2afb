package ibrik.files;

import java.util.Arrays;

/** Its entries are in the order of their names. They change only under the lock of {@link Tree}. */
public final class Directory extends Node {
    private static final int KIND = 0040000;
    private static final int NOMINAL_BYTES = 4096;

    /** The root is its own parent. */
    Directory parent = this;
    String name;

    private String[] names = {};
    private Node[] nodes = {};
    private int count;

    Directory(int permissions, long time) {
        super(KIND | permissions, time);
    }

    @Override
    public long size() {
        return NOMINAL_BYTES;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** A directory is also named by its own dot, and by the two dots of those in it. */
    int dotLinks() {
        int dots = 1;
        for (int index = 0; index < count; index++) {
            dots += nodes[index] instanceof Directory ? 1 : 0;
        }
        return dots;
    }

    String[] names() {
        return Arrays.copyOf(names, count);
    }

    String pathOf(String entry) {
        String path = "/" + entry;
        for (Directory at = this; at.parent != at; at = at.parent) {
            path = "/" + at.name + path;
        }
        return path;
    }

    boolean isWithin(Node other) {
        Directory at = this;
        while (at != other && at.parent != at) {
            at = at.parent;
        }
        return at == other;
    }

    Node get(String entry) {
        if (entry.equals(".")) return this;
        if (entry.equals("..")) return parent;
        int index = search(entry);
        return index < 0 ? null : nodes[index];
    }

    /** It takes the place of any entry of that name. If the heap is full, nothing changes. */
    void put(String entry, Node node) {
        int index = search(entry);
        if (index >= 0) {
            nodes[index].links--;
        } else {
            if (count == names.length) {
                nodes = Arrays.copyOf(nodes, 2 * count + 2);
                names = Arrays.copyOf(names, 2 * count + 2);
            }
            index = ~index;
            move(index, index + 1);
        }
        names[index] = entry;
        nodes[index] = node;
        node.links++;
        if (node instanceof Directory child) {
            child.parent = this;
            child.name = entry;
        }
    }

    void remove(String entry) {
        int index = search(entry);
        nodes[index].links--;
        move(index + 1, index);
        names[count] = null;
        nodes[count] = null;
    }

    private void move(int from, int to) {
        System.arraycopy(names, from, names, to, count - from);
        System.arraycopy(nodes, from, nodes, to, count - from);
        count += to - from;
    }

    /** The index of an entry, or the complement of where it would go. */
    private int search(String entry) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = low + high >>> 1;
            int order = entry.compareTo(names[middle]);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return ~low;
    }
}
