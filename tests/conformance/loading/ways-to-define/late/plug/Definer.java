package plug;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.function.*;

public class Definer implements Consumer<Function<String, byte[]>> {
    static int shared = 21;

    private static int own = 100;

    static class Mate implements IntSupplier {
        @Override public int getAsInt() { return own; }
    }

    interface Step { Object run() throws Throwable; }

    static void show(String what, Step step) {
        try {
            System.out.println(what + ": " + step.run());
        } catch (Throwable thrown) {
            System.out.println(what + ": " + thrown.getClass().getName());
        }
    }

    static int call(Lookup hidden) throws Throwable {
        return ((IntSupplier) hidden.findConstructor(hidden.lookupClass(), MethodType.methodType(void.class)).invoke()).getAsInt();
    }

    @Override public void accept(Function<String, byte[]> files) {
        Lookup lookup = MethodHandles.lookup();
        byte[] neighbor = files.apply("plug.Neighbor"), secret = files.apply("plug.Secret");
        show("other package", () -> lookup.defineClass(files.apply("Literal")));
        show("damaged", () -> lookup.defineClass(new byte[] {1, 2, 3}));
        show("no access", () -> lookup.dropLookupMode(Lookup.PACKAGE).defineClass(neighbor));
        show("defined", () -> lookup.defineClass(neighbor).getClassLoader() == getClass().getClassLoader());
        show("linked to", () -> Neighbor.twice());
        show("again", () -> lookup.defineClass(neighbor));

        show("no privilege", () -> lookup.dropLookupMode(Lookup.PRIVATE).defineHiddenClass(secret, true));
        show("hidden", () -> {
            Lookup one = lookup.defineHiddenClassWithClassData(secret, "data", true);
            Lookup other = lookup.defineHiddenClass(secret, false);
            Class<?> type = one.lookupClass();
            System.out.println(type.isHidden() + " " + type.getName().startsWith("plug.Secret/0x") + " "
                    + type.getPackageName() + " " + type.getCanonicalName() + " " + (type.getNestHost() == type));
            show("by name", () -> Class.forName(type.getName(), false, type.getClassLoader()));
            return call(one) + " " + call(one) + " " + call(other);
        });

        byte[] mate = files.apply("plug.Definer$Mate");
        show("nestmate", () -> call(lookup.defineHiddenClass(mate, true, Lookup.ClassOption.NESTMATE)));
        show("stranger", () -> call(lookup.defineHiddenClass(mate, true)));
    }
}
