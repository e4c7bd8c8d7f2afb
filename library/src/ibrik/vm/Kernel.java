package ibrik.vm;

/**
 * The kernel's services, which {@code image/src/kernel.rs} describes. An initializer that calls one
 * runs on the board, unless the service only copies or computes.
 */
public final class Kernel {
    public static final int STANDARD_OUTPUT = 1;
    public static final int STANDARD_ERROR = 2;

    private Kernel() {}

    public static native void unwind(Throwable exception);
    public static native void initialize(int initRecord);
    public static native void monitorEnter(Object object);
    public static native boolean monitorExit(Object object);
    public static native boolean holdsLock(Object object);
    public static native int identityHash(Object object);
    public static native int[] captureStack(int intArrayRecord);

    public static native Object allocateObject(int record);
    public static native Object allocateArray(int record, int length);
    public static native int allocateMetadata(int bytes);
    public static native void addRoot(int address);
    public static native int link(int request, int a, int b, Object data);
    public static native void collect();
    public static native Object takeReferences();
    public static native int heapCapacity();
    public static native int heapUsed();

    public static native int write(int stream, byte[] bytes, int offset, int length);
    public static native int read(byte[] bytes, int offset, int length);
    public static native int available();
    public static native long nanoTime();
    public static native int launchRecord();
    public static native void enterMain();
    public static native void exit(int status);
    public static native boolean isOnTrial();
    public static native void deferConfirmation();
    public static native boolean confirm();

    public static native long calendar();
    public static native long device(
            int handle, int request, long argument, byte[] bytes, int offset, int length);

    public static native int startThread(Thread thread, int stackBytes, int priority);
    public static native int currentThreadId();
    public static native void nameThread(int id, byte[] utf8);
    public static native void setPriority(int id, int priority);
    public static native void yieldThread();
    public static native int threadState(int id);
    public static native int[] captureStackOf(int id, int intArrayRecord);
    public static native int cores();
    public static native void sleep(long nanoseconds);
    public static native void park(long nanoseconds);
    public static native boolean monitorWait(Object object, long nanoseconds);
    public static native boolean monitorNotify(Object object, boolean all);
    public static native void unpark(int id);
    public static native void interrupt(int id);
    public static native void clearInterrupt();

    public static native void copyMemory(
            Object from, int fromOffset, Object to, int toOffset, int bytes);
    public static native void copyReferences(
            Object from, int fromOffset, Object to, int toOffset, int bytes);

    public static native float floatRemainder(float dividend, float divisor);
    public static native double doubleRemainder(double dividend, double divisor);
    public static native double ieeeRemainder(double dividend, double divisor);
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double tan(double x);
    public static native double asin(double x);
    public static native double acos(double x);
    public static native double atan(double x);
    public static native double atan2(double y, double x);
    public static native double sinh(double x);
    public static native double cosh(double x);
    public static native double tanh(double x);
    public static native double log(double x);
    public static native double log10(double x);
    public static native double log1p(double x);
    public static native double expm1(double x);
}
