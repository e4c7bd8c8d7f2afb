package ibrik.vm;

import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.NeverInline;

/**
 * What the kernel and compiled code call: the hooks of {@code image/src/kernel.rs}, the helpers of
 * {@code compiler/src/view.rs}, and the throwers that stand in for what cannot be linked.
 *
 * <p>No frame of this package appears in a stack trace.
 */
public final class Hooks {
    static final OutOfMemoryError SPARE_OUT_OF_MEMORY = new OutOfMemoryError("Java heap space");

    private Hooks() {}

    static void start() {
        Threads.enterMain();
        String[] arguments = Launch.arguments();
        Kernel.enterMain();
        if (Build.isOpenWorld()) {
            ibrik.vm.app.Registry.boot();
        }
        int status = 0;
        try {
            runMain(arguments);
        } catch (Throwable uncaught) {
            Threads.reportUncaughtInMain(uncaught);
            status = 1;
        }
        Threads.leaveMain();
        Shutdown.exit(status);
    }

    static void runThread() {
        if (Build.isOpenWorld() && Threads.current() == null) {
            Requests.serve();
        }
        Threads.run();
    }

    /** The builder supplies a body that initializes the main class and calls its {@code main}. */
    static native void runMain(String[] arguments);

    /** What a fenced method throws, and whatever else ibrik cannot do. */
    @Cold
    public static RuntimeException unsupported(String what) {
        return new UnsupportedOperationException(what.concat(" is not supported by ibrik"));
    }

    @Inline
    static void monitorEnter(Object object) {
        if (!Raw.compareAndSetInt(object, Layout.OBJECT_STATUS, 0, Monitors.lockWord())) {
            Monitors.enterTaken(object);
        }
    }

    /** Calls no Java on its way out: javac's handler would retry a stack overflow for ever. */
    @Inline
    static void monitorExit(Object object) {
        if (!Raw.compareAndSetInt(object, Layout.OBJECT_STATUS, Monitors.lockWord(), 0)
                && !Kernel.monitorExit(object)) {
            Monitors.throwNotOwner();
        }
    }

    @Inline
    public static void checkStore(Object[] array, Object value) {
        if (value == null) {
            return;
        }
        int component = Records.component(Raw.classRecord(array));
        if (Records.depth(component) != 0 && component != Raw.classRecord(value)) {
            checkStoreOfSubtype(component, value);
        }
    }

    @NeverInline
    private static void checkStoreOfSubtype(int component, Object value) {
        if (!Records.isSubtype(Raw.classRecord(value), component)) {
            throw new ArrayStoreException(Heap.className(value));
        }
    }

    static boolean isSubtype(int record, int supertype) {
        return Records.isSubtype(record, supertype);
    }

    static Object newMultiArray(int record, int[] lengths) {
        return ArrayClasses.newMultiArray(record, lengths);
    }

    @Inline
    static int countCall(int method, int sites, int edges) {
        return Profiler.enter(method, sites, edges);
    }

    @Inline
    static void countClass(int site, Object object) {
        Profiler.meet(site, object);
    }

    @Cold
    static void throwNullPointer() {
        throw new NullPointerException();
    }

    @Cold
    static void throwStackOverflow() {
        throw new StackOverflowError();
    }

    @Cold
    static void throwOutOfMemory() {
        throw new OutOfMemoryError("Java heap space");
    }

    @Cold
    static void throwNegativeArraySize(int length) {
        throw new NegativeArraySizeException(Integer.toString(length));
    }

    @Cold
    public static void throwIndexOutOfBounds(int index, int length) {
        throw new ArrayIndexOutOfBoundsException(
                "Index " + index + " out of bounds for length " + length);
    }

    @Cold
    static void throwDivideByZero() {
        throw new ArithmeticException("/ by zero");
    }

    @Cold
    static void throwClassCast(Object object, int record) {
        throw new ClassCastException(
                Modules.describeCast(Heap.className(object), Records.name(record)));
    }

    @Cold
    static void throwIncompatibleReceiver(Object receiver, int record) {
        throw new IncompatibleClassChangeError("Class " + Heap.className(receiver)
                + " does not implement the requested interface " + Records.name(record));
    }

    @Cold
    static void throwInitializerFailed(Throwable cause) throws Throwable {
        throw cause instanceof Error ? cause : new ExceptionInInitializerError(cause);
    }

    @Cold
    static void throwErroneousClass(int record) {
        throw new NoClassDefFoundError("Could not initialize class " + Records.name(record));
    }

    @Cold
    static void throwNoClassDefFoundError(String message) {
        throw new NoClassDefFoundError(message);
    }

    @Cold
    static void throwClassFormatError(String message) {
        throw new ClassFormatError(message);
    }

    @Cold
    static void throwUnsupportedClassVersionError(String message) {
        throw new UnsupportedClassVersionError(message);
    }

    @Cold
    static void throwClassCircularityError(String message) {
        throw new ClassCircularityError(message);
    }

    @Cold
    static void throwVerifyError(String message) {
        throw new VerifyError(message);
    }

    @Cold
    static void throwIncompatibleClassChangeError(String message) {
        throw new IncompatibleClassChangeError(message);
    }

    @Cold
    static void throwNoSuchFieldError(String message) {
        throw new NoSuchFieldError(message);
    }

    @Cold
    static void throwNoSuchMethodError(String message) {
        throw new NoSuchMethodError(message);
    }

    @Cold
    static void throwIllegalAccessError(String message) {
        throw new IllegalAccessError(message);
    }

    @Cold
    static void throwInstantiationError(String message) {
        throw new InstantiationError(message);
    }

    @Cold
    static void throwAbstractMethodError(String message) {
        throw new AbstractMethodError(message);
    }

    @Cold
    static void throwUnsatisfiedLinkError(String message) {
        throw new UnsatisfiedLinkError(message);
    }

    @Cold
    static void throwBootstrapMethodError(String message) {
        throw new BootstrapMethodError(message);
    }

    @Cold
    static void throwLinkageError(String message) {
        throw new LinkageError(message);
    }
}
