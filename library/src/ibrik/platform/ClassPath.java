package ibrik.platform;

import ibrik.patch.ReadOnly;
import java.net.URL;

/** The entries of the class path. To the program they seem to lie in one folder. */
public final class ClassPath {
    static final String FOLDER = "/class-path/";

    @ReadOnly
    static final String[] ENTRIES = Inputs.classPath();

    private ClassPath() {}

    /** The index of the class's entry, or a negative number for a class of the JDK. */
    static int entryOf(Class<?> type) {
        return ibrik.jdk.loading.OriginPatch.originOf(type);
    }

    static boolean holds(Class<?> type) {
        return entryOf(type) >= 0;
    }

    static boolean isJar(int entry) {
        return !ENTRIES[entry].endsWith("/");
    }

    static URL location(int entry) {
        return Urls.of("file", FOLDER.concat(ENTRIES[entry]));
    }

    /** The value of {@code java.class.path}. */
    public static String text() {
        StringBuilder text = new StringBuilder();
        for (String entry : ENTRIES) {
            text.append(text.length() == 0 ? "" : ":").append(FOLDER);
            text.append(entry, 0, entry.length() - (entry.endsWith("/") ? 1 : 0));
        }
        return text.toString();
    }
}
