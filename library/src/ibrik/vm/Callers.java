package ibrik.vm;

import ibrik.patch.Cold;
import ibrik.platform.BuiltInLoader;
import ibrik.vm.reflect.Uses;

/**
 * Finds on the stack the class that called a caller-sensitive method. The builder keeps the name of
 * each class of the application that has such a call. Any class of the JDK counts as {@code Object}.
 */
public final class Callers {
    private Callers() {}

    /** The caller of the method that asks. At build time the builder answers for this itself. */
    public static Class<?> ofAsker() {
        return find(1);
    }

    /** Where that caller looks for things by name, if it does not say. */
    public static ClassLoader loaderOfAsker() {
        ClassLoader loader = Build.isOpenWorld() ? ofAsker().getClassLoader() : null;
        return Loaded.isCustom(loader) ? loader : BuiltInLoader.APPLICATION;
    }

    /** The innermost caller that is no part of reflection itself. */
    public static Class<?> ofReflection() {
        return find(0);
    }

    @Cold
    private static Class<?> find(int framesToSkip) {
        Uses.asksForCaller();
        for (int position : StackTraces.capture()) {
            for (; position != 0; position = StackTraces.follow(position, StackTraces.CALLER)) {
                int method = StackTraces.follow(position, StackTraces.METHOD);
                String owner = StackTraces.text(method, StackTraces.CLASS_NAME);
                if (StackTraces.isRuntime(owner) || owner.startsWith("jdk.internal.reflect.")
                        || framesToSkip-- > 0 || isMachinery(owner)) {
                    continue;
                }
                boolean isHidden = StackTraces.has(method, Layout.METHOD_HIDDEN);
                Class<?> loaded = Build.isOpenWorld() ? Loaded.classOfMethod(method) : null;
                if (loaded != null) {
                    return loaded.isHidden() ? loaded.getNestHost() : loaded;
                }
                Class<?> caller = Classes.find(isHidden ? host(owner) : owner);
                return caller != null ? caller : Object.class;
            }
        }
        return Object.class;
    }

    private static boolean isMachinery(String owner) {
        return owner.startsWith("java.lang.reflect.") || owner.startsWith("java.lang.invoke.")
                || owner.equals("java.lang.Class");
    }

    /** A generated class, such as a lambda's, calls on behalf of the class that it is named for. */
    private static String host(String generated) {
        int end = generated.lastIndexOf("$$");
        return end < 0 ? generated : generated.substring(0, end);
    }
}
