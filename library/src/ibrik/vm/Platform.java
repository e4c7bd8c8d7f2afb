package ibrik.vm;

import ibrik.hal.DeviceKind;
import ibrik.hal.provider.Channel;
import ibrik.hal.provider.Provider;
import java.util.List;

/** What the API needs of the board. Its jar has {@code library/desktop}'s class in this one's place. */
public final class Platform {
    private Platform() {}

    public static Provider provider() {
        return new Provider() {
            @Override
            public List<String> names(DeviceKind kind) {
                return List.of();
            }

            @Override
            public Channel open(DeviceKind kind, String name) {
                return null;
            }
        };
    }
}
