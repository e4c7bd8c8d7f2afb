package ibrik.security;

import ibrik.platform.Inputs;
import ibrik.security.Catalog.Maker;

/** The classes that a program's own providers name by constants, so that they need no {@code --keep}. */
public final class OwnServices {
    private static OwnServices first;

    private final String name;
    private final Maker maker;
    private final OwnServices next = first;

    private OwnServices(String name, Maker maker) {
        this.name = name;
        this.maker = maker;
    }

    /** Null if it is not one of them. */
    public static Maker find(String name) {
        OwnServices entry = first;
        while (entry != null && !entry.name.equals(name)) {
            entry = entry.next;
        }
        return entry == null ? null : entry.maker;
    }

    /** At build time, once the program makes a provider: the constants in the code of one class. */
    static void hear(Class<?> user, Object[] constants) {
        if (isJdk(user)) {
            return;
        }
        for (Object constant : constants) {
            Class<?> type = constant instanceof String text && text.indexOf(' ') < 0 ? Inputs.findClass(text)
                    : constant instanceof Class<?> named ? named : null;
            Maker maker = isService(type) && find(type.getName()) == null ? Catalog.makerOf(type) : null;
            if (maker != null) {
                first = new OwnServices(type.getName(), maker);
            }
        }
    }

    private static boolean isService(Class<?> type) {
        while (type != null && !(isJdk(type) && type.getName().endsWith("Spi"))) {
            type = type.getSuperclass();
        }
        return type != null;
    }

    private static boolean isJdk(Class<?> type) {
        String name = type.getName();
        return name.startsWith("java.") || name.startsWith("javax.") || name.startsWith("sun.")
                || name.startsWith("com.sun.") || name.startsWith("jdk.") || name.startsWith("ibrik.");
    }
}
