package ibrik.vm;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Provider;
import java.util.List;
import java.util.ServiceLoader;

/** What the API needs of a JVM that is not ibrik. On a board, the overlay's class takes its place. */
public final class Platform {
    private Platform() {}

    public static Provider provider() {
        return ServiceLoader.load(Provider.class).findFirst().orElseGet(NoDevices::new);
    }

    private static final class NoDevices implements Provider {
        @Override
        public List<String> names(DeviceKind kind) {
            return List.of();
        }

        @Override
        public Channel open(DeviceKind kind, String name) {
            return null;
        }
    }
}
