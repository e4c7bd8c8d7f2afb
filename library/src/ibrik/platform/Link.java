package ibrik.platform;

/**
 * A map that grows at its head, so that a handler adds to it without leaving garbage in the image.
 * The empty one is null, which lets the builder drop the code that would search it.
 */
final class Link<V> {
    final String name;
    final V value;
    final Link<V> next;

    Link(String name, V value, Link<V> next) {
        this.name = name;
        this.value = value;
        this.next = next;
    }

    /** The newest link of that name, or null. */
    static <V> Link<V> find(Link<V> link, String name) {
        int hash = name.hashCode();
        while (link != null && !(link.name.hashCode() == hash && link.name.equals(name))) {
            link = link.next;
        }
        return link;
    }
}
