package ibrik.vm;

import ibrik.vm.app.AppThreads;

/** What the interpreter calls: the helpers of {@code open-world/src/catalog.rs}. */
final class Interpreted {
    private Interpreted() {}

    static void link(int site) {
        Linker.ask(Linker.LINK, site, 0, null);
    }

    /** If the method can be translated by now, it was memory that was short. */
    static void throwUnrunnable(int cell, Object mirror) {
        Linker.ask(Linker.TRANSLATE, cell, 0, mirror);
        throw new OutOfMemoryError("Metaspace");
    }

    static void initialize(int initRecord) {
        Kernel.initialize(initRecord);
    }

    static Object newObject(int record) {
        return Kernel.allocateObject(record);
    }

    static Object newArray(int record, int length) {
        return Kernel.allocateArray(record, length);
    }

    static int[] newLengths(int dimensions) {
        return new int[dimensions];
    }

    static Object newMultiArray(int record, int[] lengths) {
        return Hooks.newMultiArray(record, lengths);
    }

    static void monitorEnter(Object object) {
        Hooks.monitorEnter(object);
    }

    static void throwIfInApp() {
        AppThreads.throwIfInApp();
    }

    static void throwNotOwner() {
        Monitors.throwNotOwner();
    }

    static void throwNullPointer() {
        Hooks.throwNullPointer();
    }

    static void throwDivideByZero() {
        Hooks.throwDivideByZero();
    }

    static void throwIndexOutOfBounds(int index, int length) {
        Hooks.throwIndexOutOfBounds(index, length);
    }

    static void throwArrayStore(Object value) {
        throw new ArrayStoreException(value.getClass().getName());
    }

    static void throwClassCast(Object object, int record) {
        Hooks.throwClassCast(object, record);
    }

    static void throwIncompatibleReceiver(Object receiver, int record) {
        Hooks.throwIncompatibleReceiver(receiver, record);
    }
}
