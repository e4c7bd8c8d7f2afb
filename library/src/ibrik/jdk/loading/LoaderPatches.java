package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.LooksUp;
import ibrik.patch.Name;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.Definitions;
import ibrik.platform.FileJars;
import ibrik.platform.Packages;
import ibrik.platform.Resource;
import ibrik.vm.Build;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLStreamHandlerFactory;
import java.nio.ByteBuffer;
import java.security.AccessControlContext;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import sun.net.www.ParseUtil;

/** Class loaders delegate as in the JDK, up to built-in ones that read the image. */
@SuppressWarnings("removal")
final class LoaderPatches {
    private static final String LOOK_UP = "ibrik.platform.ResourceKeeper.onLookUp";
    private static final String CONSTANTS = "ibrik.platform.ResourceKeeper.onConstants";

    private LoaderPatches() {}

    @Patch("java.lang.ClassLoader")
    abstract static class Loader {
        @Shadow private ClassLoader parent;
        @Shadow private String name;
        @Shadow private String nameAndId;
        @Shadow private Module unnamedModule;
        @Shadow private ConcurrentHashMap<String, Object> packages;
        @Shadow private Object assertionLock;
        @Shadow private Map<String, Boolean> packageAssertionStatus;
        @Shadow private Map<String, Boolean> classAssertionStatus;

        @Replace
        private Loader(Void checked, String name, ClassLoader parent) {
            this.parent = parent;
            this.name = name;
            unnamedModule = ModulePatches.unnamed(self());
            packages = new ConcurrentHashMap<>();
            assertionLock = this;
            nameAndId = name == null ? getClass().getName() : "'" + name + "'";
        }

        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Add
        static Loader of(ClassLoader loader) {
            return (Loader) (Object) loader;
        }

        @Add
        private ClassLoader self() {
            return (ClassLoader) (Object) this;
        }

        @Replace
        public static ClassLoader getSystemClassLoader() {
            return BuiltInLoader.APPLICATION;
        }

        @Replace
        static ClassLoader getBuiltinAppClassLoader() {
            return BuiltInLoader.APPLICATION;
        }

        @Replace
        static ClassLoader getBuiltinPlatformClassLoader() {
            return BuiltInLoader.PLATFORM;
        }

        /** Every loader locks itself, which is always safe unless two delegate to each other. */
        @Replace
        protected static boolean registerAsParallelCapable() {
            return true;
        }

        @Replace
        public final boolean isRegisteredAsParallelCapable() {
            return self() instanceof BuiltInLoader;
        }

        @Shadow
        @LooksUp(LooksUp.CLASSES)
        public native Class<?> loadClass(String name);

        @Shadow
        @LooksUp(LooksUp.CLASSES)
        protected final native Class<?> findSystemClass(String name);

        @Shadow
        protected native Class<?> findClass(String name) throws ClassNotFoundException;

        /** Keeps no performance counters. */
        @Replace
        @LooksUp(LooksUp.CLASSES)
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> type = findLoadedClass0(name);
                try {
                    if (type == null) {
                        type = parent == null
                                ? findBootstrapClassOrNull(name)
                                : of(parent).loadClass(name, false);
                    }
                } catch (ClassNotFoundException notAbove) {
                    // It is this loader's turn.
                }
                return type != null ? type : findClass(name);
            }
        }

        @Shadow
        protected native Object getClassLoadingLock(String name);

        @Replace
        static Class<?> findBootstrapClassOrNull(String name) {
            return BuiltInLoader.findOrNull(null, name);
        }

        @Replace
        private Class<?> findLoadedClass0(String name) {
            return Definitions.findLoaded(self(), name);
        }

        @Replace
        protected final Class<?> defineClass(
                String name, byte[] bytes, int start, int length, ProtectionDomain domain) {
            return Definitions.define(self(), name, bytes, start, length, domain);
        }

        @Replace
        protected final Class<?> defineClass(
                String name, ByteBuffer buffer, ProtectionDomain domain) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            return defineClass(name, bytes, 0, bytes.length, domain);
        }

        @Shadow private ConcurrentHashMap<?, ?> classLoaderValueMap;

        @Replace
        synchronized ConcurrentHashMap<?, ?> createOrGetClassLoaderValueMap() {
            return classLoaderValueMap != null
                    ? classLoaderValueMap : (classLoaderValueMap = new ConcurrentHashMap<>());
        }

        @Replace
        private void initializeJavaAssertionMaps() {
            classAssertionStatus = new HashMap<>();
            packageAssertionStatus = new HashMap<>();
        }

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public native URL getResource(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public native Enumeration<URL> getResources(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public native Stream<URL> resources(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public native InputStream getResourceAsStream(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public static native URL getSystemResource(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public static native Enumeration<URL> getSystemResources(String name);

        @Shadow @OnUse(LOOK_UP) @OnConstants(CONSTANTS)
        public static native InputStream getSystemResourceAsStream(String name);

        @Shadow
        native Package definePackage(Class<?> type);

        @Replace
        public final Package getDefinedPackage(String name) {
            Objects.requireNonNull(name, "name cannot be null");
            return self() instanceof BuiltInLoader
                    ? Packages.named(self(), name) : ownPackage(name);
        }

        @Original("getDefinedPackage")
        private native Package ownPackage(String name);

        @Replace
        Stream<Package> packages() {
            return self() instanceof BuiltInLoader ? Packages.all(self()).stream() : ownPackages();
        }

        @Original("packages")
        private native Stream<Package> ownPackages();
    }

    @Patch("jdk.internal.loader.BootLoader")
    static final class Boot {
        @Replace
        public static ConcurrentHashMap<?, ?> getClassLoaderValueMap() {
            return BootValues.ALL;
        }

        @Replace
        public static Class<?> loadClassOrNull(String name) {
            return BuiltInLoader.findOrNull(null, name);
        }

        @Replace
        public static URL findResource(String name) {
            Resource resource = Resource.inJdk(name);
            return resource == null ? null : resource.url(name);
        }

        @Replace
        public static Enumeration<URL> findResources(String name) {
            URL url = findResource(name);
            return url == null
                    ? Collections.emptyEnumeration() : Collections.enumeration(List.of(url));
        }

        @Replace
        public static Package getDefinedPackage(String name) {
            return Packages.named(null, name);
        }

        @Replace
        public static Stream<Package> packages() {
            return Packages.all(null).stream();
        }
    }

    static final class BootValues {
        static final ConcurrentHashMap<?, ?> ALL = new ConcurrentHashMap<>();

        private BootValues() {}
    }

    @Patch("jdk.internal.loader.ClassLoaders")
    static final class BuiltIns {
        @Replace
        public static ClassLoader appClassLoader() {
            return BuiltInLoader.APPLICATION;
        }

        @Replace
        public static ClassLoader platformClassLoader() {
            return BuiltInLoader.PLATFORM;
        }
    }

    @Patch("java.lang.Thread")
    static final class Context {
        @Add private static final long MAIN_ID = 1;

        @Shadow private long tid;
        @Shadow private ClassLoader contextClassLoader;
        @Add private boolean hasChosenLoader;

        /** The main thread's field starts empty, so that most programs hold no loader. */
        @Replace
        public ClassLoader getContextClassLoader() {
            return tid == MAIN_ID && !hasChosenLoader
                    ? BuiltInLoader.APPLICATION : contextClassLoader;
        }

        @Replace
        public void setContextClassLoader(ClassLoader loader) {
            contextClassLoader = loader;
            hasChosenLoader = true;
        }
    }

    /** The search path of a {@code URLClassLoader}. */
    @Patch("jdk.internal.loader.URLClassPath")
    static final class SearchPath {
        @Add private List<URL> all;

        @Replace
        public SearchPath(
                URL[] urls, URLStreamHandlerFactory factory, AccessControlContext context) {
            all = new CopyOnWriteArrayList<>(List.of(urls));
        }

        @Replace
        public SearchPath(URL[] urls, AccessControlContext context) {
            this(urls, null, context);
        }

        @Replace
        public void addURL(URL url) {
            if (url != null && !all.contains(url)) {
                all.add(url);
            }
        }

        @Replace
        public URL[] getURLs() {
            return all.toArray(new URL[0]);
        }

        @Add
        List<URL> find(String name) {
            List<URL> found = new ArrayList<>();
            for (URL place : all) {
                URL url = findIn(place, name);
                if (url != null) {
                    found.add(url);
                }
            }
            return found;
        }

        @Add
        static URL findIn(URL place, String name) {
            try {
                String encoded = ParseUtil.encodePath(name, false);
                URL base = place.getPath().endsWith("/") ? place : new URL("jar:" + place + "!/");
                URL url = Build.isOpenWorld() && FileJars.isOne(place)
                        ? FileJars.into(place, encoded) : new URL(base, encoded);
                url.openStream().close();
                return url;
            } catch (IOException notHere) {
                return null;
            }
        }
    }

    @Patch("java.net.URLClassLoader")
    abstract static class OfUrls extends ClassLoader {
        @Shadow private SearchPath ucp;

        @Override
        @Replace
        @OnUse(LOOK_UP)
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String file = name.replace('.', '/').concat(".class");
            for (URL place : ucp.all) {
                URL url = SearchPath.findIn(place, file);
                if (url != null) {
                    try (InputStream stream = url.openStream()) {
                        byte[] bytes = stream.readAllBytes();
                        return defineClass(name, bytes, 0, bytes.length, domainAt(place));
                    } catch (IOException cause) {
                        throw new ClassNotFoundException(name, cause);
                    }
                }
            }
            throw new ClassNotFoundException(name);
        }

        @Add
        private ProtectionDomain domainAt(URL place) {
            return Build.isOpenWorld()
                    ? new ProtectionDomain(new CodeSource(place, (CodeSigner[]) null), null, this, null)
                    : null;
        }

        @Override
        @Replace
        @OnUse(LOOK_UP)
        public URL findResource(String name) {
            List<URL> found = ucp.find(name);
            return found.isEmpty() ? null : found.get(0);
        }

        @Override
        @Replace
        @OnUse(LOOK_UP)
        public Enumeration<URL> findResources(String name) {
            return Collections.enumeration(ucp.find(name));
        }

        @Override
        @Replace
        @OnUse(LOOK_UP)
        public InputStream getResourceAsStream(String name) {
            URL url = getResource(name);
            try {
                return url == null ? null : url.openStream();
            } catch (IOException unreadable) {
                return null;
            }
        }

        @Replace
        public void close() {
            ucp.all.clear();
        }
    }

    @Patch("java.security.ProtectionDomain")
    static final class Domain {
        /** There is no policy to add permissions. */
        @Replace
        private static boolean seeAllp() {
            return false;
        }
    }
}
