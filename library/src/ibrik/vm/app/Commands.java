package ibrik.vm.app;

import ibrik.app.App;
import ibrik.vm.Items;
import ibrik.vm.Requests;
import java.util.List;
import java.util.OptionalInt;

/** The requests of {@code ibrik push}. Their other end is {@code cli/src/apps/board.rs}. */
public final class Commands {
    private static final byte[] DONE = {};

    /** Indexed by {@link App.State}. */
    private static final String[] STATES = {"stopped", "running", "stopping", "unusable"};

    private Commands() {}

    /** Takes letters that say what to do besides, the image, and each argument. */
    public static byte[] install(Items request) {
        String steps = request.nextText();
        Installed app = Registry.check(request.next().copy());
        String[] arguments = request.texts();
        synchronized (Registry.CHANGES) {
            // If storing fails, the old app is still running.
            if (steps.contains("k")) {
                Registry.store(app, arguments);
            }
            Registry.enter(app);
            if (steps.contains("s")) {
                app.start(arguments);
            }
        }
        return DONE;
    }

    /** Gives the build id, and then a list of texts for each app. */
    public static byte[] list() {
        List<App> apps = Registry.list();
        byte[][] items = new byte[1 + apps.size()][];
        items[0] = Registry.buildId();
        for (int index = 0; index < apps.size(); index++) {
            items[1 + index] = describe((Installed) apps.get(index));
        }
        return Items.join(items);
    }

    private static byte[] describe(Installed app) {
        String state = STATES[app.state().ordinal()];
        OptionalInt status = app.exitStatus();
        return Items.join(
                Items.utf8(app.name()),
                Items.utf8(state),
                Items.utf8(status.isPresent() ? Integer.toString(status.getAsInt()) : ""),
                Items.utf8(app.isStored() ? "stored" : ""),
                Items.utf8(app.problem != null ? app.problem.getMessage() : ""));
    }

    /** Takes the name, and each argument. */
    public static byte[] start(Items request) {
        named(request).start(request.texts());
        return DONE;
    }

    public static byte[] stop(Items request) {
        named(request).stop();
        return DONE;
    }

    public static byte[] remove(Items request) {
        named(request).remove();
        return DONE;
    }

    private static App named(Items request) {
        String name = request.nextText();
        App app = Registry.find(name);
        if (app == null) {
            throw new Requests.Refusal("there is no app " + name + "; `ibrik push --list` shows those that there are");
        }
        return app;
    }
}
