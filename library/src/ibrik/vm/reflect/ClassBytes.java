package ibrik.vm.reflect;

import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Finds the parts of a class file whose format the linker has checked. A part is its offset. */
public final class ClassBytes {
    static final int UTF8 = 1;
    static final int INTEGER = 3;
    static final int FLOAT = 4;
    static final int LONG = 5;
    static final int DOUBLE = 6;

    private static final int CONSTANT_COUNT = 8;
    /** By tag, the bytes of a constant that follow it. */
    private static final String CONSTANT_BYTES = "-2-4488224444--3244";

    private final byte[] bytes;
    private final int[] constants;
    /** The class's flags, which follow the constants. */
    private final int heading;
    /** Each field's and each method's flags. Name, descriptor and attributes follow them. */
    final int[] fields;
    final int[] methods;
    /** The class's own list. */
    final int attributes;
    private int at = CONSTANT_COUNT;

    ClassBytes(byte[] bytes) {
        this.bytes = bytes;
        constants = new int[u2(at)];
        at += 2;
        for (int index = 1; index < constants.length; index++) {
            int tag = bytes[at];
            constants[index] = at;
            at += 1 + CONSTANT_BYTES.charAt(tag) - '0' + (tag == UTF8 ? u2(at + 1) : 0);
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        heading = at;
        at += 8 + 2 * u2(at + 6);
        fields = members();
        methods = members();
        attributes = at;
    }

    public static boolean isPublic(byte[] bytes) {
        ClassBytes file = new ClassBytes(bytes);
        return Modifier.isPublic(file.u2(file.heading));
    }

    /** An internal name, or null. */
    public static String superclass(byte[] bytes) {
        ClassBytes file = new ClassBytes(bytes);
        return file.nameAt(file.heading + 4, 0);
    }

    /** A copy of a file, in which the class's own constant has a name with this ASCII suffix. */
    public static byte[] withSuffix(byte[] bytes, String suffix) {
        ClassBytes file = new ClassBytes(bytes);
        int own = file.constants[file.u2(file.heading + 2)];
        int name = file.constants[file.u2(own + 1)];
        int length = file.u2(name + 1) + suffix.length();
        if (length > 0xffff || file.constants.length == 0xffff) {
            throw new ClassFormatError("The class file has no room for a hidden class's name");
        }
        int end = file.heading + 3 + length;
        byte[] copy = Arrays.copyOf(bytes, bytes.length + 3 + length);
        System.arraycopy(bytes, name, copy, file.heading, 3 + file.u2(name + 1));
        for (int index = 0; index < suffix.length(); index++) {
            copy[end - suffix.length() + index] = (byte) suffix.charAt(index);
        }
        System.arraycopy(bytes, file.heading, copy, end, bytes.length - file.heading);
        putU2(copy, file.heading + 1, length);
        putU2(copy, own + 1, file.constants.length);
        putU2(copy, CONSTANT_COUNT, file.constants.length + 1);
        return copy;
    }

    private static void putU2(byte[] bytes, int offset, int value) {
        bytes[offset] = (byte) (value >> 8);
        bytes[offset + 1] = (byte) value;
    }

    private int[] members() {
        int[] members = new int[u2(at)];
        at += 2;
        for (int index = 0; index < members.length; index++) {
            members[index] = at;
            at = endOfAttributes(at + 6);
        }
        return members;
    }

    int endOfAttributes(int list) {
        int next = list + 2;
        for (int left = u2(list); left > 0; left--) {
            next += 6 + u4(next + 2);
        }
        return next;
    }

    int u1(int offset) {
        return bytes[offset] & 0xff;
    }

    int u2(int offset) {
        return u1(offset) << 8 | u1(offset + 1);
    }

    int u4(int offset) {
        return u2(offset) << 16 | u2(offset + 2);
    }

    /** The value of a constant that has one of two tags. Annotations may name any index. */
    int constant(int index, int tag, int otherTag) {
        int offset = index > 0 && index < constants.length ? constants[index] : 0;
        if (offset == 0 || bytes[offset] != tag && bytes[offset] != otherTag) {
            throw new IllegalArgumentException("Wrong type at constant pool index");
        }
        return offset + 1;
    }

    String text(int index) {
        int next = constant(index, UTF8, UTF8) + 2;
        char[] units = new char[u2(next - 2)];
        int count = 0;
        for (int end = next + units.length; next < end; ) {
            int first = u1(next++);
            int more = first < 0x80 ? 0 : first < 0xe0 ? 1 : 2;
            int unit = more == 0 ? first : first & 0x3f >> more;
            while (more-- > 0) {
                unit = unit << 6 | u1(next++) & 0x3f;
            }
            units[count++] = (char) unit;
        }
        return new String(units, 0, count);
    }

    /** The text whose index lies at the offset; null for index zero. */
    String textAt(int offset) {
        return u2(offset) == 0 ? null : text(u2(offset));
    }

    /** Likewise the name of a class, or with {@code part} 1 the descriptor of a name and type. */
    String nameAt(int offset, int part) {
        return u2(offset) == 0 ? null : textAt(constants[u2(offset)] + 1 + 2 * part);
    }

    /** The body of the attribute in a list, or zero. */
    int attribute(int list, String name) {
        for (int left = u2(list), next = list + 2; left > 0; left--, next += 6 + u4(next + 2)) {
            if (name.equals(textAt(next))) {
                return next + 6;
            }
        }
        return 0;
    }

    byte[] copyOfAttribute(int list, String name) {
        int body = attribute(list, name);
        return body == 0 ? null : Arrays.copyOfRange(bytes, body, body + u4(body - 4));
    }
}
