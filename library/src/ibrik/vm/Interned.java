package ibrik.vm;

/**
 * {@code String.intern}. Both tables are open-addressed, a power of two long and never full: a
 * search starts at the hash code and steps by one. Only an open world collects interned strings.
 */
public final class Interned {
    private static final int FIRST_CAPACITY = 64;

    /** Every interned string of the image. The builder fills it. */
    static String[] image;
    private static String[] later;
    private static int laterCount;

    private Interned() {}

    /** At build time the builder answers for this itself. */
    public static synchronized String intern(String string) {
        String known = image[slot(image, string)];
        if (known != null) {
            return known;
        }
        if (Build.isOpenWorld()) {
            return WeaklyInterned.intern(string);
        }
        if (later == null || laterCount >= later.length / 2) {
            grow();
        }
        int slot = slot(later, string);
        if (later[slot] == null) {
            later[slot] = string;
            laterCount++;
        }
        return later[slot];
    }

    private static int slot(String[] table, String string) {
        int mask = table.length - 1;
        int slot = string.hashCode() & mask;
        while (table[slot] != null && !table[slot].equals(string)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private static void grow() {
        String[] larger = new String[later == null ? FIRST_CAPACITY : 2 * later.length];
        for (int old = 0; later != null && old < later.length; old++) {
            if (later[old] != null) {
                larger[slot(larger, later[old])] = later[old];
            }
        }
        later = larger;
    }
}
