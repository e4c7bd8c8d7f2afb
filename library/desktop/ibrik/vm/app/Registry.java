package ibrik.vm.app;

import ibrik.app.App;
import ibrik.app.AppException;
import java.util.List;

/** A JVM that is not ibrik has no apps. On a board, the overlay's class takes this one's place. */
public final class Registry {
    private Registry() {}

    public static App install(byte[] file) {
        throw unsupported();
    }

    public static List<App> list() {
        return List.of();
    }

    public static App find(String name) {
        return null;
    }

    public static void serve() {
        throw unsupported();
    }

    private static AppException unsupported() {
        return new AppException(AppException.Reason.UNSUPPORTED,
                "apps need an ibrik firmware that was built with --open-world");
    }
}
