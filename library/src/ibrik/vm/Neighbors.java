package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import ibrik.vm.reflect.ClassBytes;
import java.lang.ref.Reference;
import java.util.HexFormat;

/**
 * The classes that a {@code Lookup} defines, in the loader and the package of its own class.
 *
 * <p>The linker knows a hidden class by a name that no other class has reason to use. Only the
 * constant by which the class names itself is changed to that.
 */
public final class Neighbors {
    private static long hiddenCount;

    private Neighbors() {}

    public static Class<?> define(Class<?> beside, byte[] bytes) {
        byte[] file = bytes.clone();
        nameBeside(beside, file);
        Class<?> type = Loaded.define(beside.getClassLoader(), null,
                new Definition(file, beside.getProtectionDomain()));
        Loaded.link(type);
        return type;
    }

    public static Class<?> defineHidden(
            Class<?> beside, byte[] bytes, boolean isNestmate, Object classData) {
        byte[] file = bytes.clone();
        String name = nameBeside(beside, file);
        String suffix = "0x" + HexFormat.of().toHexDigits(nextNumber());
        byte[] renamed = ClassBytes.withSuffix(file, "+" + suffix);
        Class<?> type = Loaded.define(beside.getClassLoader(), null, new Definition(
                renamed, beside.getProtectionDomain(), name + "/" + suffix, classData));
        if (isNestmate) {
            Linker.ask(Linker.JOIN_NEST, ClassPatch.of(type).record, ClassPatch.of(beside).record, type);
            Reference.reachabilityFence(beside);
        }
        Loaded.link(type);
        return type;
    }

    private static synchronized long nextNumber() {
        return ++hiddenCount;
    }

    /** Checks the file's format and its package. */
    private static String nameBeside(Class<?> beside, byte[] file) {
        if (!ClassPatch.of(beside).isLoaded()) {
            throw new UnsupportedOperationException("No class can be defined beside "
                    + beside.getName() + ", which is built in; define it with a ClassLoader");
        }
        String name = Loaded.nameIn(beside.getClassLoader(), file);
        String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        if (!packageName.equals(beside.getPackageName())) {
            throw new IllegalArgumentException(name + " not in same package as lookup class");
        }
        if (Loaded.hasCode(beside.getClassLoader())) {
            checkSuperclass(beside.getClassLoader(), name, ClassBytes.superclass(file));
        }
        return name;
    }

    /** An app image's machine code knows all the subclasses of a class that is not public. */
    private static void checkSuperclass(ClassLoader loader, String name, String superclass) {
        byte[] file = superclass == null ? null : Loaded.definitionOf(Loaded.resolve(loader, superclass)).bytes;
        if (file != null && !ClassBytes.isPublic(file)) {
            throw new UnsupportedOperationException("In an app, " + name + " cannot be defined later as a subclass of "
                    + superclass.replace('/', '.') + "; make that class public");
        }
    }
}
