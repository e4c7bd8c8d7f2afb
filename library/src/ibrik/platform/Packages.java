package ibrik.platform;

import ibrik.patch.ReadOnly;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.AllPermission;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;

/**
 * Makes the {@code Package} and the {@code ProtectionDomain} of a class when they are first needed.
 */
public final class Packages {
    /** In the order that {@code ClassLoader.definePackage} takes them. */
    private static final String[] ATTRIBUTES = {
        "Specification-Title", "Specification-Version", "Specification-Vendor",
        "Implementation-Title", "Implementation-Version", "Implementation-Vendor", "Sealed",
    };
    private static final int SEALED = 6;

    private static Link<Package> made;
    private static Link<ProtectionDomain> domains;

    private Packages() {}

    /** For each jar, the attributes of its manifest's sections. The main one has no name. */
    private static final class Manifests {
        @ReadOnly
        static final Link<?>[] SECTIONS = new Link<?>[ClassPath.ENTRIES.length];

        static {
            for (int entry = 0; entry < SECTIONS.length; entry++) {
                byte[] bytes = ClassPath.isJar(entry)
                        ? Inputs.file(entry, JarFile.MANIFEST_NAME) : null;
                SECTIONS[entry] = bytes == null ? null : parse(bytes);
            }
        }

        /** Lines are joined as bytes, since one may be wrapped inside a character. */
        private static Link<String[]> parse(byte[] bytes) {
            String text = new String(bytes, StandardCharsets.ISO_8859_1).replace("\r\n", "\n");
            bytes = text.replace("\n ", "").getBytes(StandardCharsets.ISO_8859_1);
            Link<String[]> sections = null;
            String section = "";
            for (String line : new String(bytes, StandardCharsets.UTF_8).split("\n")) {
                int colon = line.indexOf(": ");
                String key = line.substring(0, Math.max(colon, 0));
                section = key.equalsIgnoreCase("Name") ? line.substring(colon + 2) : section;
                for (int index = 0; index < ATTRIBUTES.length; index++) {
                    if (key.equalsIgnoreCase(ATTRIBUTES[index])) {
                        if (sections == null || !sections.name.equals(section)) {
                            sections = new Link<>(section, new String[ATTRIBUTES.length], sections);
                        }
                        sections.value[index] = line.substring(colon + 2);
                    }
                }
            }
            return sections;
        }

        static String attribute(int entry, String section, int index) {
            Link<?> found = Link.find(SECTIONS[entry], section);
            String value = found == null ? null : ((String[]) found.value)[index];
            return value != null || section.isEmpty() ? value : attribute(entry, "", index);
        }
    }

    /** The packages of the class path, each with the first entry that has a class of it. */
    private static final class Known {
        @ReadOnly
        static final Link<Integer> ENTRIES;

        static {
            Link<Integer> found = null;
            for (int entry = 0; entry < ClassPath.ENTRIES.length; entry++) {
                for (String file : Inputs.files(entry)) {
                    if (file.endsWith(".class") && !file.startsWith("META-INF/")) {
                        String name = file.substring(0, Math.max(file.lastIndexOf('/'), 0));
                        name = name.replace('/', '.');
                        found = Link.find(found, name) != null
                                ? found : new Link<>(name, entry, found);
                    }
                }
            }
            ENTRIES = found;
        }
    }

    /** For a class of the image. */
    public static Package of(Class<?> type) {
        return define(type.getPackageName(), ClassPath.entryOf(type));
    }

    /** A package of a built-in loader, or of the boot loader for null. Null if it has none. */
    public static Package named(ClassLoader loader, String name) {
        if (loader == BuiltInLoader.APPLICATION) {
            Link<Integer> entry = Link.find(Known.ENTRIES, name);
            return entry == null ? null : define(name, entry.value);
        }
        int module = JdkModule.ofPackage(name);
        return module >= 0 && JdkModule.loader(module) == loader ? define(name, ~module) : null;
    }

    /** All of the class path's, and those of the JDK's that have been asked for. */
    public static synchronized List<Package> all(ClassLoader loader) {
        for (Link<Integer> known = Known.ENTRIES; known != null; known = known.next) {
            define(known.name, known.value);
        }
        of(Object.class);
        List<Package> all = new ArrayList<>();
        for (Link<Package> link = made; link != null; link = link.next) {
            if (named(loader, link.name) != null) {
                all.add(link.value);
            }
        }
        return all;
    }

    private static synchronized Package define(String name, int origin) {
        Link<Package> known = Link.find(made, name);
        if (known == null) {
            String[] values = new String[ATTRIBUTES.length];
            for (int index = 0; origin >= 0 && index < values.length; index++) {
                values[index] = Manifests.attribute(origin, name.replace('.', '/') + "/", index);
            }
            boolean isSealed = origin < 0 || "true".equalsIgnoreCase(values[SEALED]);
            Package fresh = ibrik.jdk.loading.PackagePatch.create(name, values, origin, isSealed);
            made = known = new Link<>(name, fresh, made);
        }
        return known.value;
    }

    /** Where the classes of an origin come from. */
    public static URL location(int origin) {
        return origin >= 0
                ? ClassPath.location(origin)
                : Urls.of("jrt", "/" + JdkModule.object(~origin).getName());
    }

    /** For a class of the image. */
    public static synchronized ProtectionDomain domainOf(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        URL location = loader == null ? null : location(ClassPath.entryOf(type));
        String key = String.valueOf(location);
        Link<ProtectionDomain> known = Link.find(domains, key);
        if (known == null) {
            Permissions permissions = new Permissions();
            ProtectionDomain domain;
            if (loader == null) {
                permissions.add(new AllPermission());
                domain = new ProtectionDomain(null, permissions);
            } else {
                CodeSource source = new CodeSource(location, (Certificate[]) null);
                domain = new ProtectionDomain(source, permissions, loader, null);
            }
            domains = known = new Link<>(key, domain, domains);
        }
        return known.value;
    }
}
