package ibrik.vm.agent;

import ibrik.hal.HardwareException.Reason;
import ibrik.hal.provider.Channel;

/** What has arrived for a channel and is not yet taken: bytes or edges, and failures among them. */
final class Inbox {
    private long[] items = new long[16];
    private int first;
    private int count;
    private boolean isClosed;

    synchronized void add(long item) {
        if (count == items.length) {
            long[] larger = new long[2 * count];
            for (int index = 0; index < count; index++) {
                larger[index] = items[(first + index) % count];
            }
            items = larger;
            first = 0;
        }
        items[(first + count++) % items.length] = item;
        notifyAll();
    }

    /** The message's value, unless it is zero, is a failure that follows its bytes. */
    synchronized void receive(Message message) {
        for (byte it : message.data) {
            add(it & 0xff);
        }
        if (message.value != 0) {
            add(message.value);
        }
    }

    synchronized int available() {
        int bytes = 0;
        while (bytes < count && items[(first + bytes) % items.length] >= 0) {
            bytes++;
        }
        return bytes;
    }

    synchronized void clear() {
        count = 0;
    }

    synchronized void close() {
        isClosed = true;
        notifyAll();
    }

    /** The oldest item, or a failure. */
    synchronized long take(long timeout) throws InterruptedException {
        Timeout alarm = new Timeout();
        alarm.setAfter(timeout);
        try {
            while (count == 0 && !isClosed && timeout > 0 && !alarm.hasRung) {
                wait();
            }
        } finally {
            alarm.cancel();
        }
        return count > 0 ? pop() : Channel.failure(isClosed ? Reason.CLOSED : Reason.TIMED_OUT);
    }

    /** How many bytes were taken, or a failure. */
    synchronized long take(long timeout, byte[] bytes, int offset, int length)
            throws InterruptedException {
        long item = take(timeout);
        if (item < 0) {
            return item;
        }
        bytes[offset] = (byte) item;
        int taken = 1;
        while (taken < length && count > 0 && items[first] >= 0) {
            bytes[offset + taken++] = (byte) pop();
        }
        return taken;
    }

    private long pop() {
        long item = items[first];
        first = (first + 1) % items.length;
        count--;
        return item;
    }

    /** Finer than the milliseconds of {@code Object.wait}. */
    private final class Timeout extends Timeline.Alarm {
        boolean hasRung;

        @Override
        protected void ring() {
            synchronized (Inbox.this) {
                hasRung = true;
                Inbox.this.notifyAll();
            }
        }
    }
}
