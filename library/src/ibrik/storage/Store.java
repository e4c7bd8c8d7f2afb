package ibrik.storage;

import ibrik.storage.StorageException.Reason;
import ibrik.vm.DataArea;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A small map from names to bytes, in the board's flash or card.
 *
 * <pre>{@code
 * Store store = Store.open();
 * int boots = Integer.parseInt(store.getString("boots", "0")) + 1;
 * store.putString("boots", Integer.toString(boots));
 * }</pre>
 *
 * <p>A change is stored when its call returns. If power fails before that, the key has its old value
 * or its new one, and no other key changes. New firmware finds the store as the old one left it.
 *
 * <p>Threads may share it. A change may have to erase a sector, which can take seconds; more urgent
 * threads run meanwhile, unless they use the store. Any method may throw a {@link StorageException}.
 * Keys that start with {@code ibrik.} are ibrik's own.
 */
public final class Store {
    /** The longest key, in bytes of UTF-8. */
    public static final int MAX_KEY_BYTES = 255;
    /** The longest value. */
    public static final int MAX_VALUE_BYTES = 4096;
    /** The most keys. Each takes up to 16 bytes of the heap. */
    public static final int MAX_KEYS = 1024;

    private static Store own;

    private final Flash flash;
    /** Null while it is in use, so that after any failure the flash is read afresh. */
    private Journal journal;

    private Store(Flash flash) {
        this.flash = flash;
    }

    /**
     * {@return the board's store, which is the same object each time} On another JVM it is the file
     * that the system property {@code ibrik.storage} names, or else {@code ibrik-storage.bin}.
     *
     * @throws StorageException if the board has no flash or card, or that holds something else
     */
    public static synchronized Store open() {
        if (own == null) {
            own = open(DataArea.open());
        }
        return own;
    }

    /**
     * {@return the store in a chip of your own} A blank chip is an empty store. Opening never writes.
     *
     * @param flash the chip, which no other store may be using
     * @throws StorageException if it holds something else
     */
    public static Store open(Flash flash) {
        int unit = flash.unitBytes();
        int size = flash.sectorBytes();
        if (flash.sectors() < 2 || size <= 0 || size % Sector.WINDOW_BYTES != 0
                || (long) size * flash.sectors() > Integer.MAX_VALUE
                || unit < 4 || unit > 512 || Integer.bitCount(unit) != 1) {
            throw new IllegalArgumentException("a store cannot use " + flash.sectors() + " sectors of "
                    + size + " bytes with units of " + unit);
        }
        Store store = new Store(flash);
        store.journal = new Journal(flash);
        return store;
    }

    /**
     * Erases the board's store, whatever it holds. It is the way out when {@link #open()} refuses it.
     * If power fails meanwhile, older entries may be left, so it has to be called again.
     */
    public static synchronized void erase() {
        Store store = own != null ? own : new Store(DataArea.open());
        synchronized (store) {
            store.journal = null;
            for (int sector = 0; sector < store.flash.sectors(); sector++) {
                store.flash.erase(sector);
            }
        }
    }

    /**
     * {@return the key's value, or null if it has none}
     *
     * @param key 1 to {@link #MAX_KEY_BYTES} bytes as UTF-8
     */
    public synchronized byte[] get(String key) {
        byte[] name = encode(key);
        Journal taken = take();
        int place = taken.find(name);
        byte[] value = place < 0 ? null : taken.entry(place).value();
        journal = taken;
        return value;
    }

    /**
     * {@return the key's value as UTF-8}
     *
     * @param key as for {@link #get}
     * @param otherwise what to return if it has none
     */
    public String getString(String key, String otherwise) {
        byte[] value = get(key);
        return value == null ? otherwise : new String(value, StandardCharsets.UTF_8);
    }

    /**
     * Gives a key a value. If it has that value already, nothing is written.
     *
     * @param key as for {@link #get}
     * @param value at most {@link #MAX_VALUE_BYTES}
     * @throws StorageException with {@link Reason#FULL} if it does not fit
     */
    public synchronized void put(String key, byte[] value) {
        byte[] name = encode(key);
        if (value.length > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("the value of \"" + key + "\" is " + value.length
                    + " bytes, and the limit is " + MAX_VALUE_BYTES);
        }
        Entry entry = new Entry(Entry.PUT, name, value);
        Journal taken = take();
        int place = taken.find(name);
        int shortfall = taken.shortfall(entry, place);
        if (shortfall > 0 || place < 0 && taken.count() >= MAX_KEYS) {
            journal = taken;
            throw new StorageException(Reason.FULL, shortfall > 0
                    ? "\"" + key + "\" needs " + shortfall + " bytes more than are free"
                    : "\"" + key + "\" would be one key more than " + MAX_KEYS);
        }
        if (place < 0 || !Arrays.equals(taken.entry(place).value(), value)) {
            taken.apply(entry, place);
        }
        journal = taken;
    }

    /**
     * Gives a key a text, as UTF-8.
     *
     * @param key as for {@link #get}
     * @param value as for {@link #put}
     */
    public void putString(String key, String value) {
        put(key, value.getBytes(StandardCharsets.UTF_8));
    }

    /**
     * Removes a key, which works in a full store too. Its bytes stay until their sector is erased.
     *
     * @param key as for {@link #get}
     * @return whether it had a value
     */
    public synchronized boolean remove(String key) {
        byte[] name = encode(key);
        Journal taken = take();
        int place = taken.find(name);
        if (place >= 0) {
            taken.apply(new Entry(Entry.REMOVE, name, new byte[0]), place);
        }
        journal = taken;
        return place >= 0;
    }

    /** {@return the keys, in no particular order} */
    public synchronized List<String> keys() {
        Journal taken = take();
        String[] keys = new String[taken.count()];
        for (int place = 0; place < keys.length; place++) {
            keys[place] = new String(taken.entry(place).key(), StandardCharsets.UTF_8);
        }
        journal = taken;
        return List.of(keys);
    }

    /** {@return the room that is left} An entry takes its key, its value and 12 bytes, in whole units. */
    public synchronized int freeBytes() {
        journal = take();
        return journal.freeBytes();
    }

    /**
     * {@return whether stored bytes were found to have gone bad} All intact entries are still there,
     * but a key whose last change is lost is as it was before that, or is missing. Power loss never
     * causes this. It stays true, from boot to boot, until {@link #clearDamage}.
     */
    public synchronized boolean isDamaged() {
        journal = take();
        return journal.isDamaged();
    }

    /** Accepts the entries as they are now, and writes them afresh if there was damage. */
    public synchronized void clearDamage() {
        Journal taken = take();
        taken.clearDamage();
        journal = taken;
    }

    private Journal take() {
        Journal taken = journal != null ? journal : new Journal(flash);
        journal = null;
        return taken;
    }

    private static byte[] encode(String key) {
        byte[] bytes = Objects.requireNonNull(key, "key").getBytes(StandardCharsets.UTF_8);
        // A lone surrogate would become another key's question mark.
        if (bytes.length == 0 || bytes.length > MAX_KEY_BYTES
                || !new String(bytes, StandardCharsets.UTF_8).equals(key)) {
            throw new IllegalArgumentException(
                    "the key \"" + key + "\" is not 1 to " + MAX_KEY_BYTES + " bytes of UTF-8");
        }
        return bytes;
    }
}
