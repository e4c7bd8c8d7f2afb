package ibrik.vm;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads a list of byte strings, each after its length as a little-endian word. It runs on any JVM. */
public final class Items {
    public final byte[] bytes;
    public final int end;
    private int at;

    public Items(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.at = start;
        this.end = end;
    }

    public static byte[] join(byte[]... items) {
        int length = 0;
        for (byte[] item : items) {
            length += 4 + item.length;
        }
        byte[] joined = new byte[length];
        int at = 0;
        for (byte[] item : items) {
            Bytes.putInt(joined, at, item.length);
            System.arraycopy(item, 0, joined, at + 4, item.length);
            at += 4 + item.length;
        }
        return joined;
    }

    public static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** Where what is left begins. */
    public int start() {
        return at;
    }

    public boolean hasNext() {
        return at != end;
    }

    /** The next item, which may be a list itself. It throws {@code IllegalArgumentException} if none is. */
    public Items next() {
        int length = end - at < 4 ? -1 : Bytes.getInt(bytes, at);
        if (length < 0 || length > end - at - 4) {
            throw new IllegalArgumentException("an item is missing or cut short");
        }
        at += 4 + length;
        return new Items(bytes, at - length, at);
    }

    /** All that is left, as it stands. */
    public byte[] copy() {
        return Arrays.copyOfRange(bytes, at, end);
    }

    public String nextText() {
        Items item = next();
        return new String(bytes, item.at, item.end - item.at, StandardCharsets.UTF_8);
    }

    /** All the items that are left. */
    public String[] texts() {
        int count = 0;
        for (Items ahead = new Items(bytes, at, end); ahead.hasNext(); ahead.next()) {
            count++;
        }
        String[] texts = new String[count];
        for (int index = 0; index < count; index++) {
            texts[index] = nextText();
        }
        return texts;
    }
}
