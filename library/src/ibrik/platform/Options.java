package ibrik.platform;

/** Acts on the options that add data to the image. */
final class Options {
    private Options() {}

    /** The builder calls it first, if any was given. */
    static void apply() {
        for (String pattern : Inputs.resources()) {
            ResourceKeeper.check(pattern);
        }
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
