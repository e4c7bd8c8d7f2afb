package ibrik.vm;

import ibrik.patch.Inline;

/**
 * A program's time and its standard streams, which are the kernel's. A test build has another class in
 * this one's place, so the library reaches those services only from here.
 */
public final class Outside {
    private Outside() {}

    @Inline
    public static long nanoTime() {
        return Kernel.nanoTime();
    }

    /** Nanoseconds since 1970. */
    @Inline
    public static long wallTime() {
        return WallTime.nanoseconds();
    }

    @Inline
    static void sleep(long nanoseconds) {
        Kernel.sleep(nanoseconds);
    }

    @Inline
    static void park(long nanoseconds) {
        Kernel.park(nanoseconds);
    }

    @Inline
    static boolean monitorWait(Object monitor, long nanoseconds) {
        return Kernel.monitorWait(monitor, nanoseconds);
    }

    /** Whoever keeps the time has to know who may still run. */
    @Inline
    static void started(Thread thread, int id) {}

    @Inline
    static int write(int stream, byte[] bytes, int offset, int length) {
        return Kernel.write(stream, bytes, offset, length);
    }

    @Inline
    static int read(byte[] bytes, int offset, int length) {
        return Kernel.read(bytes, offset, length);
    }

    @Inline
    static int available() {
        return Kernel.available();
    }
}
