package ibrik.files;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.io.IOException;

/** A failure, by Linux's number. It is the JDK's own class for those, which knows what each means. */
@Patch("sun.nio.fs.UnixException")
@SuppressWarnings("serial")
public final class Errno extends Exception {
    @Add public static final int NOT_PERMITTED = 1;
    @Add public static final int NO_ENTRY = 2;
    @Add public static final int BAD_DESCRIPTOR = 9;
    @Add public static final int DENIED = 13;
    @Add public static final int BUSY = 16;
    @Add public static final int EXISTS = 17;
    @Add public static final int NOT_DIRECTORY = 20;
    @Add public static final int IS_DIRECTORY = 21;
    @Add public static final int INVALID = 22;
    @Add public static final int NO_SPACE = 28;
    @Add public static final int ILLEGAL_SEEK = 29;
    @Add public static final int NAME_TOO_LONG = 36;
    @Add public static final int NOT_EMPTY = 39;
    @Add public static final int LOOP = 40;
    @Add public static final int NO_DATA = 61;
    @Add public static final int NOT_SUPPORTED = 95;

    @Shadow private int errno;
    @Shadow private String msg;

    @Shadow
    public Errno(int errno) {}

    @Replace
    public String errorString() {
        return msg != null ? msg : switch (errno) {
            case NOT_PERMITTED -> "Operation not permitted";
            case NO_ENTRY -> "No such file or directory";
            case BAD_DESCRIPTOR -> "Bad file descriptor";
            case DENIED -> "Permission denied";
            case BUSY -> "Device or resource busy";
            case EXISTS -> "File exists";
            case NOT_DIRECTORY -> "Not a directory";
            case IS_DIRECTORY -> "Is a directory";
            case NO_SPACE -> "No space left on device";
            case ILLEGAL_SEEK -> "Illegal seek";
            case NAME_TOO_LONG -> "File name too long";
            case NOT_EMPTY -> "Directory not empty";
            case LOOP -> "Too many levels of symbolic links";
            case NO_DATA -> "No data available";
            case NOT_SUPPORTED -> "Operation not supported";
            default -> "Invalid argument";
        };
    }

    @Add
    public boolean is(int number) {
        return errno == number;
    }

    /** As {@code java.io} and the channels report it. */
    @Add
    public IOException plain() {
        return new IOException(errorString());
    }
}
