import java.util.Arrays;

/** Arrays of numbers: a matrix product, heat flow, a dense layer, and filters on a grey image. */
public class Main {
    static final int SIZE = 48, WIDTH = 128, HEIGHT = 96;

    float[][] matrix() {
        float[][] matrix = new float[SIZE][SIZE];
        for (float[] row : matrix) {
            for (int j = 0; j < SIZE; j++) row[j] = next(200) / 100f - 1;
        }
        return matrix;
    }

    static float[][] multiply(float[][] a, float[][] b) {
        float[][] product = new float[a.length][b[0].length];
        for (int i = 0; i < a.length; i++) {
            for (int k = 0; k < b.length; k++) {
                float[] row = product[i], other = b[k];
                float factor = a[i][k];
                for (int j = 0; j < row.length; j++) row[j] += factor * other[j];
            }
        }
        return product;
    }

    static void diffuse(double[][] from, double[][] to) {
        for (int y = 1; y < from.length - 1; y++) {
            for (int x = 1; x < from[y].length - 1; x++) {
                to[y][x] = 0.25 * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
            }
        }
    }

    static float[] layer(float[][] weights, float[] input) {
        float[] output = new float[weights.length];
        for (int i = 0; i < output.length; i++) {
            float sum = 0;
            for (int j = 0; j < input.length; j++) sum += weights[i][j] * input[j];
            output[i] = Math.max(0, sum / 8);
        }
        return output;
    }

    static int[] edges(byte[] image) {
        int[] edges = new int[image.length];
        for (int y = 1; y < HEIGHT - 1; y++) {
            for (int x = 1; x < WIDTH - 1; x++) {
                int at = y * WIDTH + x;
                int across = (image[at + 1] & 0xff) - (image[at - 1] & 0xff);
                int down = (image[at + WIDTH] & 0xff) - (image[at - WIDTH] & 0xff);
                edges[at] = Math.min(255, Math.abs(across) + Math.abs(down));
            }
        }
        return edges;
    }

    final byte[] image = new byte[WIDTH * HEIGHT], mask = new byte[WIDTH * HEIGHT];

    Main() {
        for (int i = 0; i < image.length; i++) {
            image[i] = (byte) (i % WIDTH + next(64));
            mask[i] = (byte) next(256);
        }
    }

    long round(int seed) {
        state = seed;
        float[][] product = multiply(matrix(), matrix());
        float[] signal = product[0];
        for (int depth = 0; depth < 12; depth++) signal = layer(product, signal);
        long sum = Arrays.hashCode(signal);

        double[][] plate = new double[SIZE][SIZE], spare = new double[SIZE][SIZE];
        Arrays.fill(plate[0], 100 + next(10));
        spare[0] = plate[0].clone();
        for (int step = 0; step < 8; step++) {
            diffuse(plate, spare);
            diffuse(spare, plate);
        }
        sum = sum * 31 + Arrays.hashCode(plate[3]);

        for (int pass = 0; pass < 3; pass++) {
            byte[] frame = new byte[image.length];
            int brightness = next(32);
            for (int i = 0; i < frame.length; i++) frame[i] = (byte) ((image[i] & mask[i]) + brightness);
            int[] edges = edges(frame);
            int total = 0, strongest = 0;
            for (int edge : edges) total += edge;
            for (int edge : edges) strongest = Math.max(strongest, edge);
            sum = (sum * 31 + total) * 31 + strongest;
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
        System.out.println("Grids checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
