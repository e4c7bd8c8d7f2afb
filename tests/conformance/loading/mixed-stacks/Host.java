/** What the loaded code extends and calls back. */
public abstract class Host {
    public static int counter;
    protected long state = 5;

    protected abstract String mix(byte a, long b, float c, Object d, double e, int f, char g, Object h,
            short i, long j, double k, boolean l, Object m, float n, int o);

    public String viaHost() {
        return mix((byte) -1, 1L << 40, 1.5f, "d", 2.25, -6, 'g', new StringBuilder("h"), (short) -9,
                -10L, 11.5, true, new StringBuilder("m"), -14f, 15);
    }

    public static String join(byte a, long b, float c, Object d, double e, int f, char g, Object h,
            short i, long j, double k, boolean l, Object m, float n, int o) {
        System.gc();
        return a + " " + b + " " + c + " " + d + " " + e + " " + f + " " + g + " " + h + " " + i + " " + j
                + " " + k + " " + l + " " + m + " " + n + " " + o;
    }

    public static void call(Runnable task) {
        task.run();
    }

    public static void say(Object line) {
        System.out.println(line);
    }
}
