import ibrik.storage.Flash;
import java.util.Arrays;
import java.util.Random;

/** A flash in memory that checks the rules of {@link Flash}, and can lose power in any operation. */
final class Model implements Flash {
    /** What an operation leaves when the power fails in it. */
    enum Tear { NOTHING, START, END, SOME_BITS, NOISE, ALL }

    static final class PowerLost extends RuntimeException {
        PowerLost() {
            super(null, null, false, false);
        }
    }

    final byte[] bytes;
    final int[] erases;
    private final int unit;

    private int operationsLeft = -1;
    private Tear tear;
    private Random random;

    Model(int sectors, int sectorBytes, int unit) {
        this(new byte[sectors * sectorBytes], sectors, unit);
        Arrays.fill(bytes, (byte) -1);
    }

    Model(byte[] bytes, int sectors, int unit) {
        this.bytes = bytes;
        this.unit = unit;
        erases = new int[sectors];
    }

    Model copy() {
        return new Model(bytes.clone(), sectors(), unit);
    }

    void failAfter(int operations, Tear tear, Random random) {
        operationsLeft = operations;
        this.tear = tear;
        this.random = random;
    }

    @Override
    public int sectors() {
        return erases.length;
    }

    @Override
    public int sectorBytes() {
        return bytes.length / erases.length;
    }

    @Override
    public int unitBytes() {
        return unit;
    }

    @Override
    public void read(int offset, byte[] room) {
        checkRange(offset, room.length);
        System.arraycopy(bytes, offset, room, 0, room.length);
    }

    @Override
    public void write(int offset, byte[] data) {
        checkRange(offset, data.length);
        for (int at = offset; at < offset + data.length; at++) {
            assert bytes[at] == -1 : "byte " + at + " is written twice";
        }
        change(offset, data);
    }

    @Override
    public void erase(int sector) {
        byte[] ones = new byte[sectorBytes()];
        Arrays.fill(ones, (byte) -1);
        erases[sector]++;
        change(sector * sectorBytes(), ones);
    }

    private void change(int offset, byte[] data) {
        if (operationsLeft-- != 0) {
            System.arraycopy(data, 0, bytes, offset, data.length);
            return;
        }
        int cut = random.nextInt(data.length);
        for (int at = 0; at < data.length; at++) {
            int old = bytes[offset + at];
            int moved = switch (tear) {
                case NOTHING -> 0;
                case START -> at < cut ? -1 : 0;
                case END -> at > cut ? -1 : 0;
                case SOME_BITS, NOISE -> random.nextInt();
                case ALL -> -1;
            };
            bytes[offset + at] = (byte) (tear == Tear.NOISE ? moved : old & ~moved | data[at] & moved);
        }
        throw new PowerLost();
    }

    private void checkRange(int offset, int length) {
        assert length > 0 && offset % unit == 0 && length % unit == 0;
        assert offset / sectorBytes() == (offset + length - 1) / sectorBytes();
    }
}
