package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Readies a class loader for the machine code of its app image. {@code jit/src/app} has the format. */
public final class Precompiled {
    private static final int VERIFIED = 1;
    private static final int INITIALIZED = 2;
    private static final int GENERATED = 4;

    private static final int FIRST_ROWS_ADDRESS = 28;
    private static final int ROW_BYTES = 12;

    private final ClassLoader loader;
    private final byte[] image;
    private int at;

    private Precompiled(ClassLoader loader, byte[] image, int at) {
        this.loader = loader;
        this.image = image;
        this.at = at;
    }

    /**
     * Loads the classes that a code section names, and initializes those that it takes for
     * initialized. None of the loader's code may have run yet.
     *
     * @return null, or what an initializer threw that had not on the host; the loader is then spoilt
     */
    public static Throwable map(ClassLoader loader, Items section) {
        return new Precompiled(loader, section.bytes, section.start()).map(section.start());
    }

    private Throwable map(int start) {
        Class<?>[] classes = new Class<?>[number(4)];
        byte[] section = Arrays.copyOfRange(image, start, start + number(4));
        byte[] flags = new byte[classes.length];
        at = start + section.length;
        for (int index = 0; index < classes.length; index++) {
            flags[index] = image[at++];
            classes[index] = (flags[index] & GENERATED) != 0 ? generated(classes) : named();
            if ((flags[index] & VERIFIED) != 0) {
                Loaded.link(classes[index]);
            }
            Bytes.putInt(section, FIRST_ROWS_ADDRESS + index * ROW_BYTES, ClassPatch.of(classes[index]).record);
        }
        for (int index = 0; index < classes.length; index++) {
            try {
                if ((flags[index] & INITIALIZED) != 0) {
                    Classes.ensureInitialized(classes[index]);
                }
            } catch (OutOfMemoryError full) {
                throw full;
            } catch (Error failure) {
                return failure.getCause() != null ? failure.getCause() : failure;
            }
        }
        Loaded.attach(loader, section);
        return null;
    }

    private Class<?> named() {
        int length = number(2);
        at += length;
        return Loaded.resolve(loader, new String(image, at - length, length, StandardCharsets.UTF_8));
    }

    private Class<?> generated(Class<?>[] earlier) {
        Class<?> host = earlier[number(4)];
        return Linker.ask(Linker.GENERATED_FOR, ClassPatch.of(host).record, number(4), host).type();
    }

    private int number(int bytes) {
        int value = 0;
        for (int part = 0; part < bytes; part++) {
            value |= (image[at++] & 0xff) << 8 * part;
        }
        return value;
    }
}
