package ibrik.storage;

import ibrik.storage.StorageException.Reason;
import java.util.Arrays;

/**
 * The sector that holds a store now, and an index of it. After a failure it is thrown away.
 *
 * <p>Changes are appended. When there is no room, the live entries move to the next sector of the
 * ring, and that counts once its header is written. The current sector is never erased, so power loss
 * leaves the old state or the new.
 *
 * <p>Nothing is appended behind a torn entry. So bad bytes at the end are a write that never
 * finished, and bad bytes before an intact entry are damage.
 */
final class Journal {
    private final Flash flash;
    private Sector sector;
    /** Zero until the first write. */
    private int generation;
    /** Where the next entry goes, or the sector's size if none may. */
    private int end;
    private boolean isDamaged;

    /** For each key, its hash and the offset of its entry. The keys themselves stay in the flash. */
    private int[] hashes = new int[8];
    private int[] offsets = new int[8];
    private int count;
    private int liveBytes;

    Journal(Flash flash) {
        this.flash = flash;
        Header newest = findNewest();
        if (newest != null) {
            replay(newest);
        }
    }

    /** Leaves {@link #sector} at the newest that is whole, or else at the best that is left. */
    private Header findNewest() {
        Header newest = null;
        Header partial = null;
        int newestAt = 0;
        int partialAt = 0;
        boolean isBlank = true;
        for (int number = 0; number < flash.sectors(); number++) {
            sector = new Sector(flash, number);
            Header header = Header.read(sector);
            if (header == null && !sector.isBlank(Header.end(sector))) {
                isBlank = false;
                header = guessHeader(false);
                Header copies = header == null ? guessHeader(true) : null;
                if (isNewer(copies, partial)) {
                    partial = copies;
                    partialAt = number;
                }
            }
            if (isNewer(header, newest)) {
                newest = header;
                newestAt = number;
            }
        }
        if (newest == null && partial == null && !isBlank) {
            throw new StorageException(Reason.DAMAGED,
                    "its sectors hold data, but no entry that can be read; Store.erase gives that up");
        }
        sector = new Sector(flash, newest != null ? newestAt : partialAt);
        return newest != null ? newest : partial;
    }

    private static boolean isNewer(Header header, Header than) {
        return header != null && (than == null || header.generation > than.generation);
    }

    /** Only a sector whose header was once written has entries other than copies. */
    private Header guessHeader(boolean trustsCopies) {
        int used = sector.usedEnd(0);
        for (int offset = Header.end(sector); offset < used; offset += sector.unit) {
            Entry entry = Entry.read(sector, offset);
            if (entry != null && (trustsCopies || entry.kind() != Entry.COPY)) {
                return new Header(entry.generation(), sector.size, true);
            }
        }
        return null;
    }

    private void replay(Header header) {
        generation = header.generation;
        isDamaged = header.isDamaged;
        end = Header.end(sector);
        int used = sector.usedEnd(end);
        for (int offset = end; offset < used; ) {
            Entry entry = Entry.read(sector, offset);
            if (entry == null || entry.generation() != generation) {
                offset += sector.unit;
                continue;
            }
            isDamaged |= offset != end;
            index(entry, offset, find(entry.key()));
            offset += room(entry);
            end = offset;
        }
        isDamaged |= end < header.copiesEnd;
        if (end < used || end < header.copiesEnd) {
            end = sector.size;
        }
    }

    int count() {
        return count;
    }

    boolean isDamaged() {
        return isDamaged;
    }

    int freeBytes() {
        return sector.size - Header.end(sector) - liveBytes;
    }

    /** The key's place in the index, or -1. */
    int find(byte[] key) {
        int hash = Arrays.hashCode(key);
        for (int place = 0; place < count; place++) {
            if (hashes[place] == hash && Arrays.equals(entry(place).key(), key)) {
                return place;
            }
        }
        return -1;
    }

    Entry entry(int place) {
        Entry entry = Entry.read(sector, offsets[place]);
        if (entry == null) {
            throw new StorageException(Reason.DAMAGED,
                    "the entry at byte " + offsets[place] + " of sector " + sector.number + " has gone bad");
        }
        return entry;
    }

    /** By how much the entries would then be too large. {@code place} is what {@link #find} gave. */
    int shortfall(Entry entry, int place) {
        return room(entry) - (place < 0 ? 0 : room(entry(place))) - freeBytes();
    }

    /** Stores a change that fits. */
    void apply(Entry change, int place) {
        if (generation == 0) {
            begin();
        }
        if (room(change) > sector.size - end) {
            move(change.kind() == Entry.REMOVE ? null : change, place, isDamaged);
            return;
        }
        change.write(sector, end, change.kind(), generation);
        index(change, end, place);
        end += room(change);
    }

    void clearDamage() {
        if (isDamaged) {
            move(null, -1, false);
        }
    }

    /** It avoids an erase if it can: a torn one could not be told from somebody's data. */
    private void begin() {
        for (int number = 0; sector.usedEnd(0) != 0; number++) {
            sector = new Sector(flash, number % flash.sectors());
            if (number == flash.sectors()) {
                sector.erase();
                break;
            }
        }
        end = Header.end(sector);
        new Header(++generation, end, false).write(sector);
    }

    /** Goes on to the next sector, without the entry at {@code dropped} and with {@code added}. */
    private void move(Entry added, int dropped, boolean keepsDamage) {
        Sector next = new Sector(flash, (sector.number + 1) % flash.sectors());
        next.erase();
        generation++;
        end = Header.end(next);
        if (dropped >= 0) {
            drop(dropped);
        }
        for (int place = 0; place < count; place++) {
            Entry entry = entry(place);
            entry.write(next, end, Entry.COPY, generation);
            offsets[place] = end;
            end += room(entry);
        }
        if (added != null) {
            added.write(next, end, Entry.COPY, generation);
            index(added, end, -1);
            end += room(added);
        }
        new Header(generation, end, keepsDamage).write(next);
        sector = next;
        isDamaged = keepsDamage;
    }

    private void index(Entry entry, int offset, int replaced) {
        if (replaced >= 0) {
            drop(replaced);
        }
        if (entry.kind() != Entry.REMOVE) {
            if (count == hashes.length) {
                hashes = Arrays.copyOf(hashes, 2 * count);
                offsets = Arrays.copyOf(offsets, 2 * count);
            }
            hashes[count] = Arrays.hashCode(entry.key());
            offsets[count++] = offset;
            liveBytes += room(entry);
        }
    }

    private void drop(int place) {
        liveBytes -= room(entry(place));
        hashes[place] = hashes[--count];
        offsets[place] = offsets[count];
    }

    private int room(Entry entry) {
        return sector.padded(entry.length());
    }
}
