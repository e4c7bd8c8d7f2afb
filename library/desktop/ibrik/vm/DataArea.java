package ibrik.vm;

import ibrik.storage.Flash;
import ibrik.storage.StorageException;
import ibrik.storage.StorageException.Reason;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;

/** A file in the place of the smallest flash that a board has. It is locked until the JVM ends. */
public final class DataArea implements Flash {
    private static final int SECTORS = 2;
    private static final int SECTOR_BYTES = 128 << 10;

    private static DataArea opened;

    private final String path;
    private final RandomAccessFile file;

    private DataArea(String path) throws IOException {
        this.path = path;
        file = new RandomAccessFile(path, "rwd");
        try {
            if (file.getChannel().tryLock() == null) {
                throw new IOException("another program is using it");
            }
            if (file.length() == 0) {
                file.setLength(SECTORS * SECTOR_BYTES);
            } else if (file.length() != SECTORS * SECTOR_BYTES) {
                throw new StorageException(Reason.INCOMPATIBLE, path + " does not have a store's size");
            }
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    public static synchronized Flash open() {
        if (opened == null) {
            String path = System.getProperty("ibrik.storage", "ibrik-storage.bin");
            try {
                opened = new DataArea(path);
            } catch (IOException cause) {
                throw failure(path, cause);
            }
        }
        return opened;
    }

    @Override
    public int sectors() {
        return SECTORS;
    }

    @Override
    public int sectorBytes() {
        return SECTOR_BYTES;
    }

    @Override
    public int unitBytes() {
        return 4;
    }

    @Override
    public void read(int offset, byte[] bytes) {
        try {
            file.seek(offset);
            file.readFully(bytes);
        } catch (IOException cause) {
            throw failure(path, cause);
        }
    }

    @Override
    public void write(int offset, byte[] bytes) {
        try {
            file.seek(offset);
            file.write(bytes);
        } catch (IOException cause) {
            throw failure(path, cause);
        }
    }

    @Override
    public void erase(int sector) {
        byte[] ones = new byte[SECTOR_BYTES];
        Arrays.fill(ones, (byte) -1);
        write(sector * SECTOR_BYTES, ones);
    }

    private static StorageException failure(String path, IOException cause) {
        StorageException failure = new StorageException(Reason.FAILED, path + ": " + cause.getMessage());
        failure.initCause(cause);
        return failure;
    }
}
