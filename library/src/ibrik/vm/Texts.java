package ibrik.vm;

/** The names in records: a 16-bit length, then that much UTF-8. */
final class Texts {
    private Texts() {}

    static String read(int address) {
        return address == 0 ? null : Utf8.decode(address + 2, Raw.peekConstantChar(address));
    }

    static int write(Class<?> owner, String text) {
        byte[] bytes = Utf8.encode(text, false);
        int address = ArrayClasses.allocate(owner, 2 + bytes.length);
        Raw.pokeChar(address, (char) bytes.length);
        for (int at = 0; at < bytes.length; at++) {
            Raw.pokeByte(address + 2 + at, bytes[at]);
        }
        return address;
    }
}
