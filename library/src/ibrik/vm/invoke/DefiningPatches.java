package ibrik.vm.invoke;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Build;
import ibrik.vm.Classes;
import ibrik.vm.Loaded;
import ibrik.vm.Neighbors;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.Objects;
import java.util.Set;

/** The methods of {@code Lookup} that define classes, which only an open world can. */
final class DefiningPatches {
    private DefiningPatches() {}

    @Patch("java.lang.invoke.MethodHandles$Lookup")
    static final class Definer {
        @Shadow private Class<?> lookupClass;

        @Shadow
        Definer(Class<?> caller) {}

        @Shadow
        public native int lookupModes();

        @Shadow
        public native boolean hasFullPrivilegeAccess();

        @Replace
        public Class<?> defineClass(byte[] bytes) throws IllegalAccessException {
            if ((lookupModes() & Lookup.PACKAGE) == 0) {
                throw new IllegalAccessException("Lookup does not have PACKAGE access");
            }
            if (Build.isOpenWorld()) {
                return Neighbors.define(lookupClass, bytes);
            }
            throw closedWorld();
        }

        @Replace
        public Definer defineHiddenClass(byte[] bytes, boolean initialize, ClassOption... options)
                throws IllegalAccessException {
            return defineHidden(bytes, null, initialize, options);
        }

        @Replace
        public Definer defineHiddenClassWithClassData(
                byte[] bytes, Object data, boolean initialize, ClassOption... options)
                throws IllegalAccessException {
            return defineHidden(bytes, Objects.requireNonNull(data), initialize, options);
        }

        @Add
        private Definer defineHidden(
                byte[] bytes, Object data, boolean initialize, ClassOption[] options)
                throws IllegalAccessException {
            if (!Build.isOpenWorld()) {
                throw closedWorld();
            }
            if (!hasFullPrivilegeAccess()) {
                throw new IllegalAccessException(this + " does not have full privilege access");
            }
            boolean isNestmate = Set.of(options).contains(ClassOption.NESTMATE);
            Class<?> type = Neighbors.defineHidden(lookupClass, bytes, isNestmate, data);
            if (initialize) {
                Classes.ensureInitialized(type);
            }
            return new Definer(type);
        }

        @Add
        private static RuntimeException closedWorld() {
            return new UnsupportedOperationException(
                    "Defining a class while the program runs needs a firmware built with --open-world");
        }
    }

    @Patch("java.lang.invoke.MethodHandleNatives")
    static final class Natives {
        @Replace
        static Object classData(Class<?> type) {
            Classes.ensureInitialized(type);
            return Build.isOpenWorld() ? Loaded.definitionOf(type).classData : null;
        }
    }
}
