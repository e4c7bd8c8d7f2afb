package ibrik.hal;

import ibrik.hal.provider.Operation;

/**
 * Memory outside the heap, which never moves and so can be handed to a device.
 *
 * <p>It starts as zeros, and shares no cache line with anything else. Call {@link #handToDevice}
 * before a device reads or writes it, and {@link #takeFromDevice} before reading what a device
 * wrote; do not touch it in between. Only {@link #close} frees it, and no device may use it then.
 */
public final class DmaBuffer extends Device {
    private final byte[] word = new byte[4];
    private final int size;
    private final long address;

    private DmaBuffer(int size) {
        super(DeviceKind.MEMORY, "dma");
        this.size = size;
        address = setUp(Operation.MEMORY_ALLOCATE, size, size + " bytes were asked for");
    }

    /**
     * {@return a new buffer}
     *
     * @param size in bytes
     * @throws HardwareException if there is no room
     */
    public static DmaBuffer allocate(int size) {
        return new DmaBuffer(checkRange("the size", size, 1, Integer.MAX_VALUE));
    }

    /** {@return its size in bytes} */
    public int size() {
        return size;
    }

    /** {@return the address at which devices see it, which is a multiple of 64} */
    public long address() {
        return address;
    }

    /**
     * Copies bytes out.
     *
     * @param position where in the buffer
     * @param bytes where to put them
     * @param offset from where
     * @param length how many
     */
    public void get(int position, byte[] bytes, int offset, int length) {
        copy(Operation.MEMORY_READ, position, bytes, offset, length);
    }

    /**
     * Copies bytes in.
     *
     * @param position where in the buffer
     * @param bytes what to copy
     * @param offset from where
     * @param length how many
     */
    public void put(int position, byte[] bytes, int offset, int length) {
        copy(Operation.MEMORY_WRITE, position, bytes, offset, length);
    }

    /**
     * {@return four bytes, little-endian}
     *
     * @param position where in the buffer
     */
    public synchronized int getInt(int position) {
        get(position, word, 0, 4);
        return LittleEndian.get(word, 4);
    }

    /**
     * Writes four bytes, little-endian.
     *
     * @param position where in the buffer
     * @param value what to write
     */
    public synchronized void putInt(int position, int value) {
        LittleEndian.put(word, value);
        put(position, word, 0, 4);
    }

    /** Writes the buffer back from the caches, so that a device sees what was put in it. */
    public synchronized void handToDevice() {
        call(Operation.MEMORY_TO_DEVICE, 0);
    }

    /** Drops the buffer from the caches, so that what a device wrote is seen. */
    public synchronized void takeFromDevice() {
        call(Operation.MEMORY_FROM_DEVICE, 0);
    }

    /** Frees the memory. */
    @Override
    public synchronized void close() {
        super.close();
    }

    private synchronized void copy(Operation way, int position, byte[] bytes, int offset, int length) {
        checkBounds(position, length, size);
        checkBounds(offset, length, bytes.length);
        call(way, position, bytes, offset, length);
    }
}
