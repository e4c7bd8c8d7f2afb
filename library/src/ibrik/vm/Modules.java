package ibrik.vm;

/** The module that messages and stack traces name for a class. The image itself has no modules. */
public final class Modules {
    private Modules() {}

    /** Null for the class path. */
    public static String of(String className) {
        int start = 0;
        while (className.charAt(start) == '[') {
            start++;
        }
        boolean primitiveArray = start > 0 && className.charAt(start++) != 'L';
        boolean platform = primitiveArray
                || className.startsWith("java.", start)
                || className.startsWith("jdk.internal.", start)
                || className.startsWith("sun.", start);
        return platform ? "java.base" : null;
    }

    static String describeCast(String from, String to) {
        String places = place(from).equals(place(to))
                ? from + " and " + to + " are in " + place(from)
                : from + " is in " + place(from) + "; " + to + " is in " + place(to);
        return "class " + from + " cannot be cast to class " + to + " (" + places + ")";
    }

    private static String place(String className) {
        return of(className) == null
                ? "unnamed module of loader 'app'"
                : "module java.base of loader 'bootstrap'";
    }
}
