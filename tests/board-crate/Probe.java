import java.util.Arrays;

public class Probe {
    static native boolean same(boolean value);
    static native byte same(byte value);
    static native char same(char value);
    static native short same(short value);
    static native int same(int value);
    static native long same(long value);
    static native float same(float value);
    static native double same(double value);
    static native int scale(byte[] from, double factor, byte[] to, long offset);
    static native void fail();
    static native void unbound();

    static final int EARLY = same(7);

    public static void main(String[] arguments) throws InterruptedException {
        check(EARLY == 7 && same(true) && !same(false) && same((byte) -128) == -128);
        check(same('\uffff') == 0xffff && same((short) -2) == -2 && same(-1 << 31) == -1 << 31);
        check(same(-1L << 63 | 5) == (-1L << 63 | 5) && same(-1.5f) == -1.5f && same(1e300) == 1e300);

        Thread collector = new Thread(System::gc);
        byte[] to = new byte[3];
        collector.start();
        check(scale(new byte[] {2, 4, 6, 8}, 1.5, to, -1) == 4);
        check(Arrays.equals(to, new byte[] {2, 5, 8}));
        collector.join();

        check(thrown(Probe::fail).getMessage().equals("x" + "\u00e9".repeat(123)));
        check(thrown(() -> scale(null, 0, to, 0)) instanceof NullPointerException);
        check(thrown(Probe::unbound) instanceof UnsatisfiedLinkError);

        System.out.println("ok");
    }

    static Throwable thrown(Runnable action) {
        try {
            action.run();
            return null;
        } catch (Throwable failure) {
            return failure;
        }
    }

    static void check(boolean holds) {
        if (!holds) {
            throw new AssertionError();
        }
    }
}
