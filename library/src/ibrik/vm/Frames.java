package ibrik.vm;

import java.util.ArrayList;
import java.util.List;

/** Whose code a thread of an open world is running. */
public final class Frames {
    private Frames() {}

    /** The loader of the innermost method outside this package, or null if the image has that. */
    public static ClassLoader innermostLoader() {
        return find(false);
    }

    /** Likewise, but it also looks past the methods of the JDK. */
    public static ClassLoader callingLoader() {
        return find(true);
    }

    /** For each frame that {@link StackTraces#decode} shows, its class if that is loaded, or else null. */
    public static List<Class<?>> loadedClasses(int[] positions) {
        List<Class<?>> classes = new ArrayList<>();
        for (int position : positions) {
            for (; position != 0; position = StackTraces.follow(position, StackTraces.CALLER)) {
                int method = StackTraces.follow(position, StackTraces.METHOD);
                if (!StackTraces.isHidden(method, StackTraces.text(method, StackTraces.CLASS_NAME))) {
                    classes.add(Loaded.classOfMethod(method));
                }
            }
        }
        return classes;
    }

    private static ClassLoader find(boolean skipsJdk) {
        for (int position : StackTraces.capture()) {
            for (; position != 0; position = StackTraces.follow(position, StackTraces.CALLER)) {
                int method = StackTraces.follow(position, StackTraces.METHOD);
                Class<?> loaded = Loaded.classOfMethod(method);
                if (loaded != null) {
                    return loaded.getClassLoader();
                }
                String owner = StackTraces.text(method, StackTraces.CLASS_NAME);
                if (!StackTraces.isRuntime(owner)
                        && !(skipsJdk && (owner.startsWith("java.") || owner.startsWith("jdk.")))) {
                    return null;
                }
            }
        }
        return null;
    }
}
