package ibrik.platform;

import ibrik.vm.Build;
import ibrik.vm.LeftOutError;
import ibrik.vm.Loaded;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;

/** The providers of the services that the program asks for, found at build time. */
public final class Services {
    static final String FOLDER = "META-INF/services/";

    /** By service. */
    private static Link<Listed[]> providers;

    private Services() {}

    /** A line of a provider-configuration file, or a provider that a module declares. */
    private static final class Listed implements ServiceLoader.Provider<Object> {
        final Class<?> service;
        final Class<?> type;
        final Supplier<Object> constructor;
        /** Why the line provides nothing, or null. */
        final String fault;

        Listed(Class<?> service, String name, String place) {
            Class<?> found = isClassName(name) ? Inputs.findClass(name) : null;
            boolean fits = found != null && service.isAssignableFrom(found);
            this.service = service;
            this.type = fits ? found : null;
            this.constructor = fits ? Inputs.constructor(found) : null;
            if (!isClassName(name)) {
                fault = place + faultOfName(name);
            } else if (found == null) {
                fault = "Provider " + name + " not found";
            } else if (!fits) {
                fault = name + " not a subtype";
            } else {
                fault = constructor != null
                        ? null : name + " Unable to get public no-arg constructor";
            }
        }

        private static boolean isClassName(String name) {
            boolean is = Character.isJavaIdentifierStart(name.codePointAt(0));
            for (int at = 0; is && at < name.length(); at = name.offsetByCodePoints(at, 1)) {
                is = name.charAt(at) == '.' || Character.isJavaIdentifierPart(name.codePointAt(at));
            }
            return is;
        }

        ServiceConfigurationError error(String message, Throwable cause) {
            return new ServiceConfigurationError(service.getName() + ": " + message, cause);
        }

        @Override
        public Class<?> type() {
            return type;
        }

        @Override
        public Object get() {
            try {
                return constructor.get();
            } catch (LeftOutError leftOut) {
                throw leftOut;
            } catch (Throwable cause) {
                throw error("Provider " + type.getName() + " could not be instantiated", cause);
            }
        }
    }

    /** The end of a message about a line's name, or null if that is a class's. */
    static String faultOfName(String name) {
        if (Listed.isClassName(name)) {
            return null;
        }
        boolean hasSpace = name.indexOf(' ') >= 0 || name.indexOf('\t') >= 0;
        return hasSpace ? ": Illegal configuration-file syntax" : ": Illegal provider-class name: " + name;
    }

    /** The providers that a loader can see. A faulty one throws when its turn comes. */
    public static Iterator<ServiceLoader.Provider<?>> lookUp(Class<?> service, ClassLoader loader) {
        if (Build.isInitializingPlatform()) {
            Keeper.keep(service);
        }
        Link<Listed[]> found = Link.find(providers, service.getName());
        boolean seesClassPath = BuiltInLoader.delegatesTo(loader, BuiltInLoader.APPLICATION);
        Iterator<ServiceLoader.Provider<?>> builtIn = new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                if (found == null || next == found.value.length) {
                    return false;
                }
                Listed listed = found.value[next];
                if (!seesClassPath && (listed.type == null || ClassPath.holds(listed.type))) {
                    return false;
                }
                if (listed.fault != null) {
                    next++;
                    throw listed.error(listed.fault, null);
                }
                return true;
            }

            @Override
            public ServiceLoader.Provider<?> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return found.value[next++];
            }
        };
        return Build.isOpenWorld() && Loaded.isCustom(loader)
                ? new LoadedServices(service, loader, builtIn) : builtIn;
    }

    /**
     * A call with a constant keeps that service. One without keeps those that class literals name
     * and, if it is the application's, every service of the class path.
     */
    static final class Keeper {
        private static final Set<Class<?>> KEPT = new HashSet<>();
        private static final List<Class<?>> APPLICATION_LITERALS = new ArrayList<>();
        private static final List<Class<?>> JDK_LITERALS = new ArrayList<>();
        private static final Set<String> ON_CLASS_PATH = new LinkedHashSet<>();
        private static final Map<String, List<String>> IN_JDK = new HashMap<>();
        private static boolean applicationComputes;
        private static boolean jdkComputes;

        static {
            for (String[] files : ResourceKeeper.FILES) {
                for (String file : files) {
                    if (file.startsWith(FOLDER)) {
                        ON_CLASS_PATH.add(file.substring(FOLDER.length()));
                    }
                }
            }
            for (String module : Inputs.modules()) {
                for (String line : Inputs.provides(module)) {
                    List<String> words = Arrays.asList(line.split(" "));
                    IN_JDK.putIfAbsent(words.get(0), new ArrayList<>());
                    IN_JDK.get(words.get(0)).addAll(words.subList(1, words.size()));
                }
            }
        }

        private Keeper() {}

        static void onLoad(Class<?> user, Object[] arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Class<?> service) {
                    keep(service);
                    return;
                }
            }
            if (!ClassPath.holds(user)) {
                jdkComputes = true;
            } else if (!applicationComputes) {
                applicationComputes = true;
                for (String name : ON_CLASS_PATH) {
                    keep(Inputs.findClass(name));
                }
            }
            keepLiterals();
        }

        static void onConstants(Class<?> user, Object[] constants) {
            for (Object constant : constants) {
                if (constant instanceof Class<?> type) {
                    if (ON_CLASS_PATH.contains(type.getName())) {
                        JDK_LITERALS.add(type);
                    } else if (ClassPath.holds(user) && IN_JDK.containsKey(type.getName())) {
                        APPLICATION_LITERALS.add(type);
                    }
                }
            }
            keepLiterals();
        }

        private static void keepLiterals() {
            for (Class<?> type : JDK_LITERALS) {
                keep(jdkComputes && !ClassPath.holds(type) ? type : null);
            }
            for (Class<?> type : APPLICATION_LITERALS) {
                keep(applicationComputes ? type : null);
            }
        }

        static void keep(Class<?> service) {
            if (service == null || !KEPT.add(service)) {
                return;
            }
            List<Listed> found = new ArrayList<>();
            for (String name : IN_JDK.getOrDefault(service.getName(), List.of())) {
                found.add(new Listed(service, name, null));
            }
            Set<String> names = new HashSet<>();
            for (int entry = 0; entry < ClassPath.ENTRIES.length; entry++) {
                String file = FOLDER + service.getName();
                byte[] bytes = Inputs.file(entry, file);
                String text = bytes == null ? "" : new String(bytes, StandardCharsets.UTF_8);
                int number = 0;
                for (String line : text.replace("\r\n", "\n").replace('\r', '\n').split("\n")) {
                    String name = line.substring(0, (line + "#").indexOf('#')).trim();
                    number++;
                    // As with java, no file can name a class of a module.
                    Class<?> type = Inputs.findClass(name);
                    if (!name.isEmpty() && names.add(name)
                            && (type == null || ClassPath.holds(type))) {
                        found.add(new Listed(service, name, file + ":" + number));
                    }
                }
            }
            if (!found.isEmpty()) {
                Listed[] all = found.toArray(new Listed[0]);
                providers = Inputs.freeze(new Link<>(service.getName(), all, providers));
            }
        }
    }
}
