package ibrik.platform;

import ibrik.vm.Build;
import ibrik.vm.Loaded;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.PropertyResourceBundle;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.function.Supplier;

/** Loads resource bundles. Those that are classes of the image were found at build time. */
public final class Bundles {
    private static final String PROPERTIES = ".properties";
    private static final String CLASS = ".class";

    private static Link<Supplier<Object>> constructors;

    private Bundles() {}

    /** Null if there is no such bundle. */
    public static ResourceBundle load(String name, String format, ClassLoader loader)
            throws IOException {
        if (format.equals("java.class")) {
            if (Build.isInitializingPlatform()) {
                Keeper.keepClass(name);
            }
            Link<Supplier<Object>> found = Link.find(constructors, name);
            if (Build.isOpenWorld() && found == null && Loaded.isCustom(loader)) {
                return construct(name, loader);
            }
            return found == null ? null : (ResourceBundle) found.value.get();
        }
        if (!format.equals("java.properties")) {
            throw new IllegalArgumentException("unknown format: " + format);
        }
        try (InputStream stream = loader.getResourceAsStream(name.replace('.', '/') + PROPERTIES)) {
            return stream == null ? null : new PropertyResourceBundle(stream);
        }
    }

    private static ResourceBundle construct(String name, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(name, false, loader);
            return ResourceBundle.class.isAssignableFrom(type)
                    ? (ResourceBundle) type.getConstructor().newInstance() : null;
        } catch (ReflectiveOperationException unusable) {
            return null;
        }
    }

    /**
     * Keeps each family of bundles that a string constant names, and all of the class path's once
     * the application computes a name.
     */
    static final class Keeper {
        /** The class path's candidates, as paths up to the first underscore of the file's name. */
        private static final Set<String> STEMS = new HashSet<>();
        private static final Set<String> SEEN = new HashSet<>();
        private static boolean keepsAll;

        static {
            for (String[] files : ResourceKeeper.FILES) {
                for (String file : files) {
                    if (file.endsWith(PROPERTIES) || file.endsWith(CLASS)) {
                        STEMS.add(stem(file.substring(0, file.lastIndexOf('.'))));
                    }
                }
            }
        }

        private Keeper() {}

        private static String stem(String path) {
            int underscore = path.indexOf('_', path.lastIndexOf('/') + 1);
            return underscore < 0 ? path : path.substring(0, underscore);
        }

        static void onLoad(Class<?> user, Object[] arguments) {
            if (arguments[0] instanceof String name) {
                keepFamily(name);
            } else if (ClassPath.holds(user) && !keepsAll) {
                keepsAll = true;
                for (String name : Inputs.subclasses("java.util.ResourceBundle")) {
                    keepClass(name);
                }
                for (int entry = 0; entry < ResourceKeeper.FILES.length; entry++) {
                    for (String file : ResourceKeeper.FILES[entry]) {
                        if (file.endsWith(PROPERTIES)) {
                            ResourceKeeper.keep(entry, file);
                        }
                    }
                }
            }
        }

        /** The JDK passes names on through fields and parameters, its own and the application's. */
        static void onConstants(Class<?> user, Object[] constants) {
            boolean isApplication = ClassPath.holds(user);
            for (Object constant : constants) {
                if (constant instanceof String name && (isApplication || isOfJdk(name))) {
                    keepFamily(name);
                }
            }
        }

        private static boolean isOfJdk(String name) {
            return name.startsWith("com.sun.") || name.startsWith("sun.")
                    || name.startsWith("jdk.");
        }

        private static void keepFamily(String name) {
            String path = name.replace('.', '/');
            if (isOfJdk(name)) {
                for (String suffix : new String[] {"", "_en", "_en_US"}) {
                    keepClass(name + suffix);
                    ResourceKeeper.keepOfJdk(path + suffix + PROPERTIES);
                }
            }
            if (!STEMS.contains(stem(path)) || !SEEN.add(path + "_")) {
                return;
            }
            for (int entry = 0; entry < ResourceKeeper.FILES.length; entry++) {
                for (String file : ResourceKeeper.FILES[entry]) {
                    if (!file.startsWith(path)
                            || "._".indexOf((file + "/").charAt(path.length())) < 0) {
                        continue;
                    }
                    if (file.endsWith(PROPERTIES)) {
                        ResourceKeeper.keep(entry, file);
                    } else if (file.endsWith(CLASS)) {
                        keepClass(file.substring(0, file.lastIndexOf('.')).replace('/', '.'));
                    }
                }
            }
        }

        static void keepClass(String name) {
            Class<?> type = SEEN.add(name) ? Inputs.findClass(name) : null;
            if (type != null && ResourceBundle.class.isAssignableFrom(type)) {
                Supplier<Object> constructor = Inputs.constructor(type);
                if (constructor != null) {
                    constructors = Inputs.freeze(new Link<>(name, constructor, constructors));
                }
            }
        }
    }
}
