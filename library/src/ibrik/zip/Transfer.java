package ibrik.zip;

/** The input and the room for output of one call, which a codec uses up from the front. */
public final class Transfer {
    final byte[] input;
    final byte[] output;
    final int inputEnd;
    final int outputEnd;
    final int outputStart;
    private final int inputStart;
    int inputAt;
    int outputAt;

    public Transfer(byte[] input, int from, int length, byte[] output, int to, int room) {
        this.input = input;
        this.output = output;
        inputStart = inputAt = from;
        outputStart = outputAt = to;
        inputEnd = from + length;
        outputEnd = to + room;
    }

    int available() {
        return inputEnd - inputAt;
    }

    int room() {
        return outputEnd - outputAt;
    }

    void put(byte[] bytes, int offset, int length) {
        System.arraycopy(bytes, offset, output, outputAt, length);
        outputAt += length;
    }

    public int consumed() {
        return inputAt - inputStart;
    }

    public int produced() {
        return outputAt - outputStart;
    }

    /** Both counts and two flags, as {@code Inflater} and {@code Deflater} take them apart. */
    public long outcome(boolean isFinished, boolean isWaiting) {
        return consumed() | (long) produced() << 31 | (isFinished ? 1L << 62 : 0) | (isWaiting ? 1L << 63 : 0);
    }
}
