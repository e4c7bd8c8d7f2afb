package ibrik.vm;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException;
import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;
import ibrik.hal.provider.Provider;
import java.util.ArrayList;
import java.util.List;

/**
 * The board's own devices, through the service that {@code kernel/src/services/devices.rs} describes.
 * A program that reaches this class gets the kernel that has drivers.
 */
final class Drivers implements Provider {
    private static final int DESCRIBE = 64;
    private static final int OPEN = 65;
    private static final int CLOSE = 66;
    private static final int FORGET = 67;

    /** Results from here up by a nap's nanoseconds. */
    private static final long NOT_YET = Long.MIN_VALUE;
    private static final long LONGEST_NAP = 0xffff_ffffL;

    private static final int NAME_BYTES = 24;

    @Override
    public List<String> names(DeviceKind kind) {
        List<String> names = new ArrayList<>();
        byte[] name = new byte[NAME_BYTES];
        for (int index = next(kind, 0, name); index >= 0; index = next(kind, index + 1, name)) {
            names.add(text(name));
        }
        return names;
    }

    @Override
    public Channel open(DeviceKind kind, String wanted) {
        byte[] name = new byte[NAME_BYTES];
        int index = next(kind, 0, name);
        while (index >= 0 && !text(name).equals(wanted)) {
            index = next(kind, index + 1, name);
        }
        if (index < 0) {
            return null;
        }
        long handle = Kernel.device(0, OPEN, index, name, 0, NAME_BYTES);
        if (handle >= 0) {
            return new Open(kind, (int) handle);
        }
        Reason reason = Channel.reason(handle);
        String detail = null;
        if (reason == Reason.IN_USE) {
            detail = (name[0] == 0 ? "the console" : "\"" + text(name) + "\"") + " has it";
        } else if (reason == Reason.NO_SUCH_DEVICE) {
            detail = "its description names it, but the hardware is not there";
        }
        throw new HardwareException(reason, kind, wanted, detail);
    }

    /** The first entry of the kind from {@code index} on, or -1. */
    private static int next(DeviceKind kind, int index, byte[] name) {
        for (; ; index++) {
            long found = Kernel.device(0, DESCRIBE, index, name, 0, NAME_BYTES);
            if (found < 0 || found == kind.ordinal()) {
                return found < 0 ? -1 : index;
            }
        }
    }

    private static String text(byte[] name) {
        StringBuilder text = new StringBuilder(NAME_BYTES);
        for (int at = 0; at < NAME_BYTES && name[at] != 0; at++) {
            text.append((char) name[at]);
        }
        return text.toString();
    }

    private static final class Open implements Channel {
        private static final byte[] NO_DATA = {};

        private final DeviceKind kind;
        private final int handle;

        Open(DeviceKind kind, int handle) {
            this.kind = kind;
            this.handle = handle;
        }

        @Override
        public long call(Operation operation, long argument, byte[] data, int offset, int length)
                throws InterruptedException {
            if (operation.waits()) {
                return await(operation, argument, data, offset, length);
            }
            if (operation == Operation.CLOCK_GET) {
                return WallTime.isKnown() ? WallTime.nanoseconds() / 1_000_000 : 0;
            }
            long result = Kernel.device(handle, operation.ordinal(), argument, data, offset, length);
            if (kind == DeviceKind.CLOCK && result >= 0) {
                WallTime.set(argument);
            }
            return result;
        }

        @Override
        public void close() {
            Kernel.device(handle, CLOSE, 0, NO_DATA, 0, 0);
        }

        /** An interrupt of the device that comes before the thread has parked leaves it a permit. */
        private long await(Operation operation, long timeout, byte[] data, int offset, int length)
                throws InterruptedException {
            long start = Kernel.nanoTime();
            while (true) {
                long result = Kernel.device(handle, operation.ordinal(), 0, data, offset, length);
                if (result > NOT_YET + LONGEST_NAP) {
                    return result;
                }
                long left = timeout == FOR_EVER ? FOR_EVER : timeout - (Kernel.nanoTime() - start);
                boolean isInterrupted = Thread.interrupted();
                if (isInterrupted || left <= 0) {
                    Kernel.device(handle, FORGET, 0, NO_DATA, 0, 0);
                    if (isInterrupted) {
                        throw new InterruptedException();
                    }
                    return Channel.failure(Reason.TIMED_OUT);
                }
                Kernel.park(result == NOT_YET ? left : Math.min(left, result - NOT_YET));
            }
        }
    }
}
