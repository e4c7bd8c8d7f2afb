package ibrik.storage;

import ibrik.vm.Bytes;
import java.util.Arrays;

/** One record of a sector: a key with its value, or its removal. {@code docs/storage.md} has the format. */
final class Entry {
    /** Written before its sector's header, so it does not show that the sector is whole. */
    static final byte COPY = 'C';
    static final byte PUT = 'P';
    static final byte REMOVE = 'R';

    static final int HEAD_BYTES = 12;

    private static final int KIND = 4;
    private static final int KEY_LENGTH = 5;
    private static final int VALUE_LENGTH = 6;
    private static final int GENERATION = 8;

    /** As they are stored, with no padding. */
    private final byte[] bytes;

    private Entry(byte[] bytes) {
        this.bytes = bytes;
    }

    Entry(byte kind, byte[] key, byte[] value) {
        this(new byte[HEAD_BYTES + key.length + value.length]);
        Bytes.putInt(bytes, KIND, kind | key.length << 8 | value.length << 16);
        System.arraycopy(key, 0, bytes, HEAD_BYTES, key.length);
        System.arraycopy(value, 0, bytes, HEAD_BYTES + key.length, value.length);
    }

    /** Null unless an intact one starts at that offset of the sector. */
    static Entry read(Sector sector, int offset) {
        if (offset > sector.size - HEAD_BYTES) {
            return null;
        }
        int kind = sector.byteAt(offset + KIND);
        if (kind != COPY && kind != PUT && kind != REMOVE) {
            return null;
        }
        int value = sector.byteAt(offset + VALUE_LENGTH) | sector.byteAt(offset + VALUE_LENGTH + 1) << 8;
        int length = HEAD_BYTES + sector.byteAt(offset + KEY_LENGTH) + value;
        if (value > Store.MAX_VALUE_BYTES || length > sector.size - offset) {
            return null;
        }
        Entry entry = new Entry(sector.read(offset, length));
        return Bytes.getInt(entry.bytes, 0) == entry.checksum(offset) ? entry : null;
    }

    void write(Sector sector, int offset, byte kind, int generation) {
        bytes[KIND] = kind;
        Bytes.putInt(bytes, GENERATION, generation);
        Bytes.putInt(bytes, 0, checksum(offset));
        sector.write(offset, bytes);
    }

    /** The offset is part of it, so that a record inside a value is not taken for one. */
    private int checksum(int offset) {
        return Bytes.crc(bytes, KIND, bytes.length) ^ offset;
    }

    byte kind() {
        return bytes[KIND];
    }

    int generation() {
        return Bytes.getInt(bytes, GENERATION);
    }

    int length() {
        return bytes.length;
    }

    byte[] key() {
        return Arrays.copyOfRange(bytes, HEAD_BYTES, valueStart());
    }

    byte[] value() {
        return Arrays.copyOfRange(bytes, valueStart(), bytes.length);
    }

    private int valueStart() {
        return HEAD_BYTES + (bytes[KEY_LENGTH] & 0xff);
    }
}
