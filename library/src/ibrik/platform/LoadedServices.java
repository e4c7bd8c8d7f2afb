package ibrik.platform;

import ibrik.vm.Loaded;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** The providers that a loader of an open world lists among its resources, after those of the image. */
final class LoadedServices implements Iterator<ServiceLoader.Provider<?>> {
    private final Class<?> service;
    private final ClassLoader loader;
    private final Iterator<ServiceLoader.Provider<?>> builtIn;
    private final HashSet<String> seen = new HashSet<>();
    /** What is left of the file in hand. */
    private final ArrayList<String> names = new ArrayList<>();
    private Enumeration<URL> files;
    private ServiceLoader.Provider<?> next;

    LoadedServices(Class<?> service, ClassLoader loader, Iterator<ServiceLoader.Provider<?>> builtIn) {
        this.service = service;
        this.loader = loader;
        this.builtIn = builtIn;
    }

    @Override
    public boolean hasNext() {
        if (next == null && builtIn.hasNext()) {
            next = builtIn.next();
            seen.add(next.type().getName());
        }
        while (next == null && (!names.isEmpty() || readNextFile())) {
            if (!names.isEmpty()) {
                next = provider(names.remove(0));
            }
        }
        return next != null;
    }

    @Override
    public ServiceLoader.Provider<?> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        ServiceLoader.Provider<?> provider = next;
        next = null;
        return provider;
    }

    private boolean readNextFile() {
        try {
            files = files != null ? files : loader.getResources(Services.FOLDER + service.getName());
            if (!files.hasMoreElements()) {
                return false;
            }
            URL url = files.nextElement();
            try (InputStream stream = url.openStream()) {
                String text = new String(stream.readAllBytes(), StandardCharsets.UTF_8);
                parse(url, text.replace("\r\n", "\n").replace('\r', '\n') + "\n");
            }
            return true;
        } catch (IOException cause) {
            throw error("Error accessing configuration file", cause);
        }
    }

    private void parse(URL url, String text) {
        ArrayList<String> listed = new ArrayList<>();
        for (int start = 0, number = 1, end; (end = text.indexOf('\n', start)) >= 0; start = end + 1, number++) {
            String line = text.substring(start, end) + "#";
            String name = line.substring(0, line.indexOf('#')).trim();
            String fault = name.isEmpty() ? null : Services.faultOfName(name);
            if (fault != null) {
                throw error(url + ":" + number + fault, null);
            } else if (!name.isEmpty() && seen.add(name)) {
                listed.add(name);
            }
        }
        names.addAll(listed);
    }

    private ServiceLoader.Provider<?> provider(String name) {
        try {
            Class<?> type = Loaded.forName(loader, name);
            if (!service.isAssignableFrom(type)) {
                throw error(name + " not a subtype", null);
            }
            return new Provider(type.getConstructor());
        } catch (ClassNotFoundException absent) {
            throw error("Provider " + name + " not found", null);
        } catch (NoSuchMethodException cause) {
            throw error(name + " Unable to get public no-arg constructor", cause);
        }
    }

    private ServiceConfigurationError error(String message, Throwable cause) {
        return new ServiceConfigurationError(service.getName() + ": " + message, cause);
    }

    private final class Provider implements ServiceLoader.Provider<Object> {
        private final Constructor<?> constructor;

        Provider(Constructor<?> constructor) {
            this.constructor = constructor;
        }

        @Override
        public Class<?> type() {
            return constructor.getDeclaringClass();
        }

        @Override
        public Object get() {
            try {
                return constructor.newInstance();
            } catch (ReflectiveOperationException | LinkageError failure) {
                throw error("Provider " + type().getName() + " could not be instantiated",
                        failure instanceof InvocationTargetException thrown ? thrown.getCause() : failure);
            }
        }
    }
}
