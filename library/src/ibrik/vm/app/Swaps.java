package ibrik.vm.app;

import ibrik.platform.BuiltInLoader;
import ibrik.vm.Items;
import ibrik.vm.Loaded;
import ibrik.vm.Redefinition;
import ibrik.vm.Requests;
import ibrik.vm.Signatures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** The request of {@code ibrik run --watch}. Its other end is {@code cli/src/watch/mod.rs}. */
public final class Swaps {
    /** The first app's, which came with the firmware. */
    private static volatile AppLoader watched;

    private Swaps() {}

    /** The loader has defined no class yet. Code from the host would have inlined what may change. */
    static void consider(AppLoader loader) {
        if (watched == null && Boolean.getBoolean("ibrik.watch") && !loader.image.code.hasNext()) {
            Redefinition.allow(loader);
            watched = loader;
        }
    }

    /** Takes an app image with the classes that are new or have changed. */
    public static byte[] swap(Items request) {
        AppLoader loader = watched;
        if (loader == null) {
            throw new Requests.Refusal("the program was not started with --watch");
        }
        Image batch = new Image(request.copy(), Signatures.REDEFINITION);
        // No class is loaded meanwhile, which would be left in its old version.
        synchronized (loader) {
            HashMap<String, List<Items>> before = loader.image.files;
            try {
                apply(loader, batch);
            } catch (Throwable failure) {
                loader.image.files = before;
                if (failure instanceof LinkageError) {
                    boolean isOfShape = failure.getClass() == LinkageError.class;
                    throw new Requests.Refusal(isOfShape
                            ? failure.getMessage() + "; undo that, or start the program again"
                            : failure + "; compile it again");
                }
                throw failure;
            }
        }
        return new byte[0];
    }

    private static void apply(AppLoader loader, Image batch) {
        HashMap<String, List<Items>> files = new HashMap<>(loader.image.files);
        files.putAll(batch.files);
        List<byte[]> changed = new ArrayList<>();
        Trial trial = new Trial(files);
        for (String internalName : batch.classNames) {
            String name = internalName.replace('/', '.');
            if (Loaded.find(loader, name) == null) {
                trial.verify(name);
            } else {
                changed.add(files.get(internalName + ".class").get(0).copy());
            }
        }
        // Verifying the new code may load the new classes, which no old code names.
        loader.image.files = files;
        Redefinition.apply(loader, changed);
    }

    /** Defines copies of new classes, since a loader could never be rid of one that is bad. */
    private static final class Trial extends ClassLoader {
        private final HashMap<String, List<Items>> files;

        Trial(HashMap<String, List<Items>> files) {
            super(BuiltInLoader.APPLICATION);
            this.files = files;
        }

        void verify(String name) {
            try {
                Loaded.link(Loaded.forName(this, name));
            } catch (ClassFormatError | VerifyError bad) {
                throw bad;
            } catch (ClassNotFoundException | LinkageError absent) {
                // As for the classes that the app came with, only a use of it fails.
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            List<Items> found = files.get(name.replace('.', '/') + ".class");
            if (found == null) {
                throw new ClassNotFoundException(name);
            }
            Items file = found.get(0);
            return defineClass(name, file.bytes, file.start(), file.end - file.start());
        }
    }
}
