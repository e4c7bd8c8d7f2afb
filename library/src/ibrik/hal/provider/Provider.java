package ibrik.hal.provider;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A set of named devices, and the time that they keep. */
public interface Provider {
    /**
     * {@return the names that can be opened as this kind}
     *
     * @param kind what to list
     */
    List<String> names(DeviceKind kind);

    /**
     * Opens a device. The caller sees to it that one name is not open twice, except for {@link
     * DeviceKind#MEMORY}.
     *
     * @param kind what it must be
     * @param name what it is called
     * @return null if there is none of that kind and name
     * @throws HardwareException if it is there but cannot be had, as when a bus has taken the pin
     */
    Channel open(DeviceKind kind, String name);

    /** {@return the time of edges and timers, in nanoseconds: at least 0, and below 2^62} */
    default long nanoTime() {
        return System.nanoTime() & (1L << 62) - 1;
    }

    /**
     * Lets time pass for a timer. It returns early if the thread is interrupted or unparked, and may
     * for no reason.
     *
     * @param nanoseconds how long at most
     */
    default void park(long nanoseconds) {
        LockSupport.parkNanos(nanoseconds);
    }
}
