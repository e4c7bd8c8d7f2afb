package ibrik.vm.app;

import ibrik.app.App;
import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import ibrik.storage.Flash;
import ibrik.vm.Build;
import ibrik.vm.ConsoleOutput;
import ibrik.vm.DataArea;
import ibrik.vm.Items;
import ibrik.vm.Kernel;
import ibrik.vm.Shutdown;
import ibrik.vm.Signatures;
import ibrik.vm.Utf8;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The apps that a board has, by name.
 *
 * <p>A <i>parcel</i> is how an app is stored, and how it comes with a firmware's launch options: its
 * image and then each argument, as {@link Items}.
 */
public final class Registry {
    private static final int BUILD = 84;
    private static final int BUILD_ANSWER_BYTES = 24;
    private static final int BUILD_ID_BYTES = 16;
    private static final int LAUNCHED_APP = 101;
    private static final long BOOT_POLL_NANOS = 5_000_000;

    /** Held for each change, which may take seconds. Nothing that only looks takes it. */
    static final Object CHANGES = new Object();

    /** Sorted by name, and replaced whole. */
    private static volatile Installed[] apps = {};

    /** Whether the stored apps are among them yet. */
    private static volatile boolean hasBooted;

    private Registry() {}

    public static App install(byte[] file) {
        requireOpenWorld();
        Installed app = check(file);
        synchronized (CHANGES) {
            enter(app);
        }
        return app;
    }

    public static List<App> list() {
        return List.<App>of(apps);
    }

    public static App find(String name) {
        for (Installed app : apps) {
            if (app.name().equals(name)) {
                return app;
            }
        }
        return null;
    }

    public static void serve() {
        requireOpenWorld();
        while (true) {
            Kernel.park(Long.MAX_VALUE);
        }
    }

    private static void requireOpenWorld() {
        if (!Build.isOpenWorld()) {
            throw new AppException(Reason.UNSUPPORTED, "apps need a firmware built with --open-world");
        }
    }

    /** Changes nothing. */
    static Installed check(byte[] file) {
        return new Installed(new Image(file, Signatures.APP));
    }

    static byte[] buildId() {
        byte[] answer = new byte[BUILD_ANSWER_BYTES];
        Kernel.device(0, BUILD, 0, answer, 0, answer.length);
        return Arrays.copyOf(answer, BUILD_ID_BYTES);
    }

    /** Stops any app of the same name, and takes its place. The caller holds {@link #CHANGES}. */
    static void enter(Installed app) {
        Installed old = (Installed) find(app.name());
        if (old != null) {
            old.isStored |= app.isStored;
            old.stop();
            app.isStored = old.isStored;
        }
        replace(old, app);
    }

    static void remove(Installed app) {
        synchronized (CHANGES) {
            if (find(app.name()) == app) {
                // An app that does not stop is then at least gone after a reset.
                if (app.isStored) {
                    shelf().remove(app.name());
                    app.isStored = false;
                }
                app.stop();
                replace(app, null);
            }
        }
    }

    /** Either may be null. */
    private static void replace(Installed old, Installed app) {
        ArrayList<Installed> all = new ArrayList<>(Arrays.asList(apps));
        if (all.remove(old)) {
            old.retire();
        }
        if (app != null) {
            int place = 0;
            while (place < all.size() && all.get(place).name().compareTo(app.name()) < 0) {
                place++;
            }
            all.add(place, app);
        }
        apps = all.toArray(new Installed[0]);
    }

    /** The caller holds {@link #CHANGES}. */
    static void store(Installed app, String[] arguments) {
        byte[][] parcel = new byte[1 + arguments.length][];
        parcel[0] = app.image.file;
        for (int index = 0; index < arguments.length; index++) {
            parcel[1 + index] = Items.utf8(arguments[index]);
        }
        shelf().put(app.name(), Items.join(parcel));
        app.isStored = true;
    }

    private static Shelf shelf() {
        Flash flash = DataArea.beyondStore();
        if (flash == null) {
            throw new AppException(Reason.STORAGE, "this board has no room for apps in a flash or card;"
                    + " an app can still run there without being stored");
        }
        return new Shelf(flash);
    }

    /** Starts the stored apps, and the one of {@code ibrik run --app}. It comes before {@code main}. */
    public static void boot() {
        int length = (int) Kernel.device(0, LAUNCHED_APP, 0, new byte[0], 0, 0);
        synchronized (CHANGES) {
            if (length != 0) {
                launch(length);
            }
            try {
                Flash flash = DataArea.beyondStore();
                if (flash != null) {
                    restore(new Shelf(flash));
                }
            } catch (AppException | OutOfMemoryError failure) {
                report("no stored app is started", failure);
            }
        }
        hasBooted = true;
    }

    /** A request may come at any moment after a reset. The caller need not have a {@code Thread} yet. */
    public static void awaitBoot() {
        while (!hasBooted) {
            Kernel.park(BOOT_POLL_NANOS);
        }
    }

    private static void launch(int length) {
        try {
            byte[] bytes = new byte[length];
            Kernel.device(0, LAUNCHED_APP, 0, bytes, 0, length);
            Items parcel = new Items(bytes, 0, length);
            Installed app = check(parcel.next().copy());
            enter(app);
            app.launch(parcel.texts(), true);
        } catch (AppException | OutOfMemoryError failure) {
            report("the app is not started", failure);
            Shutdown.exit(1);
        }
    }

    private static void restore(Shelf shelf) {
        if (shelf.hasLaterFormat()) {
            say("some apps were stored by a later ibrik, and are left as they are");
        }
        for (String name : shelf.names()) {
            if (find(name) == null) {
                restore(shelf, name);
            }
            ((Installed) find(name)).isStored = true;
        }
    }

    private static void restore(Shelf shelf, String name) {
        try {
            byte[] bytes = shelf.get(name);
            Items parcel = new Items(bytes, 0, bytes.length);
            Installed app = check(parcel.next().copy());
            enter(app);
            app.start(parcel.texts());
        } catch (RuntimeException | OutOfMemoryError failure) {
            report("the stored app " + name + " is not started", failure);
            if (find(name) == null) {
                enter(new Installed(name, failure instanceof AppException own
                        ? own : new AppException(Reason.STORAGE, "it cannot be read: " + failure)));
            }
        }
    }

    private static void report(String what, Throwable cause) {
        say(what + ": " + (cause instanceof AppException ? cause.getMessage() : cause));
    }

    static void say(String text) {
        byte[] line = Utf8.encode("ibrik: " + text, true);
        ConsoleOutput.write(Kernel.STANDARD_ERROR, line, 0, line.length);
    }
}
