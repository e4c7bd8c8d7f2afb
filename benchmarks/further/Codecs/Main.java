import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;

/** Packs records into bytes, compresses, armours and checks them, and undoes it all. */
public class Main {
    static int adler32(byte[] data) {
        int a = 1, b = 0;
        for (byte value : data) {
            a = (a + (value & 0xff)) % 65521;
            b = (b + a) % 65521;
        }
        return b << 16 | a;
    }

    /** The time of day as six BCD digits. */
    static int clock(long millis) {
        int seconds = (int) (millis / 1000 % 86400), packed = 0;
        for (int part : new int[] {seconds / 3600, seconds / 60 % 60, seconds % 60}) {
            packed = packed << 8 | part / 10 << 4 | part % 10;
        }
        return packed;
    }

    /** LZ77: a byte below 128 counts literals, any other gives a match's length before its distance. */
    static byte[] compress(byte[] data) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int[] last = new int[1021];
        Arrays.fill(last, -1);
        int literals = 0;
        for (int at = 0; at < data.length; ) {
            int length = 0, from = -1;
            if (at + 3 <= data.length) {
                int slot = ((data[at] & 0xff) << 16 | (data[at + 1] & 0xff) << 8 | data[at + 2] & 0xff) % 1021;
                from = last[slot];
                last[slot] = at;
                while (from >= 0 && length < 127 && at + length < data.length
                        && data[from + length] == data[at + length]) length++;
            }
            if (length < 4) {
                literals++;
                at++;
            }
            if (literals > 0 && (length >= 4 || literals == 127 || at == data.length)) {
                out.write(literals);
                out.write(data, at - literals, literals);
                literals = 0;
            }
            if (length >= 4) {
                out.write(128 + length);
                out.write((at - from) / 256);
                out.write((at - from) % 256);
                at += length;
            }
        }
        return out.toByteArray();
    }

    static byte[] expand(byte[] packed, int size) {
        byte[] data = new byte[size];
        for (int in = 0, at = 0; in < packed.length; ) {
            int code = packed[in++] & 0xff;
            if (code < 128) {
                System.arraycopy(packed, in, data, at, code);
                in += code;
                at += code;
            } else {
                int distance = (packed[in++] & 0xff) * 256 + (packed[in++] & 0xff);
                for (int n = code - 128; n > 0; n--, at++) data[at] = data[at - distance];
            }
        }
        return data;
    }

    static void scramble(byte[] data, byte[] key) {
        for (int i = 0; i < data.length; i++) data[i] ^= key[i % key.length];
    }

    long round(int seed) {
        state = seed;
        byte[] key = "correct horse".getBytes(StandardCharsets.US_ASCII);
        long sum = 0, millis = 1_700_000_000_000L;
        for (int block = 0; block < 5; block++) {
            ByteBuffer buffer = ByteBuffer.allocate(4096);
            while (buffer.remaining() >= 32) {
                millis += next(5000);
                buffer.putLong(millis).putInt(clock(millis)).putShort((short) (next(40) - 20));
                buffer.put(("probe-" + next(8)).getBytes(StandardCharsets.UTF_8)).put((byte) 0);
            }
            byte[] plain = Arrays.copyOf(buffer.array(), buffer.position());
            byte[] packed = compress(plain);
            scramble(packed, key);
            String armoured = Base64.getEncoder().encodeToString(packed);
            byte[] received = Base64.getDecoder().decode(armoured);
            scramble(received, key);
            byte[] restored = expand(received, plain.length);
            if (!Arrays.equals(plain, restored)) throw new AssertionError("the block changed");
            for (ByteBuffer in = ByteBuffer.wrap(restored); in.hasRemaining(); ) {
                sum += in.getLong() % 1000 + in.getInt() + in.getShort();
                in.position(in.position() + 8);
            }
            sum = (sum * 31 + adler32(restored)) * 31 + armoured.length();
        }
        return sum;
    }

    int state = seed;

    /** A pseudo-random number from 0 up to, but not including, the bound. */
    int next(int bound) {
        state = state * 1664525 + 1013904223;
        return (state >>> 8) % bound;
    }

    /** Volatile, so that no compiler can work a round out in advance. */
    static volatile int seed = 0x1b21c;

    /** Main [warmups] [rounds]: prints the checksum and the median time of one round. */
    public static void main(String[] args) {
        int warmups = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        long[] times = new long[args.length > 1 ? Integer.parseInt(args[1]) : 5];
        Main bench = new Main();
        long checksum = 0;
        for (int i = -warmups; i < times.length; i++) {
            long start = System.nanoTime();
            long result = bench.round(seed);
            times[Math.max(i, 0)] = System.nanoTime() - start;
            if (i > -warmups && result != checksum) throw new AssertionError("rounds disagree");
            checksum = result;
        }
        Arrays.sort(times);
        long median = times[times.length / 2];
        System.out.println("Codecs checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
