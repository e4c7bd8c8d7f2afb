package ibrik.jdk.util;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Classes;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/** Field updaters find their field as a {@code VarHandle} does, without reflection. */
final class UpdaterPatches {
    private UpdaterPatches() {}

    // The JDK's factories ask for their caller, which only a stack on the board can tell.

    @Patch("java.util.concurrent.atomic.AtomicIntegerFieldUpdater")
    static class IntFactory {
        @Replace
        public static AtomicIntegerFieldUpdater<?> newUpdater(Class<?> holder, String name) {
            return (AtomicIntegerFieldUpdater<?>) (Object) new OfInt(holder, name, null);
        }
    }

    @Patch("java.util.concurrent.atomic.AtomicLongFieldUpdater")
    static class LongFactory {
        @Replace
        public static AtomicLongFieldUpdater<?> newUpdater(Class<?> holder, String name) {
            return (AtomicLongFieldUpdater<?>) (Object) new OfLong(holder, name, null);
        }
    }

    @Patch("java.util.concurrent.atomic.AtomicReferenceFieldUpdater")
    static class ReferenceFactory {
        @Replace
        public static AtomicReferenceFieldUpdater<?, ?> newUpdater(
                Class<?> holder, Class<?> type, String name) {
            Object updater = new OfReference(holder, type, name, null);
            return (AtomicReferenceFieldUpdater<?, ?>) updater;
        }
    }

    @Patch("java.util.concurrent.atomic.AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl")
    static final class OfInt extends IntFactory {
        @Shadow private long offset;
        @Shadow private Class<?> tclass;
        @Shadow private Class<?> cclass;

        @Replace
        OfInt(Class<?> holder, String name, Class<?> caller) {
            offset = Classes.fieldOffset(holder, name, int.class);
            tclass = cclass = holder;
        }
    }

    @Patch("java.util.concurrent.atomic.AtomicLongFieldUpdater$CASUpdater")
    static final class OfLong extends LongFactory {
        @Shadow private long offset;
        @Shadow private Class<?> tclass;
        @Shadow private Class<?> cclass;

        @Replace
        OfLong(Class<?> holder, String name, Class<?> caller) {
            offset = Classes.fieldOffset(holder, name, long.class);
            tclass = cclass = holder;
        }
    }

    @Patch("java.util.concurrent.atomic.AtomicReferenceFieldUpdater"
            + "$AtomicReferenceFieldUpdaterImpl")
    static final class OfReference extends ReferenceFactory {
        @Shadow private long offset;
        @Shadow private Class<?> tclass;
        @Shadow private Class<?> cclass;
        @Shadow private Class<?> vclass;

        @Replace
        OfReference(Class<?> holder, Class<?> type, String name, Class<?> caller) {
            if (type.isPrimitive()) {
                throw new IllegalArgumentException("Must be reference type");
            }
            offset = Classes.fieldOffset(holder, name, type);
            tclass = cclass = holder;
            vclass = type;
        }
    }
}
