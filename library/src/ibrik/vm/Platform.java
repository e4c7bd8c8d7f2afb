package ibrik.vm;

import ibrik.hal.provider.Provider;

/** What the API needs of the board. Its jar has {@code library/desktop}'s class in this one's place. */
public final class Platform {
    private Platform() {}

    public static Provider provider() {
        return new Drivers();
    }
}
