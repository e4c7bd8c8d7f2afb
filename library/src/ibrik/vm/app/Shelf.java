package ibrik.vm.app;

import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import ibrik.storage.Flash;
import ibrik.storage.StorageException;
import ibrik.vm.Bytes;
import ibrik.vm.Items;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Large values by name, each in whole sectors of a flash. {@code docs/apps.md} has the format. It runs
 * on any JVM.
 *
 * <p>A value counts once its header is written, which comes last, and until its mark is. Of two with one
 * name the later generation counts. So each change takes effect in one write, and no sector that holds
 * a value that counts is erased. An instance serves for one change.
 */
final class Shelf {
    private static final String MAGIC = "ibrik.ap";
    private static final int VERSION = 1;

    /** The header and the mark each take one of these, at the start of every sector. */
    private static final int BLOCK = 512;
    private static final int DATA_AT = 2 * BLOCK;
    private static final int STRIP_BYTES = 8 * BLOCK;

    private static final int VERSION_AT = 8;
    private static final int SECTORS_AT = 12;
    private static final int GENERATION_AT = 20;
    private static final int LENGTH_AT = 24;
    private static final int VALUE_CHECKSUM_AT = 28;
    private static final int NAME_AT = 32;
    private static final int CHECKSUM_AT = BLOCK - 4;

    private final Flash flash;
    private final int sectors;
    /** The values that have a header and no mark. */
    private final ArrayList<Entry> entries = new ArrayList<>();
    /** The sectors that another version has taken, a bit for each. */
    private long foreign;

    /** Its header lies in the first of its sectors. */
    private record Entry(String name, long sectors, int generation, int length, int checksum) {}

    Shelf(Flash flash) {
        this.flash = flash;
        sectors = Math.min(flash.sectors(), Long.SIZE);
        byte[] block = new byte[BLOCK];
        for (int sector = 0; sector < sectors; sector++) {
            if (!isHeader(read(sector, 0, block)) || !isBlank(read(sector, BLOCK, new byte[BLOCK]))) {
                continue;
            }
            long own = Bytes.getInt(block, SECTORS_AT) & 0xffffffffL
                    | (long) Bytes.getInt(block, SECTORS_AT + 4) << 32;
            if (Bytes.getInt(block, VERSION_AT) != VERSION) {
                foreign |= own | 1L << sector;
            } else if (Long.numberOfTrailingZeros(own) == sector) {
                String name = new String(block, NAME_AT + 1, block[NAME_AT] & 0xff, StandardCharsets.UTF_8);
                entries.add(new Entry(name, own, Bytes.getInt(block, GENERATION_AT),
                        Bytes.getInt(block, LENGTH_AT), Bytes.getInt(block, VALUE_CHECKSUM_AT)));
            }
        }
    }

    boolean hasLaterFormat() {
        return foreign != 0;
    }

    /** Sorted. */
    List<String> names() {
        ArrayList<String> names = new ArrayList<>();
        for (Entry entry : entries) {
            int place = 0;
            while (place < names.size() && names.get(place).compareTo(entry.name) < 0) {
                place++;
            }
            if (entry == newest(entry.name)) {
                names.add(place, entry.name);
            }
        }
        return names;
    }

    /** It is one of {@link #names}. */
    byte[] get(String name) {
        byte[] value = load(newest(name));
        if (value == null) {
            throw new AppException(Reason.DAMAGED, "it has gone bad in the flash or card; push it again");
        }
        return value;
    }

    void put(String name, byte[] value) {
        markSuperseded();
        Entry old = newest(name);
        Entry entry = new Entry(name, allocate(name, value.length), old == null ? 1 : old.generation + 1,
                value.length, Bytes.crc(value, 0, value.length));
        int done = 0;
        for (long left = entry.sectors; left != 0; left &= left - 1) {
            int sector = Long.numberOfTrailingZeros(left);
            erase(sector);
            for (int at = DATA_AT; at < flash.sectorBytes() && done < value.length; at += STRIP_BYTES) {
                byte[] strip = blank(stripBytes(at, value.length - done));
                System.arraycopy(value, done, strip, 0, Math.min(strip.length, value.length - done));
                write(sector, at, strip);
                done += strip.length;
            }
        }
        write(Long.numberOfTrailingZeros(entry.sectors), 0, header(entry));
        if (old != null) {
            mark(old);
        }
    }

    void remove(String name) {
        markSuperseded();
        Entry entry = newest(name);
        if (entry != null) {
            mark(entry);
        }
    }

    private Entry newest(String name) {
        Entry newest = null;
        for (Entry entry : entries) {
            if (entry.name.equals(name) && (newest == null || entry.generation > newest.generation)) {
                newest = entry;
            }
        }
        return newest;
    }

    /** Power may have failed before the last change got that far. */
    private void markSuperseded() {
        for (int index = entries.size() - 1; index >= 0; index--) {
            if (entries.get(index) != newest(entries.get(index).name)) {
                mark(entries.remove(index));
            }
        }
    }

    private long allocate(String name, int length) {
        long taken = foreign;
        for (Entry entry : entries) {
            taken |= entry.sectors;
        }
        int needed = Math.max(1, (length + room() - 1) / room());
        long chosen = 0;
        for (int sector = 0; sector < sectors && Long.bitCount(chosen) < needed; sector++) {
            chosen |= 1L << sector & ~taken;
        }
        if (Long.bitCount(chosen) < needed) {
            throw new AppException(Reason.STORAGE, "there is no room to store the app " + name
                    + ": it needs " + needed + " of the " + sectors + " sectors, and "
                    + Long.bitCount(chosen) + " are free; remove an app, or the old one of this name");
        }
        return chosen;
    }

    /** Null unless it is as it was written. */
    private byte[] load(Entry entry) {
        boolean fits = Long.SIZE - Long.numberOfLeadingZeros(entry.sectors) <= sectors
                && entry.length >= 0 && entry.length <= (long) Long.bitCount(entry.sectors) * room();
        if (!fits) {
            return null;
        }
        byte[] value = new byte[entry.length];
        int done = 0;
        for (long left = entry.sectors; left != 0; left &= left - 1) {
            for (int at = DATA_AT; at < flash.sectorBytes() && done < value.length; at += STRIP_BYTES) {
                byte[] strip = new byte[stripBytes(at, value.length - done)];
                read(Long.numberOfTrailingZeros(left), at, strip);
                System.arraycopy(strip, 0, value, done, Math.min(strip.length, value.length - done));
                done += strip.length;
            }
        }
        return Bytes.crc(value, 0, value.length) == entry.checksum ? value : null;
    }

    private int room() {
        return flash.sectorBytes() - DATA_AT;
    }

    private int stripBytes(int at, int wanted) {
        return Math.min(Math.min(STRIP_BYTES, flash.sectorBytes() - at), wanted + BLOCK - 1 & -BLOCK);
    }

    private static byte[] header(Entry entry) {
        byte[] block = new byte[BLOCK];
        byte[] name = Items.utf8(entry.name);
        System.arraycopy(Items.utf8(MAGIC), 0, block, 0, MAGIC.length());
        Bytes.putInt(block, VERSION_AT, VERSION);
        Bytes.putInt(block, SECTORS_AT, (int) entry.sectors);
        Bytes.putInt(block, SECTORS_AT + 4, (int) (entry.sectors >>> 32));
        Bytes.putInt(block, GENERATION_AT, entry.generation);
        Bytes.putInt(block, LENGTH_AT, entry.length);
        Bytes.putInt(block, VALUE_CHECKSUM_AT, entry.checksum);
        block[NAME_AT] = (byte) name.length;
        System.arraycopy(name, 0, block, NAME_AT + 1, name.length);
        Bytes.putInt(block, CHECKSUM_AT, Bytes.crc(block, 0, CHECKSUM_AT));
        return block;
    }

    private static boolean isHeader(byte[] block) {
        return Bytes.startsWith(block, MAGIC)
                && Bytes.getInt(block, CHECKSUM_AT) == Bytes.crc(block, 0, CHECKSUM_AT);
    }

    /** Anything but erased bytes counts, so a torn mark does. */
    private void mark(Entry entry) {
        write(Long.numberOfTrailingZeros(entry.sectors), BLOCK, new byte[BLOCK]);
    }

    private static boolean isBlank(byte[] block) {
        return Arrays.equals(block, blank(block.length));
    }

    private static byte[] blank(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) 0xff);
        return bytes;
    }

    private byte[] read(int sector, int at, byte[] bytes) {
        try {
            flash.read(sector * flash.sectorBytes() + at, bytes);
            return bytes;
        } catch (StorageException cause) {
            throw failed("read", sector, cause);
        }
    }

    private void write(int sector, int at, byte[] bytes) {
        try {
            flash.write(sector * flash.sectorBytes() + at, bytes);
        } catch (StorageException cause) {
            throw failed("write", sector, cause);
        }
        if (!Arrays.equals(bytes, read(sector, at, new byte[bytes.length]))) {
            throw failed("keep what is written to", sector, null);
        }
    }

    private void erase(int sector) {
        try {
            flash.erase(sector);
        } catch (StorageException cause) {
            throw failed("erase", sector, cause);
        }
    }

    private static AppException failed(String verb, int sector, Throwable cause) {
        AppException exception = new AppException(Reason.STORAGE, "the flash or card does not " + verb
                + " sector " + sector + " of the apps; check that it is not write-protected or worn out");
        exception.initCause(cause);
        return exception;
    }
}
