package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Build;
import ibrik.vm.Classes;
import ibrik.vm.Frames;
import ibrik.vm.Hooks;
import ibrik.vm.StackTraces;
import ibrik.vm.reflect.Uses;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Walks a stack trace that is taken whole. It has no frames of native or generated methods. */
@Patch("java.lang.StackWalker")
final class StackWalkerPatch {
    @Shadow boolean retainClassRef;

    @Shadow
    native boolean hasOption(StackWalker.Option option);

    @Replace
    public Object walk(Function<? super Stream<StackWalker.StackFrame>, ?> function) {
        Objects.requireNonNull(function);
        return function.apply(frames(showsReflection()).stream());
    }

    @Replace
    public void forEach(Consumer<? super StackWalker.StackFrame> action) {
        Objects.requireNonNull(action);
        frames(showsReflection()).forEach(action);
    }

    @Replace
    public Class<?> getCallerClass() {
        if (!retainClassRef) {
            throw new UnsupportedOperationException(
                    "This stack walker does not have RETAIN_CLASS_REFERENCE access");
        }
        List<StackWalker.StackFrame> frames = frames(false);
        if (frames.size() < 2) {
            throw new IllegalCallerException("no caller frame");
        }
        return frames.get(1).getDeclaringClass();
    }

    @Add
    private boolean showsReflection() {
        return hasOption(StackWalker.Option.SHOW_REFLECT_FRAMES)
                || hasOption(StackWalker.Option.SHOW_HIDDEN_FRAMES);
    }

    @Add
    private List<StackWalker.StackFrame> frames(boolean showsReflection) {
        List<StackWalker.StackFrame> frames = new ArrayList<>();
        int[] positions = StackTraces.capture();
        Iterator<Class<?>> classes = Build.isOpenWorld() ? Frames.loadedClasses(positions).iterator() : null;
        for (StackTraceElement element : StackTraces.decode(null, positions)) {
            Class<?> loaded = Build.isOpenWorld() ? classes.next() : null;
            String owner = element.getClassName();
            boolean isOwn = frames.isEmpty() && owner.equals("java.lang.StackWalker");
            boolean isReflective = owner.equals("java.lang.reflect.Method")
                    || owner.equals("java.lang.reflect.Constructor");
            if (!isOwn && (showsReflection || !isReflective)) {
                frames.add(new Frame(element, retainClassRef, loaded));
            }
        }
        return frames;
    }

    private static final class Frame implements StackWalker.StackFrame {
        private final StackTraceElement element;
        private final boolean hasClass;
        /** Null if the class is the image's. */
        private final Class<?> loaded;

        Frame(StackTraceElement element, boolean hasClass, Class<?> loaded) {
            this.loaded = loaded;
            this.element = element;
            this.hasClass = hasClass;
        }

        @Override
        public String getClassName() {
            return element.getClassName();
        }

        @Override
        public String getMethodName() {
            return element.getMethodName();
        }

        @Override
        public Class<?> getDeclaringClass() {
            if (!hasClass) {
                throw new UnsupportedOperationException("No access to RETAIN_CLASS_REFERENCE");
            }
            Uses.asksForClassesOfFrames();
            return loaded != null ? loaded : Classes.find(element.getClassName());
        }

        @Override
        public String getDescriptor() {
            throw Hooks.unsupported("The descriptor of a stack frame's method");
        }

        @Override
        public java.lang.invoke.MethodType getMethodType() {
            throw Hooks.unsupported("The type of a stack frame's method");
        }

        /** Negative, as it is wherever the index is not known. */
        @Override
        public int getByteCodeIndex() {
            return -1;
        }

        @Override
        public String getFileName() {
            return element.getFileName();
        }

        @Override
        public int getLineNumber() {
            return element.getLineNumber();
        }

        @Override
        public boolean isNativeMethod() {
            return false;
        }

        @Override
        public StackTraceElement toStackTraceElement() {
            return element;
        }

        @Override
        public String toString() {
            return element.toString();
        }
    }
}
