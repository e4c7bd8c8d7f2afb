package logger;

import ibrik.hal.I2cDevice;

/**
 * The latest samples, as a ring in an EEPROM of 4 KiB.
 *
 * <p>A record is its number (4 bytes), the value (2) and a check (2), high bytes first. Nothing else says
 * where the ring ends, so a power cut can spoil only the record that is being written.
 */
final class Journal {
    private static final int RECORD_BYTES = 8;
    private static final int RECORDS = 4096 / RECORD_BYTES;
    private static final int READ_BYTES = 256;
    private static final int WRITE_MILLISECONDS = 5;

    private final I2cDevice chip;
    private int count;

    Journal(I2cDevice chip) {
        this.chip = chip;
        byte[] bytes = new byte[READ_BYTES];
        for (int address = 0; address < RECORDS * RECORD_BYTES; address += READ_BYTES) {
            chip.writeRead(new byte[] {(byte) (address >> 8), (byte) address}, bytes);
            for (int at = 0; at < READ_BYTES; at += RECORD_BYTES) {
                if (get(bytes, at + 6, 2) == check(bytes, at)) {
                    count = Math.max(count, get(bytes, at, 4));
                }
            }
        }
    }

    /** How many samples there have ever been. */
    int count() {
        return count;
    }

    /** Returns when the record is safe. */
    void append(int value) throws InterruptedException {
        byte[] write = new byte[2 + RECORD_BYTES];
        put(write, 0, 2, count % RECORDS * RECORD_BYTES);
        put(write, 2, 4, count + 1);
        put(write, 6, 2, value);
        put(write, 8, 2, check(write, 2));
        chip.write(write);
        Thread.sleep(WRITE_MILLISECONDS);
        count++;
    }

    /** Fletcher's sums, neither of which can be 0xff, as an erased byte is. */
    private static int check(byte[] bytes, int start) {
        int low = 1;
        int high = 0;
        for (int at = start; at < start + 6; at++) {
            low = (low + (bytes[at] & 0xff)) % 255;
            high = (high + low) % 255;
        }
        return high << 8 | low;
    }

    private static int get(byte[] bytes, int start, int width) {
        int number = 0;
        for (int at = start; at < start + width; at++) {
            number = number << 8 | bytes[at] & 0xff;
        }
        return number;
    }

    private static void put(byte[] bytes, int start, int width, int number) {
        for (int at = start + width - 1; at >= start; at--, number >>= 8) {
            bytes[at] = (byte) number;
        }
    }
}
