package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Hidden;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Build;
import ibrik.vm.Heap;
import ibrik.vm.Loaded;
import ibrik.vm.StackTraces;
import ibrik.vm.app.AppThreads;

@Patch("java.lang.Throwable")
public final class ThrowablePatch {
    @Shadow private Object backtrace;

    @Replace
    private Throwable fillInStackTrace(int unused) {
        if (Build.isOpenWorld() && (Object) this instanceof InterruptedException) {
            AppThreads.throwIfDoomed();
        }
        int[] positions = StackTraces.capture();
        backtrace = Build.isOpenWorld() ? Loaded.withLoaders(positions) : positions;
        return (Throwable) (Object) this;
    }

    /** What {@link StackTraces#capture} gave; null if it has no trace. */
    @Add
    public static int[] positionsOf(Throwable throwable) {
        Object kept = ((ThrowablePatch) (Object) throwable).backtrace;
        return (int[]) (Build.isOpenWorld() && kept instanceof Object[] several ? several[0] : kept);
    }

    @Replace
    @Override
    public String toString() {
        String name = Heap.className(this);
        String message = getLocalizedMessage();
        return message == null ? name : name + ": " + message;
    }

    @Shadow
    public native String getLocalizedMessage();

    @Shadow
    private native StackTraceElement[] getOurStackTrace();

    /** The usual text. Every program can print a trace, so this one needs no collections. */
    @Replace
    private void printStackTrace(Printer printer) {
        synchronized (printer.lock()) {
            print(printer, "", "", new StackTraceElement[0], new Printed(null));
        }
    }

    @Add
    @Hidden
    private void print(Printer printer, String indent, String role, StackTraceElement[] outer,
            Printed printed) {
        String heading = indent.concat(role);
        if (!printed.add(this)) {
            printer.println(heading + "[CIRCULAR REFERENCE: " + toString() + "]");
            return;
        }
        printer.println(heading + toString());
        StackTraceElement[] trace = getOurStackTrace();
        int own = trace.length;
        for (int above = outer.length; own > 0 && above > 0; own--, above--) {
            if (!trace[own - 1].equals(outer[above - 1])) {
                break;
            }
        }
        for (int frame = 0; frame < own; frame++) {
            printer.println(indent + "\tat " + trace[frame].toString());
        }
        if (own < trace.length) {
            printer.println(indent + "\t... " + (trace.length - own) + " more");
        }
        for (ThrowablePatch suppressed : getSuppressed()) {
            suppressed.print(printer, indent.concat("\t"), "Suppressed: ", trace, printed);
        }
        ThrowablePatch cause = getCause();
        if (cause != null) {
            cause.print(printer, indent, "Caused by: ", trace, printed);
        }
    }

    @Shadow
    native ThrowablePatch[] getSuppressed();

    @Shadow
    native ThrowablePatch getCause();

    /** A set of throwables by identity, as a list. */
    private static final class Printed {
        private final Object throwable;
        private Printed next;

        Printed(Object throwable) {
            this.throwable = throwable;
        }

        boolean add(Object candidate) {
            Printed last = this;
            while (last.next != null && last.throwable != candidate) {
                last = last.next;
            }
            if (last.throwable == candidate) {
                return false;
            }
            last.next = new Printed(candidate);
            return true;
        }
    }

    @Patch("java.lang.Throwable$PrintStreamOrWriter")
    abstract static class Printer {
        @Shadow
        abstract Object lock();

        @Shadow
        abstract void println(Object line);
    }

    @Patch("java.lang.StackTraceElement")
    static final class Element {
        @Replace
        static StackTraceElement[] of(Throwable throwable, int depth) {
            return StackTraces.decode(throwable, positionsOf(throwable));
        }
    }

    /** The image keeps no bytecode from which to say what was null. */
    @Patch("java.lang.NullPointerException")
    static final class NullPointer {
        @Replace
        private String getExtendedNPEMessage() {
            return null;
        }
    }
}
