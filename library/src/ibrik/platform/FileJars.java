package ibrik.platform;

import ibrik.vm.Hooks;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import sun.net.www.ParseUtil;

/** Opens the URLs that a {@code URLClassLoader} makes into a jar of the file system. */
public final class FileJars extends URLStreamHandler {
    private FileJars() {}

    public static boolean isOne(URL place) {
        return place.getProtocol().equals("file") && !place.getPath().endsWith("/")
                && !place.getPath().startsWith(ClassPath.FOLDER);
    }

    public static URL into(URL jar, String encodedName) throws IOException {
        return new URL("jar", "", -1, jar + "!/" + encodedName, new FileJars());
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        return new JarURLConnection(url) {
            @Override
            public void connect() {}

            @Override
            public InputStream getInputStream() throws IOException {
                try (ZipFile jar = new ZipFile(ParseUtil.decode(getJarFileURL().getPath()))) {
                    ZipEntry entry = getEntryName() == null ? null : jar.getEntry(getEntryName());
                    if (entry == null) {
                        throw new FileNotFoundException(url.toString());
                    }
                    return new ByteArrayInputStream(jar.getInputStream(entry).readAllBytes());
                }
            }

            @Override
            public JarFile getJarFile() {
                throw Hooks.unsupported("Opening a jar: URL as a JarFile");
            }
        };
    }
}
