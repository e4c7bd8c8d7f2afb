package ibrik.security;

import ibrik.patch.OnBoard;
import ibrik.vm.Bytes;
import ibrik.vm.Kernel;
import java.security.ProviderException;
import java.util.Arrays;

/**
 * Random bytes: the ChaCha20 stream (RFC 8439) of a key that the board's entropy source has given.
 *
 * <p>Each request ends by replacing the key with more of the stream, so memory never tells what was
 * drawn before. No clock or counter stands in for a source: without one, every request fails.
 */
@OnBoard
public final class Entropy {
    /** Of {@code kernel/src/services/devices.rs}. */
    private static final int REQUEST = 97;

    private static final int KEY_BYTES = 32;
    private static final int BLOCK_BYTES = 64;
    private static final int DOUBLE_ROUNDS = 10;
    /** "expand 32-byte k". */
    private static final int[] CONSTANTS = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    private static final int KEY_WORD = 4;
    private static final int COUNTER_WORD = 12;

    /** A generator takes a moment to warm up. */
    private static final long NAP_NANOSECONDS = 1_000_000;
    private static final long PATIENCE_NANOSECONDS = 5_000_000_000L;

    private static final byte[] KEY = new byte[KEY_BYTES];
    private static boolean isSeeded;

    private Entropy() {}

    public static synchronized void fill(byte[] bytes) {
        if (!isSeeded) {
            reseed();
        }
        byte[] block = new byte[BLOCK_BYTES];
        for (int at = 0, counter = 1; at < bytes.length; counter++) {
            int count = Math.min(BLOCK_BYTES, bytes.length - at);
            computeBlock(counter, block);
            System.arraycopy(block, 0, bytes, at, count);
            at += count;
        }
        replaceKey(block);
    }

    /** For seeds: first takes in more from the source, if it is one that has more. */
    public static synchronized void fillAfresh(byte[] bytes) {
        reseed();
        fill(bytes);
    }

    /** Adds to what the key depends on. It does not count as a seed. */
    public static synchronized void stir(byte[] bytes) {
        for (int at = 0; at < bytes.length; at++) {
            KEY[at % KEY_BYTES] ^= bytes[at];
            if (at % KEY_BYTES == KEY_BYTES - 1 || at == bytes.length - 1) {
                replaceKey(new byte[BLOCK_BYTES]);
            }
        }
    }

    private static void reseed() {
        byte[] seed = new byte[KEY_BYTES];
        long start = Kernel.nanoTime();
        for (int count = 0; count < seed.length; ) {
            long ready = Kernel.device(0, REQUEST, 0, seed, count, seed.length - count);
            if (ready < 0 && isSeeded) {
                return;
            } else if (ready < 0) {
                throw new ProviderException("this board has no source of entropy, so SecureRandom needs a seed: "
                        + "give one to getInstance(\"SHA1PRNG\"), or add a provider that has a source");
            } else if (ready == 0 && Kernel.nanoTime() - start > PATIENCE_NANOSECONDS) {
                throw new ProviderException("the board's source of entropy gives nothing");
            } else if (ready == 0) {
                Kernel.sleep(NAP_NANOSECONDS);
            }
            count += (int) ready;
        }
        stir(seed);
        Arrays.fill(seed, (byte) 0);
        isSeeded = true;
    }

    private static void replaceKey(byte[] scratch) {
        computeBlock(0, scratch);
        System.arraycopy(scratch, 0, KEY, 0, KEY_BYTES);
        Arrays.fill(scratch, (byte) 0);
    }

    private static void computeBlock(int counter, byte[] block) {
        int[] input = Arrays.copyOf(CONSTANTS, BLOCK_BYTES / 4);
        for (int word = 0; word < KEY_BYTES / 4; word++) {
            input[KEY_WORD + word] = Bytes.getInt(KEY, 4 * word);
        }
        input[COUNTER_WORD] = counter;
        int[] state = input.clone();
        for (int round = 0; round < 2 * DOUBLE_ROUNDS; round++) {
            // Columns and diagonals by turns.
            int slant = round & 1;
            for (int first = 0; first < 4; first++) {
                mix(state, first, 4 + (first + slant) % 4, 8 + (first + 2 * slant) % 4, 12 + (first + 3 * slant) % 4);
            }
        }
        for (int word = 0; word < state.length; word++) {
            Bytes.putInt(block, 4 * word, state[word] + input[word]);
            state[word] = input[word] = 0;
        }
    }

    private static void mix(int[] x, int a, int b, int c, int d) {
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 16);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 12);
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 8);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 7);
    }
}
