package ibrik.vm.app;

import ibrik.app.AppException;
import ibrik.app.AppException.Reason;
import ibrik.platform.BuiltInLoader;
import ibrik.vm.Items;
import ibrik.vm.Loaded;
import ibrik.vm.Precompiled;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import sun.net.www.ParseUtil;

/**
 * The classes and resources of one run of an app. Making it verifies the main class, and those that the
 * machine code names. The others wait until they are used.
 */
final class AppLoader extends ClassLoader {
    final Image image;
    EntryPoint entryPoint;
    /** Null until it is started. */
    volatile Run run;

    private AppLoader(Image image) {
        super(image.name, BuiltInLoader.APPLICATION);
        this.image = image;
        setDefaultAssertionStatus(false);
        for (String word : image.assertions) {
            switchAssertions(word);
        }
        Swaps.consider(this);
    }

    static AppLoader of(Image image) {
        AppLoader loader = new AppLoader(image);
        try {
            Throwable failure = image.code.hasNext() ? Precompiled.map(loader, image.code) : null;
            if (failure != null) {
                Registry.say("the app " + image.name + " does without its machine code, since a class"
                        + " cannot be initialized as on the host: " + failure);
                loader = new AppLoader(image);
            }
        } catch (LinkageError | SecurityException cause) {
            throw loader.invalid("has a class that is refused", cause);
        }
        loader.entryPoint = new EntryPoint(loader);
        return loader;
    }

    /** The app's loader behind one that the app may have made, or null. */
    static AppLoader behind(ClassLoader loader) {
        for (; Loaded.isCustom(loader); loader = loader.getClass().getClassLoader()) {
            for (ClassLoader above = loader; above != null; above = above.getParent()) {
                if (above instanceof AppLoader own) {
                    return own;
                }
            }
        }
        return null;
    }

    /** Takes a word such as {@code -ea}, {@code -da:p.C} or {@code -ea:p...}. */
    private void switchAssertions(String word) {
        boolean enables = word.startsWith("-e");
        String scope = word.indexOf(':') < 0 ? "" : word.substring(word.indexOf(':') + 1).replace('/', '.');
        if (scope.isEmpty()) {
            setDefaultAssertionStatus(enables);
        } else if (scope.endsWith("...")) {
            setPackageAssertionStatus(
                    scope.length() == 3 ? null : scope.substring(0, scope.length() - 3), enables);
        } else {
            setClassAssertionStatus(scope, enables);
        }
    }

    AppException invalid(String predicate, Throwable cause) {
        String fault = "the app " + image.name + " " + predicate + (cause == null ? "" : ": " + cause);
        AppException exception = new AppException(Reason.INVALID,
                fault.contains("; ") ? fault : fault + "; compile it and build it again");
        exception.initCause(cause);
        return exception;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        List<Items> found = name.indexOf('/') < 0 ? files(name.replace('.', '/') + ".class") : List.of();
        if (found.isEmpty()) {
            throw new ClassNotFoundException(name);
        }
        Items file = found.get(0);
        return defineClass(name, file.bytes, file.start(), file.end - file.start());
    }

    @Override
    protected URL findResource(String name) {
        return files(name).isEmpty() ? null : url(name, 0);
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        List<URL> urls = new ArrayList<>();
        for (int index = 0; index < files(name).size(); index++) {
            urls.add(url(name, index));
        }
        return Collections.enumeration(urls);
    }

    private List<Items> files(String name) {
        return image.files.getOrDefault(name, List.of());
    }

    /** As in {@code app:/name}. Further files of one name have their number as the fragment. */
    private URL url(String name, int index) {
        try {
            String path = "/" + ParseUtil.encodePath(name, false) + (index == 0 ? "" : "#" + index);
            return new URL("app", null, -1, path, new Handler(image));
        } catch (MalformedURLException impossible) {
            throw new InternalError(impossible);
        }
    }

    /** It has the image, so that a URL that outlasts the run keeps no class alive. */
    private static final class Handler extends URLStreamHandler {
        private final Image image;

        Handler(Image image) {
            this.image = image;
        }

        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            String path = ParseUtil.decode(url.getPath());
            List<Items> found = path.startsWith("/") ? image.files.get(path.substring(1)) : null;
            if (found == null) {
                throw new FileNotFoundException(url.toString());
            }
            int index = found.size() - 1;
            while (index > 0 && !Integer.toString(index).equals(url.getRef())) {
                index--;
            }
            return new Connection(url, found.get(index));
        }
    }

    private static final class Connection extends URLConnection {
        private final Items file;

        Connection(URL url, Items file) {
            super(url);
            this.file = file;
        }

        @Override
        public void connect() {
            connected = true;
        }

        @Override
        public InputStream getInputStream() {
            return new ByteArrayInputStream(file.bytes, file.start(), file.end - file.start());
        }

        @Override
        public long getContentLengthLong() {
            return file.end - file.start();
        }
    }
}
