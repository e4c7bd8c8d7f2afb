package ibrik.vm;

import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException;
import ibrik.hal.HardwareException.Reason;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * One call of a board crate's Rust function. The builder gives each {@code native} method a body that
 * uses it.
 *
 * <p>Rust sees a copy of one array, the frame. It starts with the answer: a word that is the result,
 * or else the length of the message that follows it. Then each argument is a word, and that of an
 * array is its length, followed by its bytes. A word is 8 bytes, the lowest first.
 */
public final class NativeCall {
    private static final int REQUEST = 96;
    private static final int WORD_BYTES = 8;
    private static final int ANSWER_BYTES = 256;

    private static final int ILLEGAL_ARGUMENT = 1;
    private static final int ILLEGAL_STATE = 2;

    /** An array that Rust may change, and where it is in the frame. */
    private static final class Loan {
        byte[] array;
        int offset;
        Loan next;
    }

    private byte[] frame;
    private int length = ANSWER_BYTES;
    private Loan loans;

    private NativeCall(int parameters) {
        frame = new byte[ANSWER_BYTES + parameters * WORD_BYTES];
    }

    public static NativeCall begin(int parameters) {
        return new NativeCall(parameters);
    }

    public NativeCall pass(long value) {
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            frame[length++] = (byte) (value >> shift);
        }
        return this;
    }

    public NativeCall pass(int value) {
        return pass((long) value);
    }

    public NativeCall pass(float value) {
        return pass(Float.floatToRawIntBits(value));
    }

    public NativeCall pass(double value) {
        return pass(Double.doubleToRawLongBits(value));
    }

    public NativeCall pass(byte[] array) {
        pass(array.length);
        frame = Arrays.copyOf(frame, Math.addExact(frame.length, array.length));
        System.arraycopy(array, 0, frame, length, array.length);
        length += array.length;
        return this;
    }

    public NativeCall lend(byte[] array) {
        Loan loan = new Loan();
        loan.array = array;
        loan.offset = length + WORD_BYTES;
        loan.next = loans;
        loans = loan;
        return pass(array);
    }

    public long call(int function) {
        long failure;
        // A Rust function may sleep, and has no lock of its own on which another thread could sleep.
        synchronized (NativeCall.class) {
            failure = Kernel.device(function, REQUEST, 0, frame, 0, length);
        }
        if (failure < 0) {
            throw new OutOfMemoryError("no room outside the heap for a native method's arguments");
        }
        for (Loan loan = loans; loan != null; loan = loan.next) {
            System.arraycopy(frame, loan.offset, loan.array, 0, loan.array.length);
        }
        long word = 0;
        for (int at = WORD_BYTES - 1; at >= 0; at--) {
            word = word << Byte.SIZE | frame[at] & 0xff;
        }
        if (failure != 0) {
            String message = new String(frame, WORD_BYTES, (int) word, StandardCharsets.UTF_8);
            throw exception((int) failure, message);
        }
        return word;
    }

    private static RuntimeException exception(int failure, String message) {
        if (failure == ILLEGAL_ARGUMENT) {
            return new IllegalArgumentException(message);
        }
        if (failure == ILLEGAL_STATE) {
            return new IllegalStateException(message);
        }
        DeviceKind kind = DeviceKind.values()[failure >> 8 & 0xff];
        Reason reason = Reason.values()[failure >> 16];
        int end = message.indexOf('\n');
        String name = end < 0 ? message : message.substring(0, end);
        return new HardwareException(reason, kind, name, end < 0 ? null : message.substring(end + 1));
    }
}
