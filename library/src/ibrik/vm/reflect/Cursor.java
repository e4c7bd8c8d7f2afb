package ibrik.vm.reflect;

import java.util.Arrays;

/** Reads one section of {@link Catalog#descriptions}. */
final class Cursor {
    private static final int TYPE_KIND_BITS = 2;
    private static final int MISSING_TYPE = 1;
    private static final int ARRAY_TYPE = 2;

    private final byte[] bytes;
    private int at;
    private final int end;

    /** A section starts with its length. */
    Cursor(byte[] bytes, int start) {
        this.bytes = bytes;
        at = start;
        int length = number();
        end = at + length;
    }

    static String text(int start) {
        Cursor cursor = new Cursor(Catalog.texts, start);
        char[] units = new char[cursor.end - cursor.at];
        int count = 0;
        while (cursor.hasMore()) {
            units[count++] = (char) cursor.number();
        }
        return new String(units, 0, count);
    }

    boolean hasMore() {
        return at < end;
    }

    /** Seven bits in each byte, the lowest first. */
    int number() {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            int part = bytes[at++];
            value |= (part & 0x7f) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    /** The rest as a table of little-endian words. */
    int word(int index) {
        int first = at + 4 * index;
        return bytes[first] & 0xff | (bytes[first + 1] & 0xff) << 8
                | (bytes[first + 2] & 0xff) << 16 | bytes[first + 3] << 24;
    }

    String text() {
        return text(number());
    }

    /** The names of members are interned, and the JDK relies on it. */
    String name() {
        return text().intern();
    }

    Class<?> type() {
        int number = number();
        int index = number >>> TYPE_KIND_BITS;
        return switch (number & (1 << TYPE_KIND_BITS) - 1) {
            case MISSING_TYPE -> throw missing(text(index));
            case ARRAY_TYPE -> type().arrayType();
            default -> Catalog.classes[index];
        };
    }

    private static LinkageError missing(String name) {
        Catalog.throwIfBroken(name);
        LinkageError error = new NoClassDefFoundError(name.replace('.', '/'));
        error.initCause(new ClassNotFoundException(name));
        return error;
    }

    Class<?>[] types() {
        Class<?>[] types = new Class<?>[number()];
        for (int index = 0; index < types.length; index++) {
            types[index] = type();
        }
        return types;
    }

    Cursor section() {
        Cursor inner = new Cursor(bytes, at);
        at = inner.end;
        return inner;
    }

    /** The rest is sections, each after a tag. Gives the one with this tag, or null. */
    Cursor part(int tag) {
        int next = at;
        while (next < end) {
            Cursor part = new Cursor(bytes, next + 1);
            if (bytes[next] == tag) {
                return part;
            }
            next = part.end;
        }
        return null;
    }

    String textOf(int tag) {
        Cursor part = part(tag);
        return part == null ? null : part.text();
    }

    byte[] bytesOf(int tag) {
        Cursor part = part(tag);
        return part == null ? null : Arrays.copyOfRange(bytes, part.at, part.end);
    }
}
