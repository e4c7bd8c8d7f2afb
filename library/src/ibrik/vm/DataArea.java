package ibrik.vm;

import ibrik.storage.Flash;
import ibrik.storage.StorageException;
import ibrik.storage.StorageException.Reason;

/**
 * The store's part of the board's flash or card, or the rest, through {@code kernel/src/services/keeping.rs}.
 * How that is cut into sectors must never change, or stores in the field could not be read.
 */
public final class DataArea implements Flash {
    private static final int GEOMETRY = 80;
    private static final int READ = 81;
    private static final int WRITE = 82;
    private static final int ERASE = 83;

    private static final int MOST_SECTORS = 4;
    private static final int USUAL_SECTOR_BYTES = 256 << 10;

    /** Where its first sector lies in the data area. */
    private final int start;
    private final int sectors;
    private final int sectorBytes;
    private final int unitBytes;

    private DataArea(int bytes, int eraseBytes, int unitBytes, boolean isStore) {
        sectorBytes = Math.max(1, Math.min(USUAL_SECTOR_BYTES, bytes / 2) / eraseBytes) * eraseBytes;
        int ofStore = Math.min(MOST_SECTORS, bytes / sectorBytes);
        start = isStore ? 0 : ofStore * sectorBytes;
        sectors = isStore ? ofStore : bytes / sectorBytes - ofStore;
        this.unitBytes = unitBytes;
    }

    public static Flash open() {
        DataArea area = find(true);
        if (area == null) {
            throw new StorageException(Reason.NO_STORAGE, "there is no flash or card with a data area");
        }
        return area;
    }

    /** The sectors after the store's, which are for apps. Null if there are none. */
    public static Flash beyondStore() {
        DataArea area = find(false);
        return area == null || area.sectors == 0 ? null : area;
    }

    private static DataArea find(boolean isStore) {
        byte[] geometry = new byte[12];
        if (Kernel.device(0, GEOMETRY, 0, geometry, 0, geometry.length) < 0) {
            return null;
        }
        return new DataArea(
                Bytes.getInt(geometry, 0), Bytes.getInt(geometry, 4), Bytes.getInt(geometry, 8), isStore);
    }

    @Override
    public int sectors() {
        return sectors;
    }

    @Override
    public int sectorBytes() {
        return sectorBytes;
    }

    @Override
    public int unitBytes() {
        return unitBytes;
    }

    @Override
    public void read(int offset, byte[] bytes) {
        call(READ, start + offset, bytes, "read");
    }

    @Override
    public void write(int offset, byte[] bytes) {
        call(WRITE, start + offset, bytes, "write");
    }

    @Override
    public void erase(int sector) {
        call(ERASE, (long) sectorBytes << 32 | start + sector * sectorBytes, new byte[0], "erase");
    }

    private static void call(int request, long argument, byte[] bytes, String verb) {
        if (Kernel.device(0, request, argument, bytes, 0, bytes.length) < 0) {
            throw new StorageException(Reason.FAILED,
                    "the flash or card does not " + verb + " at byte " + (int) argument + " of its data area");
        }
    }
}
