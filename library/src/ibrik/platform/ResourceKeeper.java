package ibrik.platform;

import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/**
 * Chooses the resources of the image, at build time: those that look-ups name by constants, and
 * nearly all once the application looks one up by a name that it computes.
 */
final class ResourceKeeper {
    /** The class path is often the current folder, with whatever lies about in it. */
    private static final int MAX_UNNAMED_FILE_BYTES = 1 << 20;
    private static final int MAX_UNNAMED_BYTES = 16 << 20;
    private static final String[] NOT_DATA = {".class", ".java", ".jar", ".elf"};

    static final String[][] FILES = new String[ClassPath.ENTRIES.length][];

    private static final Set<String> NAMED = new HashSet<>();
    private static boolean keepsAll;
    private static int room = MAX_UNNAMED_BYTES;

    static {
        for (int entry = 0; entry < FILES.length; entry++) {
            FILES[entry] = Inputs.files(entry);
        }
    }

    private ResourceKeeper() {}

    /** One pattern of {@code --resources}. */
    static void check(String pattern) {
        keepOfJdk(pattern);
        Unicode.hasNames |= pattern.equals(Unicode.NAMES);
        boolean isUsed = pattern.startsWith("!") || Inputs.jdkResource(pattern) != null;
        for (int entry = 0; entry < FILES.length; entry++) {
            for (String name : FILES[entry]) {
                if (Options.matches(pattern, name)) {
                    keep(entry, name);
                    isUsed = true;
                }
            }
        }
        if (!isUsed) {
            Inputs.refuse("--resources " + pattern + " matches no file on the class path\n"
                    + "  help: write a name as ClassLoader.getResource takes it, such as data/*.txt");
        }
    }

    static void onLookUp(Class<?> user, Object[] arguments) {
        String name = null;
        for (Object argument : arguments) {
            name = argument instanceof String text ? text : name;
        }
        if (name != null) {
            keepNamed(name);
            if (arguments[0] instanceof Class<?> neighbour) {
                keepOfJdk(neighbour, name);
            }
        } else if (ClassPath.holds(user)) {
            keepAll();
        }
    }

    static void onConstants(Class<?> user, Object[] constants) {
        boolean isApplication = ClassPath.holds(user);
        for (Object constant : constants) {
            if (!(constant instanceof String name) || name.indexOf('.') < 1) {
                continue;
            }
            if (isApplication && name.endsWith(".class")) {
                keepNamed(name);
                keepOfJdk(name);
            } else if (!isApplication && name.indexOf(' ') < 0) {
                keepOfJdk(user, name);
                keepOfJdk(name);
            }
        }
    }

    /** A name may be relative to any class, so only its last part counts. */
    private static void keepNamed(String name) {
        String path = name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
        String last = path.substring(path.lastIndexOf('/') + 1);
        if (!NAMED.add(last)) {
            return;
        }
        String[] endings = {"/" + last, "/" + last + "/"};
        for (int entry = 0; entry < FILES.length; entry++) {
            if (last.isEmpty() && !ClassPath.isJar(entry)) {
                keep(entry, "");
            }
            for (String file : FILES[entry]) {
                String ending = endings[file.endsWith("/") ? 1 : 0];
                if (file.endsWith(ending)
                        || (file.length() == ending.length() - 1 && ending.endsWith(file))) {
                    keep(entry, file);
                    if (file.endsWith("/") && !ClassPath.isJar(entry)) {
                        keepData(entry, file);
                    }
                }
            }
        }
    }

    private static void keepAll() {
        if (keepsAll) {
            return;
        }
        keepsAll = true;
        for (int entry = 0; entry < FILES.length; entry++) {
            keepData(entry, "");
        }
    }

    private static void keepData(int entry, String folder) {
        for (String name : FILES[entry]) {
            if (name.startsWith(folder) && isData(name)) {
                int bytes = name.endsWith("/") ? 0 : Inputs.size(entry, name);
                if (bytes <= Math.min(room, MAX_UNNAMED_FILE_BYTES) && keep(entry, name)) {
                    room -= bytes;
                }
            }
        }
    }

    private static boolean isData(String name) {
        for (String ending : NOT_DATA) {
            if (name.endsWith(ending)) {
                return false;
            }
        }
        return !name.startsWith(".", name.lastIndexOf('/') + 1);
    }

    /** Says whether it was added. */
    static boolean keep(int entry, String name) {
        boolean isWanted = true;
        for (String pattern : Inputs.resources()) {
            boolean excludes = pattern.startsWith("!");
            if (Options.matches(pattern.substring(excludes ? 1 : 0), name)) {
                isWanted = !excludes;
            }
        }
        if (!isWanted || !NAMED.add(entry + "/" + name)) {
            return false;
        }
        Resource.keep(entry, name, read(entry, name));
        return true;
    }

    /** A folder outside a jar reads as the list of its files. */
    static byte[] read(int entry, String name) {
        if (!name.isEmpty() && !name.endsWith("/")) {
            return Inputs.file(entry, name);
        }
        StringBuilder list = new StringBuilder();
        for (String file : ClassPath.isJar(entry) ? new String[0] : FILES[entry]) {
            if (file.length() > name.length() && file.startsWith(name)) {
                int slash = file.indexOf('/', name.length());
                if (slash < 0 || slash == file.length() - 1) {
                    list.append(file, name.length(), slash < 0
                            ? file.length() : slash).append('\n');
                }
            }
        }
        return list.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void keepOfJdk(Class<?> neighbour, String name) {
        keepOfJdk(name.startsWith("/")
                ? name.substring(1)
                : neighbour.getPackageName().replace('.', '/') + "/" + name);
    }

    static void keepOfJdk(String name) {
        byte[] contents = Inputs.jdkResource(name);
        if (contents != null && Resource.kept(Resource.JDK, name) == null) {
            Resource.keep(Resource.JDK, name, contents);
        }
    }
}
