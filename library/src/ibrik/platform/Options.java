package ibrik.platform;

/** Acts on the options that add data to the image. */
final class Options {
    private Options() {}

    /** The builder calls it first, if any was given. */
    static void apply() {
        for (String pattern : Inputs.resources()) {
            ResourceKeeper.check(pattern);
        }
        for (String pattern : Inputs.locales()) {
            Locales.Keeper.keepMatching(pattern);
        }
        for (String pattern : Inputs.timeZones()) {
            Zones.Keeper.keepMatching(pattern);
        }
        for (String pattern : Inputs.charsets()) {
            Charsets.Keeper.keepMatching(pattern);
        }
        Locales.Keeper.keepOfLaunch(property("user.language", "en"), property("user.script", ""),
                property("user.country", "US"), property("user.variant", ""));
        Zones.Keeper.keepOfLaunch(property("user.timezone", "UTC"));
        // A property's value counts as a constant of the program.
        for (String entry : Inputs.properties()) {
            String value = entry.substring(entry.indexOf('=') + 1);
            Logs.Keeper.consider(entry);
            Locales.Keeper.consider(value);
            Zones.Keeper.consider(value);
            Charsets.Keeper.consider(value);
        }
    }

    /** What a {@code -D} option that came with the build says. */
    static String property(String name, String fallback) {
        String value = fallback;
        for (String entry : Inputs.properties()) {
            value = entry.startsWith(name + "=") ? entry.substring(name.length() + 1) : value;
        }
        return value;
    }

    /** {@code *} stands for any text, and {@code all} for everything. */
    static boolean matches(String pattern, String name) {
        return pattern.equals("all") || matchesFrom(pattern, name, 0);
    }

    private static boolean matchesFrom(String pattern, String name, int start) {
        int star = pattern.indexOf('*');
        if (star < 0) {
            return name.length() - start == pattern.length() && name.endsWith(pattern);
        }
        if (!name.regionMatches(start, pattern, 0, star)) {
            return false;
        }
        String rest = pattern.substring(star + 1);
        if (rest.indexOf('*') < 0) {
            return name.length() - rest.length() >= start + star && name.endsWith(rest);
        }
        for (int at = start + star; at <= name.length(); at++) {
            if (matchesFrom(rest, name, at)) {
                return true;
            }
        }
        return false;
    }
}
