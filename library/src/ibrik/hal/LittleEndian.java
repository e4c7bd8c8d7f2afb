package ibrik.hal;

/** Numbers as the bytes that a channel carries. */
final class LittleEndian {
    private LittleEndian() {}

    static int get(byte[] bytes, int width) {
        int value = 0;
        for (int index = 0; index < width; index++) {
            value |= (bytes[index] & 0xff) << 8 * index;
        }
        return value;
    }

    static void put(byte[] bytes, int value) {
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) (value >> 8 * index);
        }
    }
}
