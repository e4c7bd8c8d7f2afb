package ibrik.storage;

import ibrik.storage.StorageException.Reason;
import ibrik.vm.Bytes;

/** What a sector says of itself. It is written after the sector's copies, and makes them count. */
final class Header {
    private static final String MAGIC = "ibrik.kv";
    private static final int FORMAT = 1;

    private static final int VERSION = 8;
    private static final int SECTOR_BYTES = 12;
    private static final int UNIT_BYTES = 16;
    private static final int GENERATION = 20;
    private static final int COPIES_END = 24;
    private static final int FLAGS = 28;
    private static final int CHECKSUM = 32;
    private static final int BYTES = 36;

    private static final int DAMAGED = 1;

    final int generation;
    final int copiesEnd;
    final boolean isDamaged;

    Header(int generation, int copiesEnd, boolean isDamaged) {
        this.generation = generation;
        this.copiesEnd = copiesEnd;
        this.isDamaged = isDamaged;
    }

    /** Where a sector's entries begin. */
    static int end(Sector sector) {
        return sector.padded(BYTES);
    }

    /** Null unless it is intact. */
    static Header read(Sector sector) {
        byte[] bytes = sector.read(0, BYTES);
        if (!Bytes.startsWith(bytes, MAGIC) || Bytes.getInt(bytes, CHECKSUM) != Bytes.crc(bytes, 0, CHECKSUM)) {
            return null;
        }
        int version = Bytes.getInt(bytes, VERSION);
        if (version != FORMAT) {
            throw new StorageException(Reason.INCOMPATIBLE,
                    "it is version " + version + ", and this firmware knows version " + FORMAT);
        }
        int size = Bytes.getInt(bytes, SECTOR_BYTES);
        int unit = Bytes.getInt(bytes, UNIT_BYTES);
        if (size != sector.size || unit != sector.unit) {
            throw new StorageException(Reason.INCOMPATIBLE,
                    "it was made for sectors of " + size + " bytes and units of " + unit);
        }
        boolean isDamaged = (Bytes.getInt(bytes, FLAGS) & DAMAGED) != 0;
        return new Header(Bytes.getInt(bytes, GENERATION), Bytes.getInt(bytes, COPIES_END), isDamaged);
    }

    void write(Sector sector) {
        byte[] bytes = new byte[BYTES];
        for (int at = 0; at < MAGIC.length(); at++) {
            bytes[at] = (byte) MAGIC.charAt(at);
        }
        Bytes.putInt(bytes, VERSION, FORMAT);
        Bytes.putInt(bytes, SECTOR_BYTES, sector.size);
        Bytes.putInt(bytes, UNIT_BYTES, sector.unit);
        Bytes.putInt(bytes, GENERATION, generation);
        Bytes.putInt(bytes, COPIES_END, copiesEnd);
        Bytes.putInt(bytes, FLAGS, isDamaged ? DAMAGED : 0);
        Bytes.putInt(bytes, CHECKSUM, Bytes.crc(bytes, 0, CHECKSUM));
        sector.write(0, bytes);
    }
}
