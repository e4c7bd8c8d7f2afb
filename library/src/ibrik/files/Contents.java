package ibrik.files;

import ibrik.vm.Block;
import java.util.Arrays;

/** A regular file, or {@code /dev/null}. Its bytes are one array, which has zeros after their end. */
public final class Contents extends Node {
    static final int REGULAR = 0100000;
    static final int DEVICE = 0020000;

    private static final int LONGEST = Integer.MAX_VALUE - 64;

    private byte[] bytes;
    private int length;
    /** Whether the array is still the firmware's, which cannot be written. */
    private boolean isConstant = true;
    /** Null unless the file has been mapped. From then on its array never shrinks. */
    private Block mapping;

    Contents(int mode, long time, byte[] constant) {
        super(mode, time);
        bytes = constant;
        length = constant.length;
    }

    @Override
    public synchronized long size() {
        return length;
    }

    /** Returns -1 at the end. */
    synchronized int read(long position, byte[] target, int offset, int count) {
        if (position >= length) {
            return -1;
        }
        count = Math.min(count, length - (int) position);
        System.arraycopy(bytes, (int) position, target, offset, count);
        return count;
    }

    /** A negative position means the end. Returns the position after the bytes. */
    synchronized long write(long position, byte[] source, int offset, int count) throws Errno {
        if ((mode() & REGULAR) == 0) {
            return 0;
        }
        long start = position < 0 ? length : position;
        reserve(Math.min(start, LONGEST) + count);
        System.arraycopy(source, offset, bytes, (int) start, count);
        length = Math.max(length, (int) start + count);
        touch();
        return start + count;
    }

    synchronized void resize(long size) throws Errno {
        if (size == 0 && mapping == null) {
            bytes = new byte[0];
            isConstant = false;
        } else {
            reserve(size);
            Arrays.fill(bytes, (int) Math.min(size, length), length, (byte) 0);
        }
        length = (int) size;
        touch();
    }

    /** Gives the file's own bytes addresses. */
    public synchronized Block map(boolean isWritable) throws Errno {
        if (isWritable) {
            reserve(length);
        }
        if (mapping == null) {
            mapping = new Block(bytes);
        }
        return mapping;
    }

    /** Makes the array writable, and at least so long. */
    private void reserve(long size) throws Errno {
        if (size <= bytes.length && !isConstant) {
            return;
        }
        long roomy = size <= bytes.length ? size : Math.max(size, bytes.length * 3L / 2);
        if (!grow(roomy) && !grow(size)) {
            throw new Errno(Errno.NO_SPACE);
        }
        isConstant = false;
        if (mapping != null) {
            mapping.moveTo(bytes);
        }
    }

    private boolean grow(long size) {
        try {
            if (size <= LONGEST) {
                bytes = Arrays.copyOf(bytes, Math.max(bytes.length, (int) size));
            }
            return size <= LONGEST;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }
}
