package ibrik.vm;

import java.lang.ref.WeakReference;

/**
 * The later table of {@link Interned} in an open world, where the literals of a class must not outlast
 * it. An entry whose string has died keeps its slot until the table is rebuilt.
 */
final class WeaklyInterned {
    private static final int SMALLEST_CAPACITY = 64;

    private static WeakReference<?>[] table;
    private static int taken;

    private WeaklyInterned() {}

    /** The caller holds the lock of {@link Interned}. */
    static String intern(String string) {
        if (table == null || taken >= table.length / 2) {
            rebuild();
        }
        int mask = table.length - 1;
        for (int slot = string.hashCode() & mask; table[slot] != null; slot = slot + 1 & mask) {
            if (table[slot].get() instanceof String known && known.equals(string)) {
                return known;
            }
        }
        enter(new WeakReference<>(string), string);
        return string;
    }

    private static void enter(WeakReference<?> entry, Object string) {
        int mask = table.length - 1;
        int slot = string.hashCode() & mask;
        while (table[slot] != null) {
            slot = slot + 1 & mask;
        }
        table[slot] = entry;
        taken++;
    }

    private static void rebuild() {
        WeakReference<?>[] old = table == null ? new WeakReference<?>[0] : table;
        int alive = 0;
        for (WeakReference<?> entry : old) {
            alive += entry == null || entry.refersTo(null) ? 0 : 1;
        }
        table = new WeakReference<?>[Math.max(SMALLEST_CAPACITY, 8 * Integer.highestOneBit(alive))];
        taken = 0;
        for (WeakReference<?> entry : old) {
            Object string = entry == null ? null : entry.get();
            if (string != null) {
                enter(entry, string);
            }
        }
    }
}
