package ibrik.platform;

import ibrik.vm.Hooks;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Collections;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import sun.net.www.ParseUtil;

/** Opens {@code file:}, {@code jar:} and {@code jrt:} URLs. Those of networks only parse. */
public final class Urls {
    private Urls() {}

    static URL of(String protocol, String path) {
        try {
            return new URL(protocol, "", ParseUtil.encodePath(path, false));
        } catch (MalformedURLException impossible) {
            throw new InternalError(impossible);
        }
    }

    /** For the protocols other than {@code file} and {@code jar}, or null. */
    public static URLStreamHandler handler(String protocol) {
        return switch (protocol) {
            case "http" -> new Protocol(80);
            case "https" -> new Protocol(443);
            case "ftp" -> new Protocol(21);
            case "jrt", "mailto" -> new Protocol(-1);
            default -> null;
        };
    }

    public static URLConnection open(URL url) throws IOException {
        return switch (url.getProtocol()) {
            case "file", "jrt" -> new ToFile(url);
            case "jar" -> new ToJar(url);
            default -> throw new java.net.UnknownServiceException(
                    "Connecting to " + url + " is not supported by ibrik, which has no network");
        };
    }

    /** What a path names on the class path. Null if it lies outside. */
    private static Resource onClassPath(String path) throws FileNotFoundException {
        if (!path.startsWith(ClassPath.FOLDER)) {
            return null;
        }
        for (int entry = 0; entry < ClassPath.ENTRIES.length; entry++) {
            String start = ClassPath.FOLDER + ClassPath.ENTRIES[entry]
                    + (ClassPath.isJar(entry) ? "!/" : "");
            if (path.startsWith(start)) {
                return existing(Resource.in(entry, path.substring(start.length())), path);
            }
        }
        return existing(null, path);
    }

    private static Resource existing(Resource resource, String path) throws FileNotFoundException {
        if (resource == null) {
            throw new FileNotFoundException(path + " (No such file or directory)");
        }
        return resource;
    }

    private static String contentType(URL url) {
        String type = URLConnection.guessContentTypeFromName(url.getPath());
        return type != null ? type : "content/unknown";
    }

    private static final class Protocol extends URLStreamHandler {
        private final int defaultPort;

        Protocol(int defaultPort) {
            this.defaultPort = defaultPort;
        }

        @Override
        protected int getDefaultPort() {
            return defaultPort;
        }

        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            return open(url);
        }
    }

    private static final class ToFile extends URLConnection {
        private InputStream stream;

        ToFile(URL url) {
            super(url);
        }

        @Override
        public void connect() throws IOException {
            if (!connected) {
                String path = ParseUtil.decode(url.getPath());
                Resource resource = url.getProtocol().equals("jrt")
                        ? existing(Resource.inJdk(path.substring(path.indexOf('/', 1) + 1)), path)
                        : onClassPath(path);
                stream = resource != null
                        ? resource.open()
                        : new BufferedInputStream(new FileInputStream(path));
                connected = true;
            }
        }

        @Override
        public InputStream getInputStream() throws IOException {
            connect();
            return stream;
        }

        @Override
        public long getContentLengthLong() {
            try (InputStream fresh = url.openStream()) {
                return fresh.available();
            } catch (IOException absent) {
                return 0;
            }
        }

        @Override
        public String getContentType() {
            return contentType(url);
        }
    }

    private static final class ToJar extends JarURLConnection {
        ToJar(URL url) throws MalformedURLException {
            super(url);
        }

        private Resource find(String name) throws IOException {
            URL jar = getJarFileURL();
            Resource resource = jar.getProtocol().equals("file")
                    ? onClassPath(ParseUtil.decode(jar.getPath()) + "!/" + name)
                    : null;
            if (resource == null) {
                throw Hooks.unsupported("A URL into " + jar + ", which is not on the class path,");
            }
            return resource;
        }

        @Override
        public void connect() throws IOException {
            if (getEntryName() != null) {
                find(getEntryName());
            }
            connected = true;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            if (getEntryName() == null) {
                throw new IOException("no entry name specified");
            }
            return find(getEntryName()).open();
        }

        @Override
        public long getContentLengthLong() {
            try {
                return getInputStream().available();
            } catch (IOException absent) {
                return -1;
            }
        }

        @Override
        public String getContentType() {
            return contentType(url);
        }

        @Override
        public Manifest getManifest() throws IOException {
            URL manifest = new URL(url, "/" + JarFile.MANIFEST_NAME);
            boolean exists = Collections.list(
                    BuiltInLoader.APPLICATION.getResources(JarFile.MANIFEST_NAME)).contains(
                            manifest);
            return exists ? new Manifest(manifest.openStream()) : null;
        }

        @Override
        public JarFile getJarFile() {
            throw Hooks.unsupported("Opening a jar of the class path as a JarFile");
        }
    }
}
