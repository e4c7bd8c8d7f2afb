package ibrik.vm.agent;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * What the agent in a program and the harness of a test say to each other. Both are built from this
 * file, and {@code docs/harness-protocol.md} describes it. The agent sends lower case.
 */
public final class Message {
    /** Of these messages, and of those between the harness and {@code ibrik harness}. */
    public static final int VERSION = 1;

    // The agent's. The harness replies to the last two.
    public static final byte STARTED = 's';
    public static final byte OUTPUT = 'o';
    public static final byte TRACE = 't';
    public static final byte IDLE = 'i';
    public static final byte POST = 'p';
    public static final byte CLOSE = 'z';
    public static final byte CALL = 'c';
    public static final byte SYNCHRONIZE = 'y';

    // The harness's.
    public static final byte ROUTE = 'W';
    public static final byte RUN = 'G';
    public static final byte LEVEL = 'L';
    public static final byte RECEIVE = 'D';
    public static final byte REPLY = 'R';

    /** The standard streams are channels too. Routed devices follow them. */
    public static final int STANDARD_INPUT = 0;
    public static final int STANDARD_OUTPUT = 1;
    public static final int STANDARD_ERROR = 2;
    public static final int FIRST_DEVICE = 3;

    public static final long NEVER = Long.MAX_VALUE;
    public static final byte[] NO_BYTES = {};

    private static final int LENGTH_BYTES = 4;
    private static final int HEAD_BYTES = 1 + 8 + 2 + 1 + 8;

    public final byte kind;
    /** Nanoseconds of board time since the program started. */
    public final long time;
    public final int channel;
    /** The ordinal of an operation, or in a route of a kind of device. */
    public final int code;
    public final long value;
    public final byte[] data;

    public Message(byte kind, long time, int channel, int code, long value, byte[] data) {
        this.kind = kind;
        this.time = time;
        this.channel = channel;
        this.code = code;
        this.value = value;
        this.data = data;
    }

    public byte[] encode() {
        byte[] bytes = new byte[LENGTH_BYTES + HEAD_BYTES + data.length + 1];
        int at = put(bytes, 0, LENGTH_BYTES, bytes.length - LENGTH_BYTES);
        at = put(bytes, at, 1, kind);
        at = put(bytes, at, 8, time);
        at = put(bytes, at, 2, channel);
        at = put(bytes, at, 1, code);
        at = put(bytes, at, 8, value);
        System.arraycopy(data, 0, bytes, at, data.length);
        bytes[bytes.length - 1] = checksum(bytes, LENGTH_BYTES);
        return bytes;
    }

    public static Message read(InputStream in) throws IOException {
        byte[] head = readFully(in, LENGTH_BYTES);
        byte[] body = readFully(in, (int) get(head, 0, LENGTH_BYTES));
        if (body.length <= HEAD_BYTES || body[body.length - 1] != checksum(body, 0)) {
            throw new IOException("a message was damaged on the console link");
        }
        byte[] data = new byte[body.length - HEAD_BYTES - 1];
        System.arraycopy(body, HEAD_BYTES, data, 0, data.length);
        int channel = (int) get(body, 9, 2);
        return new Message(body[0], get(body, 1, 8), channel, body[11], get(body, 12, 8), data);
    }

    /**
     * The link does not check standard output, which carries the agent's messages. The top bit is set
     * because the host holds back an ESC until it sees whether a frame follows.
     */
    private static byte checksum(byte[] bytes, int start) {
        int sum = 0;
        for (int at = start; at < bytes.length - 1; at++) {
            sum = sum * 37 + bytes[at];
        }
        return (byte) (sum ^ sum >> 7 | 0x80);
    }

    private static byte[] readFully(InputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int at = 0, count; at < length; at += count) {
            count = in.read(bytes, at, length - at);
            if (count < 0) {
                throw new EOFException();
            }
        }
        return bytes;
    }

    private static int put(byte[] bytes, int at, int width, long number) {
        for (int index = 0; index < width; index++) {
            bytes[at + index] = (byte) (number >> 8 * index);
        }
        return at + width;
    }

    private static long get(byte[] bytes, int at, int width) {
        long number = 0;
        for (int index = 0; index < width; index++) {
            number |= (bytes[at + index] & 0xffL) << 8 * index;
        }
        return number;
    }
}
