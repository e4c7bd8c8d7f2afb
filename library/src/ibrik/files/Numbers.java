package ibrik.files;

import java.util.Arrays;

/**
 * Open files by number, as {@code sun.nio.fs} wants them. One that becomes a stream's or a channel's
 * leaves the table, so a program that never closes those loses nothing.
 */
public final class Numbers {
    /** Those below are the console's. */
    public static final int FIRST = 3;

    private static OpenFile[] files;

    private Numbers() {}

    public static synchronized int enter(OpenFile file) {
        if (files == null) {
            files = new OpenFile[2 * FIRST];
        }
        int number = FIRST;
        while (number < files.length && files[number] != null) {
            number++;
        }
        if (number == files.length) {
            files = Arrays.copyOf(files, 2 * number);
        }
        files[number] = file;
        return number;
    }

    public static synchronized OpenFile get(int number) throws Errno {
        if (!isOpen(number)) {
            throw new Errno(Errno.BAD_DESCRIPTOR);
        }
        return files[number];
    }

    /** Null if the number is no file's. */
    public static synchronized OpenFile take(int number) {
        if (!isOpen(number)) {
            return null;
        }
        OpenFile file = files[number];
        files[number] = null;
        return file;
    }

    private static boolean isOpen(int number) {
        return files != null && number >= FIRST && number < files.length && files[number] != null;
    }
}
