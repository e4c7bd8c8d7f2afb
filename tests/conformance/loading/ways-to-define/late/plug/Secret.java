package plug;

import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;

class Secret implements IntSupplier {
    private static int calls;

    static {
        try {
            System.out.println("initialized with " + MethodHandles.classData(MethodHandles.lookup(), "_", String.class));
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    @Override public int getAsInt() { return Definer.shared + ++calls; }
}
