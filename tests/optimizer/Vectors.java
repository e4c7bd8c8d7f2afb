class Vectors {
    // check: call.vector
    // cold check: poll
    static void scaledSum(float[] to, float[] from, float factor) {
        for (int i = 0; i < to.length; i++) to[i] += factor * from[i];
    }

    // check: call.vector
    static void clampedBytes(byte[] to, int[] from, int n) {
        for (int i = 0; i < n; i++) {
            int value = from[i];
            to[i] = (byte) (value < 0 ? 0 : value > 255 ? 255 : value);
        }
    }

    // check: call.vector
    static void rowsOfMatrices(double[][] to, double[][] from, int i, int k) {
        for (int j = 0; j < to[i].length; j++) to[i][j] += from[i][k] * from[k][j];
    }

    // check: call.vector
    static long wideSum(int[] a) {
        long sum = 0;
        for (int value : a) sum += value;
        return sum;
    }

    // check: call.vector
    static int hash(byte[] a) {
        int hash = 0;
        for (byte value : a) hash = 31 * hash + (value & 0xff);
        return hash;
    }

    // check: call.vector
    static int greatest(int[] a) {
        int greatest = 0;
        for (int value : a) if (value > greatest) greatest = value;
        return greatest;
    }

    // check: call.vector
    static int copyWhileNarrow(byte[] to, char[] from) {
        int i = 0;
        for (; i < from.length && from[i] < 256; i++) to[i] = (byte) from[i];
        return i;
    }

    // not: call.vector
    static float sumThatDependsOnOrder(float[] a) {
        float sum = 0;
        for (float value : a) sum += value;
        return sum;
    }

    // not: call.vector
    static void prefixSums(int[] a) {
        for (int i = 0, sum = 0; i < a.length; i++) a[i] = sum += a[i];
    }

    // not: call.vector
    static void shortLoop(int[] a, int[] b) {
        for (int i = 0; i < 12; i++) a[i] = b[i];
    }

    public static void main(String[] args) {
        int n = Any.number();
        scaledSum(new float[n], new float[Any.number()], n);
        clampedBytes(new byte[n], Any.of(new int[n]), Any.number());
        rowsOfMatrices(new double[n][n], new double[n][n], Any.number(), Any.number());
        wideSum(Any.of(new int[n]));
        hash(new byte[n]);
        greatest(Any.of(new int[n]));
        copyWhileNarrow(new byte[n], new char[n]);
        sumThatDependsOnOrder(new float[n]);
        prefixSums(Any.of(new int[n]));
        shortLoop(Any.of(new int[n]), Any.of(new int[n]));
    }
}
