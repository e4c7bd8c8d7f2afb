package modbus;

/** The Modbus functions that most devices have. A reply takes the place of its request. */
final class Server {
    private static final int READ_COILS = 1;
    private static final int READ_HOLDING_REGISTERS = 3;
    private static final int READ_INPUT_REGISTERS = 4;
    private static final int WRITE_COIL = 5;
    private static final int WRITE_REGISTER = 6;
    private static final int WRITE_REGISTERS = 16;

    private static final int ILLEGAL_FUNCTION = 1;
    private static final int ILLEGAL_ADDRESS = 2;
    private static final int ILLEGAL_VALUE = 3;

    /** The device's address, the function, and two numbers. A write's reply repeats that much. */
    private static final int HEAD = 6;
    private static final int COIL_ON = 0xff00;

    private final Machine machine;

    Server(Machine machine) {
        this.machine = machine;
    }

    /** Returns the length of the reply. */
    int answer(byte[] frame, int length) {
        int first = get(frame, 2);
        int second = get(frame, 4);
        boolean isHead = length == HEAD;
        return switch (frame[1]) {
            case READ_COILS -> readCoils(frame, isHead, first, second);
            case READ_HOLDING_REGISTERS, READ_INPUT_REGISTERS -> readRegisters(frame, isHead, first, second);
            case WRITE_COIL -> writeCoil(frame, isHead, first, second);
            case WRITE_REGISTER -> writeRegisters(frame, isHead, first, 1, 4);
            case WRITE_REGISTERS -> {
                boolean isWhole = length == HEAD + 1 + 2 * second && (frame[HEAD] & 0xff) == 2 * second;
                yield writeRegisters(frame, isWhole, first, second, HEAD + 1);
            }
            default -> refuse(frame, ILLEGAL_FUNCTION);
        };
    }

    private int readCoils(byte[] frame, boolean isWhole, int first, int count) {
        int problem = check(isWhole && count <= 2000, first, count, Machine.COILS);
        if (problem != 0) {
            return refuse(frame, problem);
        }
        int bytes = (count + 7) / 8;
        frame[2] = (byte) bytes;
        for (int index = 0; index < count; index++) {
            int others = index % 8 == 0 ? 0 : frame[3 + index / 8];
            frame[3 + index / 8] = (byte) (others | (machine.coil(first + index) ? 1 << index % 8 : 0));
        }
        return 3 + bytes;
    }

    private int readRegisters(byte[] frame, boolean isWhole, int first, int count) {
        boolean isInput = frame[1] == READ_INPUT_REGISTERS;
        int problem = check(isWhole && count <= 125, first, count, isInput ? Machine.INPUTS : Machine.HOLDINGS);
        if (problem != 0) {
            return refuse(frame, problem);
        }
        frame[2] = (byte) (2 * count);
        for (int index = 0; index < count; index++) {
            int value = isInput ? machine.input(first + index) : machine.holding(first + index);
            frame[3 + 2 * index] = (byte) (value >> 8);
            frame[4 + 2 * index] = (byte) value;
        }
        return 3 + 2 * count;
    }

    private int writeCoil(byte[] frame, boolean isWhole, int coil, int value) {
        int problem = check(isWhole && (value == 0 || value == COIL_ON), coil, 1, Machine.COILS);
        if (problem != 0) {
            return refuse(frame, problem);
        }
        machine.setCoil(coil, value == COIL_ON);
        return HEAD;
    }

    private int writeRegisters(byte[] frame, boolean isWhole, int first, int count, int values) {
        int problem = check(isWhole, first, count, Machine.HOLDINGS);
        if (problem != 0) {
            return refuse(frame, problem);
        }
        for (int index = 0; index < count; index++) {
            machine.setHolding(first + index, get(frame, values + 2 * index));
        }
        return HEAD;
    }

    /** The exception that a request has earned, or 0. */
    private static int check(boolean isValid, int first, int count, int size) {
        return !isValid || count == 0 ? ILLEGAL_VALUE : first + count > size ? ILLEGAL_ADDRESS : 0;
    }

    private static int refuse(byte[] frame, int exception) {
        frame[1] |= (byte) 0x80;
        frame[2] = (byte) exception;
        return 3;
    }

    private static int get(byte[] frame, int at) {
        return (frame[at] & 0xff) << 8 | frame[at + 1] & 0xff;
    }
}
