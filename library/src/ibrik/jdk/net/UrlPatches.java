package ibrik.jdk.net;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.Resource;
import ibrik.platform.Urls;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** URLs parse as in the JDK, and {@link Urls} opens them. No host name is ever looked up. */
final class UrlPatches {
    private UrlPatches() {}

    @Patch("java.net.URL")
    static final class Url {
        @Replace
        private static URLStreamHandler lookupViaProperty(String protocol) {
            return null;
        }

        @Replace
        private static URLStreamHandler lookupViaProviders(String protocol) {
            return null;
        }

        @Replace
        boolean isBuiltinStreamHandler(URLStreamHandler handler) {
            return handler.getClass().getClassLoader() == null;
        }
    }

    @Patch("java.net.URL$DefaultFactory")
    static final class Factory {
        @Replace
        public URLStreamHandler createURLStreamHandler(String protocol) {
            return switch (protocol) {
                case "file" -> (URLStreamHandler) (Object) new OfFiles();
                case "jar" -> (URLStreamHandler) (Object) new OfJars();
                default -> Urls.handler(protocol);
            };
        }
    }

    @Patch("java.net.URLStreamHandler")
    abstract static class Handler {
        @Replace
        protected InetAddress getHostAddress(URL url) {
            return null;
        }
    }

    @Patch("sun.net.www.protocol.file.Handler")
    static class OfFiles {
        @Shadow
        OfFiles() {}

        @Replace
        public URLConnection openConnection(URL url, java.net.Proxy proxy) throws IOException {
            return Urls.open(url);
        }
    }

    @Patch("sun.net.www.protocol.jar.Handler")
    static class OfJars {
        @Shadow
        OfJars() {}

        @Replace
        protected URLConnection openConnection(URL url) throws IOException {
            return Urls.open(url);
        }
    }

    @Patch("java.net.URLConnection")
    abstract static class Connection {
        @Shadow
        public native InputStream getInputStream();

        /** There are no content handlers, so all content is a stream. */
        @Replace
        public Object getContent() {
            return getInputStream();
        }
    }

    @Patch("sun.net.www.MimeTable")
    static final class MimeTypes {
        /** The JDK's table, from file name extensions, without the files that could add to it. */
        @Replace
        public static java.net.FileNameMap loadTable() {
            return name -> {
                String bare = name.substring(0, (name + "#").indexOf('#'));
                return Extensions.TYPES.get(bare.substring(Math.max(bare.lastIndexOf('.'), 0))
                        .toLowerCase(Locale.ROOT));
            };
        }
    }

    static final class Extensions {
        static final Map<String, String> TYPES = new HashMap<>();

        static {
            Properties table = new Properties();
            try {
                table.load(Resource.inJdk("sun/net/www/content-types.properties").open());
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
            for (String type : table.stringPropertyNames()) {
                for (String attribute : table.getProperty(type).split(";")) {
                    String[] pair = attribute.trim().split("=");
                    for (String extension : pair[0].equals("file_extensions")
                            ? pair[1].split(",") : new String[0]) {
                        TYPES.put(extension.trim(), type);
                    }
                }
            }
        }

        private Extensions() {}
    }
}
