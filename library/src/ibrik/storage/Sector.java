package ibrik.storage;

import ibrik.storage.StorageException.Reason;
import java.util.Arrays;

/** One sector as bytes. It is read through a small window, and what is written is read back. */
final class Sector {
    static final int WINDOW_BYTES = 1024;

    private static final int NOWHERE = -1;

    final int number;
    final int size;
    final int unit;

    private final Flash flash;
    private final byte[] window = new byte[WINDOW_BYTES];
    private int windowStart = NOWHERE;

    Sector(Flash flash, int number) {
        this.flash = flash;
        this.number = number;
        size = flash.sectorBytes();
        unit = flash.unitBytes();
    }

    /** The room that so many bytes take. */
    int padded(int length) {
        return length + unit - 1 & -unit;
    }

    int byteAt(int offset) {
        return window[show(offset)] & 0xff;
    }

    byte[] read(int offset, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0, count; done < length; done += count) {
            int at = show(offset + done);
            count = Math.min(length - done, WINDOW_BYTES - at);
            System.arraycopy(window, at, bytes, done, count);
        }
        return bytes;
    }

    /** Where the erased bytes at the end begin, or {@code from} if that is later. */
    int usedEnd(int from) {
        for (int end = size; end > from; end -= WINDOW_BYTES) {
            for (int at = show(end - 1); at >= 0; at--) {
                if (window[at] != -1) {
                    return Math.max(from, windowStart + at + 1);
                }
            }
        }
        return from;
    }

    /** Whether an erase would lose nothing from there on. New cards and emulated chips hold zeros. */
    boolean isBlank(int from) {
        for (int offset = from; offset < size; offset = windowStart + WINDOW_BYTES) {
            for (int at = show(offset); at < WINDOW_BYTES; at++) {
                if (window[at] != 0 && window[at] != -1) {
                    return false;
                }
            }
        }
        return true;
    }

    void write(int offset, byte[] bytes) {
        byte[] units = Arrays.copyOf(bytes, padded(bytes.length));
        Arrays.fill(units, bytes.length, units.length, (byte) -1);
        windowStart = NOWHERE;
        flash.write(number * size + offset, units);
        if (!Arrays.equals(read(offset, bytes.length), bytes)) {
            throw new StorageException(Reason.FAILED, "sector " + number + " does not keep what is written");
        }
    }

    void erase() {
        windowStart = NOWHERE;
        flash.erase(number);
    }

    /** Moves the window to that byte, and gives its place there. */
    private int show(int offset) {
        int start = offset & -WINDOW_BYTES;
        if (start != windowStart) {
            windowStart = NOWHERE;
            flash.read(number * size + start, window);
            windowStart = start;
        }
        return offset - start;
    }
}
