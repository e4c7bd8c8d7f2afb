import java.io.*;
import java.nio.*;
import java.util.*;
import java.util.zip.*;

/** Deflater's very bytes, Inflater's errors, and direct buffers under both. */
public class Main {
    static byte[] sample(Random random, int kind, int length) {
        byte[] bytes = new byte[length];
        String[] words = {"the ", "board ", "has ", "no ", "system", ", ", "and ", "Java\n", "0123456789"};
        for (int at = 0; at < length; ) {
            switch (kind == 4 ? at / 5000 % 4 : kind) {
                case 0 -> bytes[at++] = (byte) random.nextInt();
                case 1 -> {
                    for (byte letter : words[random.nextInt(words.length)].getBytes()) if (at < length) bytes[at++] = letter;
                }
                case 2 -> bytes[at++] = (byte) (Integer.numberOfTrailingZeros(random.nextInt()) * 7 + (at & 1));
                default -> bytes[at] = at++ > 0 && random.nextInt(300) != 0 ? bytes[at - 2] : (byte) random.nextInt();
            }
        }
        return bytes;
    }

    static long crc(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return crc.getValue();
    }

    static byte[] deflate(Random random, byte[] text, byte[] dictionary, boolean raw, int level, boolean meddles) {
        Deflater deflater = new Deflater(level, raw);
        if (dictionary != null) deflater.setDictionary(dictionary);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        byte[] room = new byte[new int[] {7, 512, 100_000}[random.nextInt(3)]];
        int most = new int[] {300, 9000, 200_000}[random.nextInt(3)];
        for (int at = 0, piece; at < text.length; at += piece) {
            piece = Math.min(text.length - at, 1 + random.nextInt(most));
            int flush = meddles && random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 0;
            if (meddles && random.nextInt(4) == 0) deflater.setLevel(random.nextInt(10));
            if (meddles && random.nextInt(6) == 0) deflater.setStrategy(random.nextInt(3));
            deflater.setInput(text, at, piece);
            int count;
            do {
                packed.write(room, 0, count = deflater.deflate(room, 0, room.length, flush));
            } while (!deflater.needsInput() || count == room.length);
        }
        deflater.finish();
        while (!deflater.finished()) packed.write(room, 0, deflater.deflate(room));
        return packed.toByteArray();
    }

    static String inflate(Random random, byte[] packed, byte[] dictionary, boolean raw, byte[] expected) {
        Inflater inflater = new Inflater(raw);
        if (raw && dictionary != null) inflater.setDictionary(dictionary);
        byte[] input = Arrays.copyOf(packed, packed.length + 9), room = new byte[1 + random.nextInt(1 << random.nextInt(4, 17))];
        int most = 1 << random.nextInt(17);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            for (int at = 0; !inflater.finished(); ) {
                int count = inflater.inflate(room);
                text.write(room, 0, count);
                if (count != 0 || inflater.finished()) continue;
                if (inflater.needsDictionary()) {
                    inflater.setDictionary(dictionary);
                } else if (at == input.length) {
                    return "starved";
                } else {
                    int piece = Math.min(most, input.length - at);
                    inflater.setInput(input, at, piece);
                    at += piece;
                }
            }
        } catch (DataFormatException | RuntimeException failure) {
            return failure instanceof DataFormatException ? failure.getMessage() : "refused";
        }
        return Arrays.equals(expected, text.toByteArray()) + " " + (inflater.getBytesRead() - packed.length);
    }

    public static void main(String[] arguments) throws Exception {
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 44;
        for (int round = 0; round < rounds; round++) {
            Random random = new Random(round * 7919L);
            int level = round % 11 - 1, length = random.nextInt(round % 4 == 0 ? 140_000 : 1 << random.nextInt(14));
            byte[] text = sample(random, round % 5, level > 6 ? length / 2 : length);
            byte[] dictionary = round % 7 == 3 ? sample(random, round % 5, random.nextInt(40_000)) : null;
            boolean raw = random.nextBoolean();
            byte[] packed = deflate(random, text, dictionary, raw, level, round % 3 == 2);
            System.out.println(round + ": " + text.length + " " + packed.length + " " + crc(packed) + " "
                    + inflate(random, packed, dictionary, raw, text));
        }
        Random random = new Random(1);
        byte[] text = sample(random, 1, 600), sound = deflate(random, text, null, false, 6, false);
        Map<String, Integer> outcomes = new TreeMap<>();
        for (int bit = 0; bit < 8 * sound.length; bit += bit < 500 ? 1 : 13) {
            byte[] damaged = sound.clone();
            damaged[bit / 8] ^= 1 << bit % 8;
            outcomes.merge(inflate(new Random(3), damaged, null, false, text), 1, Integer::sum);
        }
        System.out.println(outcomes);

        ByteBuffer plain = ByteBuffer.allocateDirect(600).put(text).flip(), packed = ByteBuffer.allocateDirect(600);
        for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            sum.update(plain.slice(3, 500));
            sum.update(200);
            sum.update(text);
            System.out.println(sum.getValue());
        }
        Deflater deflater = new Deflater();
        deflater.setInput(plain);
        deflater.finish();
        System.out.println(deflater.deflate(packed) + " " + deflater.getAdler());
        Inflater inflater = new Inflater();
        inflater.setInput(packed.flip());
        System.out.println(inflater.inflate(plain.clear()) + " " + inflater.finished() + " " + plain.flip().equals(ByteBuffer.wrap(text)));
        inflater.end();
        try {
            inflater.reset();
        } catch (NullPointerException ended) {
            System.out.println(ended.getMessage());
        }

        // A view outlives its buffer, and the memory of those that have gone is used again.
        LongBuffer view = ByteBuffer.allocateDirect(64).position(3).slice().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        IntBuffer aligned = ByteBuffer.allocateDirect(64).asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 8});
        view.put(2, 0x0102030405060708L);
        for (int round = 0; round < 100; round++) ByteBuffer.allocateDirect(1 << 18).putLong(5, -1);
        System.gc();
        System.out.println(view.get(2) + " " + aligned.get(7) + " " + view.isDirect());
    }
}
