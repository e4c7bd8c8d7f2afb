package ibrik.app;

import ibrik.vm.app.Registry;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The apps of a firmware that was built with {@code --open-world}. They are the same that
 * {@code ibrik push} sees. Any thread may use them.
 *
 * <pre>{@code
 * App app = Apps.install(image);      // from ibrik build --app-for FIRMWARE
 * app.store();
 * app.start();
 * }</pre>
 */
public final class Apps {
    private Apps() {}

    /**
     * Checks an app image, and verifies the classes that it starts with. Only then does it stop an app of the same name,
     * and take its place. An app that is stored under that name stays stored.
     *
     * @param image the file that {@code ibrik build --app-for} wrote; it is copied
     * @return the app, which has not been started
     * @throws AppException if the image is refused, or the app before it does not stop
     */
    public static App install(byte[] image) {
        return Registry.install(image.clone());
    }

    /** {@return the apps that are installed now, sorted by name} */
    public static List<App> list() {
        return Registry.list();
    }

    /**
     * {@return the app of this name, if one is installed}
     *
     * @param name what {@link App#name} gives
     */
    public static Optional<App> find(String name) {
        return Optional.ofNullable(Registry.find(Objects.requireNonNull(name)));
    }

    /**
     * Never returns. It is for a {@code main} that has nothing more to do: a firmware takes apps
     * for as long as it runs, and ends when neither it nor an app has a thread that is no daemon.
     *
     * @throws AppException if the firmware cannot have apps
     */
    public static void serve() {
        Registry.serve();
    }
}
