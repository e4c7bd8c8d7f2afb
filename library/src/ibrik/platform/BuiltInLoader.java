package ibrik.platform;

import ibrik.patch.OnUse;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;

/** The loaders of the class path and of the JDK's upper modules. Their classes are in the image. */
public final class BuiltInLoader extends ClassLoader {
    public static final BuiltInLoader PLATFORM = new BuiltInLoader("platform", null);
    public static final BuiltInLoader APPLICATION = new BuiltInLoader("app", PLATFORM);

    private BuiltInLoader(String name, ClassLoader parent) {
        super(name, parent);
    }

    /** A class of the image that a built-in loader, or the boot loader for null, would find. */
    public static Class<?> findOrNull(ClassLoader loader, String name) {
        try {
            Class<?> type = name.startsWith("[") ? null : Class.forName(name, false, APPLICATION);
            return type != null && delegatesTo(loader, type.getClassLoader()) ? type : null;
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    static boolean delegatesTo(ClassLoader loader, ClassLoader ancestor) {
        while (loader != null && loader != ancestor) {
            loader = loader.getParent();
        }
        return loader == ancestor;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> type = findOrNull(this, name);
        if (type == null) {
            throw new ClassNotFoundException(name);
        }
        return type;
    }

    @Override
    protected URL findResource(String name) {
        Resource resource = this == APPLICATION ? Resource.first(name) : null;
        return resource == null ? null : resource.url(name);
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        List<URL> found = new ArrayList<>();
        for (int entry = 0; this == APPLICATION && entry < ClassPath.ENTRIES.length; entry++) {
            Resource resource = Resource.in(entry, name);
            if (resource != null) {
                found.add(resource.url(name));
            }
        }
        return Collections.enumeration(found);
    }

    /** Goes by no URL, so that reading a resource does not bring those into the image. */
    @Override
    @OnUse("ibrik.platform.ResourceKeeper.onLookUp")
    public InputStream getResourceAsStream(String name) {
        Resource resource = Resource.inJdk(Objects.requireNonNull(name));
        if (resource == null && this == APPLICATION) {
            resource = Resource.first(name);
        }
        return resource == null ? null : resource.open();
    }
}
