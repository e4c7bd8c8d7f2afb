package ibrik.hal;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.hal.provider.Provider;
import ibrik.hal.provider.Providers;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Something that was opened by name, and is its owner's alone until it is closed. */
public abstract class Device implements AutoCloseable {
    static final byte[] NO_DATA = {};

    private static final int MOST_NAMES_IN_A_MESSAGE = 12;
    private static final Object LOCK = new Object();

    /** The open devices, linked by {@link #next}. */
    private static Device first;

    final Provider provider;

    private final DeviceKind kind;
    private final String name;
    private final Channel channel;
    private volatile boolean isOpen = true;
    private Device next;

    Device(DeviceKind kind, String name) {
        this.kind = kind;
        this.name = Objects.requireNonNull(name, "name");
        provider = Providers.current();
        synchronized (LOCK) {
            for (Device it = first; it != null && kind != DeviceKind.MEMORY; it = it.next) {
                if (it.provider == provider && it.kind == kind && it.name.equals(name)) {
                    throw failure(Reason.IN_USE, "it is open already");
                }
            }
            channel = provider.open(kind, name);
            if (channel == null) {
                throw failure(Reason.NO_SUCH_DEVICE, alternatives(provider.names(kind)));
            }
            next = first;
            first = this;
        }
    }

    /** {@return the name that it was opened by} */
    public final String name() {
        return name;
    }

    /** {@return false once it is closed} */
    public final boolean isOpen() {
        return isOpen;
    }

    /**
     * Gives the device back. A thread that waits for it gets a {@link HardwareException}. Closing
     * it again does nothing.
     */
    @Override
    public void close() {
        synchronized (LOCK) {
            if (!isOpen) {
                return;
            }
            isOpen = false;
            if (first == this) {
                first = next;
            }
            for (Device it = first; it != null; it = it.next) {
                if (it.next == this) {
                    it.next = next;
                }
            }
            next = null;
            channel.close();
        }
    }

    @Override
    public final String toString() {
        return describe(kind, name);
    }

    /** The first call, which closes the device if it fails. */
    final long setUp(Operation operation, long argument, String what) {
        long result = Channel.failure(Reason.FAULT);
        try {
            result = attempt(operation, argument, NO_DATA, 0, 0);
        } finally {
            if (result < 0) {
                close();
            }
        }
        return check(result, what);
    }

    final long call(Operation operation, long argument) {
        return call(operation, argument, NO_DATA, 0, 0);
    }

    final long call(Operation operation, long argument, byte[] data, int offset, int length) {
        return check(attempt(operation, argument, data, offset, length), null);
    }

    /** An operation that does not wait. A failure is returned. */
    final long attempt(Operation operation, long argument, byte[] data, int offset, int length) {
        try {
            return send(operation, argument, data, offset, length);
        } catch (InterruptedException cause) {
            throw new IllegalStateException("the provider broke off an operation of " + this, cause);
        }
    }

    /** An operation that waits. The result is -1 after the time-out. */
    final long await(Operation operation, long timeout, byte[] data, int offset, int length)
            throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long result = send(operation, timeout, data, offset, length);
        return result == Channel.failure(Reason.TIMED_OUT) ? -1 : check(result, null);
    }

    final long check(long result, String detail) {
        if (result < 0) {
            throw failure(Channel.reason(result), detail);
        }
        return result;
    }

    final HardwareException failure(Reason reason, String detail) {
        return new HardwareException(reason, kind, name, detail);
    }

    /** What is left of a time-out that began at {@code start}. */
    final long left(long timeout, long start) {
        return timeout == Channel.FOR_EVER
                ? timeout
                : Math.max(0, timeout - (provider.nanoTime() - start));
    }

    private long send(Operation operation, long argument, byte[] data, int offset, int length)
            throws InterruptedException {
        return isOpen
                ? channel.call(operation, argument, data, offset, length)
                : Channel.failure(Reason.CLOSED);
    }

    static String describe(DeviceKind kind, String name) {
        return kind.noun() + " \"" + name + "\"";
    }

    /** What is negative becomes 0, and what is longer than a century has no end. */
    static long nanoseconds(Duration time) {
        if (time.isNegative()) {
            return 0;
        }
        return time.getSeconds() >= 1L << 32
                ? Channel.FOR_EVER
                : time.getSeconds() * 1_000_000_000 + time.getNano();
    }

    static int checkRange(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    what + " is " + value + ", and must be from " + least + " to " + most);
        }
        return value;
    }

    static void checkBounds(int offset, int length, int size) {
        if ((offset | length) < 0 || length > size - offset) {
            throw new IndexOutOfBoundsException(
                    length + " bytes at offset " + offset + " do not lie within " + size);
        }
    }

    private static String alternatives(List<String> names) {
        if (names.isEmpty()) {
            return "it has none";
        }
        StringBuilder text = new StringBuilder("it has ");
        int shown = Math.min(names.size(), MOST_NAMES_IN_A_MESSAGE);
        for (int index = 0; index < shown; index++) {
            text.append(index == 0 ? "" : ", ").append(names.get(index));
        }
        if (shown < names.size()) {
            text.append(" and ").append(names.size() - shown).append(" more");
        }
        return text.toString();
    }
}
