package ibrik.platform;

import ibrik.files.Tree;
import ibrik.patch.OnUse;
import ibrik.patch.ReadOnly;
import ibrik.vm.Build;
import ibrik.vm.LeftOutError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;

/** A file or a folder, of the class path or of the JDK. */
public final class Resource {
    static final int JDK = -1;
    private static final int READ_ONLY = 0444;

    /** Those whose contents are in the image. Handlers add to them. */
    private static Link<Resource> kept;
    /** Whether the program can learn where a resource lies. */
    private static boolean hasUrls;

    private final int entry;
    /** That of a folder ends with a slash. */
    private final String name;
    /** Null if they were left out. */
    private final byte[] contents;

    private Resource(int entry, String name, byte[] contents) {
        this.entry = entry;
        this.name = name;
        this.contents = contents;
    }

    /** Tells a file that was left out from one that there is not, in four bytes a file. */
    private static final class Names {
        @ReadOnly
        static final int[][] HASHES = new int[ClassPath.ENTRIES.length][];

        static {
            for (int entry = 0; entry < HASHES.length; entry++) {
                String[] names = Inputs.files(entry);
                HASHES[entry] = new int[names.length];
                for (int index = 0; index < names.length; index++) {
                    HASHES[entry][index] = names[index].hashCode();
                }
            }
        }
    }

    static void keep(int entry, String name, byte[] contents) {
        kept = Inputs.freeze(new Link<>(name, new Resource(entry, name, contents), kept));
    }

    static Resource kept(int entry, String name) {
        Link<Resource> link = Link.find(kept, name);
        while (link != null && link.value.entry != entry) {
            link = Link.find(link.next, name);
        }
        return link == null ? null : link.value;
    }

    /** Null if the JDK has none, or no live code names it. */
    public static Resource inJdk(String name) {
        if (Build.isInitializingPlatform()) {
            byte[] contents = Inputs.jdkResource(name);
            return contents == null ? null : new Resource(JDK, name, contents);
        }
        return kept(JDK, name);
    }

    /** The first on the class path, or null. */
    static Resource first(String name) {
        Resource found = null;
        for (int entry = 0; found == null && entry < ClassPath.ENTRIES.length; entry++) {
            found = in(entry, name);
        }
        return found;
    }

    static Resource in(int entry, String name) {
        String plain = ClassPath.isJar(entry) ? name : withoutDots(name);
        if (plain == null) {
            return null;
        }
        Resource file = exactly(entry, plain);
        return file != null || plain.endsWith("/") ? file : exactly(entry, plain.concat("/"));
    }

    private static Resource exactly(int entry, String name) {
        int wanted = name.hashCode();
        boolean exists = name.isEmpty() && !ClassPath.isJar(entry);
        for (int hash : Names.HASHES[entry]) {
            exists |= hash == wanted;
        }
        if (!exists) {
            return null;
        }
        Resource found = kept(entry, name);
        if (found == null && Build.isInitializingPlatform()) {
            return new Resource(entry, name, ResourceKeeper.read(entry, name));
        }
        return found != null ? found : new Resource(entry, name, null);
    }

    /** Resolves {@code .} and {@code ..} as a file system does. Null if that leaves the folder. */
    private static String withoutDots(String name) {
        if (name.startsWith("/")) {
            return null;
        }
        String plain = "";
        for (int start = 0, end; start < name.length(); start = end) {
            int slash = name.indexOf('/', start);
            end = slash < 0 ? name.length() : slash + 1;
            String part = name.substring(start, slash < 0 ? end : slash);
            if (part.equals("..")) {
                if (plain.isEmpty()) {
                    return null;
                }
                plain = plain.substring(0, plain.lastIndexOf('/', plain.length() - 2) + 1);
            } else if (!part.isEmpty() && !part.equals(".")) {
                plain = plain.concat(name.substring(start, end));
            }
        }
        return plain;
    }

    byte[] contents() {
        if (contents == null) {
            throw new LeftOutError("The resource " + name, "--resources " + name);
        }
        return contents;
    }

    public InputStream open() {
        return new ByteArrayInputStream(contents()) {
            /** The JDK's hands its own array to the other stream, which might write to it. */
            @Override
            public long transferTo(java.io.OutputStream out) throws IOException {
                byte[] rest = readAllBytes();
                out.write(rest);
                return rest.length;
            }
        };
    }

    /** Puts what the image has of the class path's folders where their URLs say that it is. */
    public static void shipFolders() {
        for (Link<Resource> link = hasUrls ? kept : null; link != null; link = link.next) {
            Resource resource = link.value;
            if (resource.entry != JDK && !ClassPath.isJar(resource.entry)) {
                String path = ClassPath.FOLDER.substring(1) + ClassPath.ENTRIES[resource.entry]
                        + resource.name;
                if (path.endsWith("/")) {
                    Tree.ship(path.substring(0, path.length() - 1), null);
                } else {
                    Tree.ship(path, resource.contents, READ_ONLY);
                }
            }
        }
    }

    static void onUrl(Class<?> user, Object[] arguments) {
        hasUrls = true;
    }

    /** As with {@code java}, that of a folder ends with a slash only if the name asked for did. */
    @OnUse("ibrik.platform.Resource.onUrl")
    public URL url(String asked) {
        if (entry == JDK) {
            String packageName = name.substring(0, name.lastIndexOf('/')).replace('/', '.');
            return Urls.of("jrt", "/" + JdkModule.nameOfPackage(packageName) + "/" + name);
        }
        boolean hasExtraSlash = name.endsWith("/") && !asked.endsWith("/") && !asked.endsWith(".");
        String shown = hasExtraSlash ? name.substring(0, name.length() - 1) : name;
        String path = ClassPath.FOLDER.concat(ClassPath.ENTRIES[entry]);
        return ClassPath.isJar(entry)
                ? Urls.of("jar", "file:" + path + "!/" + shown)
                : Urls.of("file", path.concat(shown));
    }
}
