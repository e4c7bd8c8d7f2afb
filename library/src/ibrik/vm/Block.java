package ibrik.vm;

import ibrik.patch.Inline;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * Memory that a program reaches by address: that of direct buffers, mapped files and {@code Unsafe}.
 *
 * <p>A block is an array on the heap, so it counts against the heap's cap and may move. The upper
 * half of an address numbers the block, and the lower half is an offset in the array object. So an
 * address is aligned exactly if the memory is.
 *
 * <p>The table refers to a block weakly, and its number is free again once its owner has gone.
 */
public final class Block {
    /** The elements of a {@code byte[]} start this far before a multiple of eight. */
    private static final int PADDING = -Layout.ARRAY_ELEMENTS & 7;

    private static final int FIRST_SLOTS = 8;

    /** Null until there is a block, so every access in other programs is compiled without it. */
    private static Slot[] table;
    private static int cursor;

    private final int number;
    private byte[] array;

    private static final class Slot extends WeakReference<Block> {
        /** Set if the block stays until it is freed. */
        Block kept;

        Slot(Block block) {
            super(block);
        }
    }

    /** Gives the elements of an array addresses, for as long as the block is reachable. */
    public Block(byte[] array) {
        this.array = array;
        this.number = enter(this);
    }

    /** A block of zeros, which start at {@link #alignedStart}. */
    public static Block zeroed(long bytes) {
        if (bytes > Integer.MAX_VALUE - PADDING) {
            throw new OutOfMemoryError("Unable to allocate " + bytes + " bytes");
        }
        return new Block(new byte[(int) bytes + PADDING]);
    }

    public long alignedStart() {
        return address(PADDING);
    }

    public long address(int index) {
        return ((long) number << 32) + Layout.ARRAY_ELEMENTS + index;
    }

    /** Lets the same addresses lead to another array. */
    public void moveTo(byte[] successor) {
        array = successor;
    }

    /** The object that an access of {@code Unsafe} means. */
    @Inline
    public static Object holder(Object base, long offset) {
        return base == null && table != null ? array(offset) : base;
    }

    public static byte[] array(long address) {
        return at(address).array;
    }

    /** The index in {@link #array} of the byte at an address. */
    public static int index(long address) {
        return (int) address - Layout.ARRAY_ELEMENTS;
    }

    public static long allocate(long bytes) {
        Block block = zeroed(bytes);
        synchronized (Block.class) {
            table[block.number].kept = block;
        }
        return block.alignedStart();
    }

    public static long reallocate(long address, long bytes) {
        byte[] old = array(address);
        long moved = allocate(bytes);
        System.arraycopy(old, 0, array(moved), 0, (int) Math.min(old.length, bytes + PADDING));
        free(address);
        return moved;
    }

    public static synchronized void free(long address) {
        table[at(address).number] = null;
    }

    private static Block at(long address) {
        Slot[] slots = table;
        int number = (int) (address >>> 32);
        Slot slot = slots != null && Raw.isBelow(number, slots.length) ? slots[number] : null;
        Block block = slot == null ? null : slot.kept != null ? slot.kept : slot.get();
        if (block == null) {
            throw new InternalError("no memory is allocated at this address");
        }
        return block;
    }

    /** Number 0 is never used. A table that a whole round has found full doubles. */
    private static synchronized int enter(Block block) {
        Slot slot = new Slot(block);
        Slot[] slots = table != null ? table : new Slot[FIRST_SLOTS];
        int tries = slots.length;
        do {
            cursor = cursor % (slots.length - 1) + 1;
        } while (slots[cursor] != null && slots[cursor].get() != null && --tries > 0);
        if (tries == 0) {
            cursor = slots.length;
            slots = Arrays.copyOf(slots, 2 * slots.length);
        }
        slots[cursor] = slot;
        Raw.releaseFence();
        table = slots;
        return cursor;
    }
}
