package ibrik.vm.agent;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Operation;

/**
 * The words for what a device did, in {@code --trace hal} and in a failed test's report. {@code ibrik}
 * reads them back to draw waveforms. No formatter is used, since that would be most of a small firmware.
 */
public final class TraceText {
    private static final long SECOND = 1_000_000_000;
    private static final String[] PULLS = {"", " pull-up", " pull-down"};
    private static final String[] EDGES = {"", "rising", "falling", "both"};

    private TraceText() {}

    /** Such as {@code 1.500000000}. */
    public static String seconds(long nanoseconds) {
        return nanoseconds / SECOND + "." + Long.toString(SECOND + nanoseconds % SECOND).substring(1);
    }

    /** Two words, such as {@code pin led}. */
    public static String device(DeviceKind kind, String name) {
        return words(kind).replace(' ', '-') + " " + name.replace(' ', '_');
    }

    public static String level(long level) {
        return level != 0 ? "high" : "low";
    }

    /** {@code before} and {@code after} are the call's data. */
    public static String call(Operation operation, long argument, byte[] before, byte[] after, long result) {
        String what = what(operation, argument, before, result < 0 ? Message.NO_BYTES : after, result);
        return result < 0 ? what + " failed: " + words(Channel.reason(result)) : what;
    }

    private static String what(Operation operation, long argument, byte[] before, byte[] after, long result) {
        int low = (int) argument;
        int high = (int) (argument >> 32);
        switch (operation) {
            case PIN_INPUT:
                return "input" + PULLS[low];
            case PIN_OUTPUT:
                return "output " + level(argument);
            case PIN_WRITE:
                return "write " + level(argument);
            case PIN_READ:
                return result < 0 ? "read" : "read " + level(result);
            case PIN_WATCH:
                return "watch " + EDGES[low];
            case PIN_AWAIT_EDGE:
                return result < 0 ? "edge" : "edge " + level(result & 1);
            case UART_CONFIGURE:
                return "configure " + low + " " + (high & 0xff) + "NEO".charAt(high >> 8 & 0xff) + (high >> 16);
            case UART_READ:
                return "read" + hex(after, 0, (int) result);
            case UART_WRITE:
                return "write" + hex(before, 0, (int) result);
            case I2C_CONFIGURE:
                return "configure " + argument + " Hz";
            case I2C_TRANSFER:
                int written = (int) (argument >> 16);
                String address = "at 0x" + hex(new byte[] {(byte) low}, 0, 1).substring(1);
                return address + (written > 0 ? " write" + hex(before, 0, written) : "")
                        + (before.length > written ? " read" + hex(after, written, after.length) : "");
            case SPI_TRANSFER:
                return (high >> 8 == 0xff ? "" : "select " + (high >> 8) + " ")
                        + "write" + hex(before, 0, before.length) + " read" + hex(after, 0, after.length);
            case ADC_READ:
                return result < 0 ? "sample" : "sample " + result;
            case ADC_RANGE:
                return "range " + (int) result + " at " + (result >> 32) + " uV";
            case PWM_SET:
                return "pulse " + low + " of " + high + " ns";
            default:
                String name = words(operation);
                return name.substring(name.indexOf(' ') + 1) + (argument != 0 ? " " + argument : "")
                        + (operation.sends() ? " =" + hex(before, 0, before.length) : "")
                        + (operation.receives() ? " =" + hex(after, 0, after.length) : "")
                        + (result > 0 ? " = " + result : "");
        }
    }

    /** Each byte follows a space. */
    public static String hex(byte[] bytes, int start, int end) {
        StringBuilder text = new StringBuilder();
        for (int at = start; at < end; at++) {
            text.append(' ').append("0123456789abcdef".charAt(bytes[at] >> 4 & 15));
            text.append("0123456789abcdef".charAt(bytes[at] & 15));
        }
        return text.toString();
    }

    private static String words(Enum<?> constant) {
        char[] letters = constant.name().toCharArray();
        for (int at = 0; at < letters.length; at++) {
            letters[at] = letters[at] == '_' ? ' ' : (char) (letters[at] | 0x20);
        }
        return new String(letters);
    }
}
