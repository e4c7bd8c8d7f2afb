package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.Bundles;
import ibrik.vm.Callers;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.ResourceBundle;

/** The JDK's search and cache. Every bundle is looked up as if by code in no named module. */
@Patch("java.util.ResourceBundle")
abstract class BundlePatch {
    @Add private static final String LOAD = "ibrik.platform.Bundles$Keeper.onLoad";
    @Add private static final String CONSTANTS = "ibrik.platform.Bundles$Keeper.onConstants";

    @Shadow
    private static native ResourceBundle getBundleImpl(
            Module caller, Module module, String name, Locale locale, Search control);

    @Add
    private static ResourceBundle find(
            String name, Locale locale, ClassLoader loader, Search control) {
        Module module = loader.getUnnamedModule();
        return getBundleImpl(module, module, name, locale, control);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name) {
        return find(name, Locale.getDefault(), Callers.loaderOfAsker(), Search.INSTANCE);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Search control) {
        return find(name, Locale.getDefault(), Callers.loaderOfAsker(), control);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Locale locale) {
        return find(name, locale, Callers.loaderOfAsker(), Search.INSTANCE);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Module module) {
        return find(name, Locale.getDefault(), loaderFor(module), Search.INSTANCE);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Locale locale, Module module) {
        return find(name, locale, loaderFor(module), Search.INSTANCE);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Locale locale, Search control) {
        return find(name, locale, Callers.loaderOfAsker(), control);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(String name, Locale locale, ClassLoader loader) {
        return find(name, locale, loader, Search.INSTANCE);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ResourceBundle getBundle(
            String name, Locale locale, ClassLoader loader, Search control) {
        return find(name, locale, loader, control);
    }

    @Add
    private static ClassLoader loaderFor(Module module) {
        return module.isNamed() ? BuiltInLoader.PLATFORM : module.getClassLoader();
    }

    @Replace
    public static void clearCache() {
        ResourceBundle.clearCache(Callers.loaderOfAsker());
    }

    /** Serves named modules, which never reach it. */
    @Replace
    private static ResourceBundle loadBundle(
            Key key, List<String> formats, Search control, Module module, Module caller) {
        return null;
    }

    @Patch("java.util.ResourceBundle$CacheKey")
    static final class Key {}

    @Patch("java.util.ResourceBundle$Control")
    static class Search {
        @Shadow static Search INSTANCE;

        @Shadow
        public native String toBundleName(String name, Locale locale);

        @Replace
        public ResourceBundle newBundle(
                String name, Locale locale, String format, ClassLoader loader, boolean reload)
                throws IOException {
            return Bundles.load(toBundleName(name, locale), format, Objects.requireNonNull(loader));
        }

        /** Nothing in the image changes. */
        @Replace
        public boolean needsReload(String name, Locale locale, String format, ClassLoader loader,
                ResourceBundle bundle, long loadTime) {
            Objects.requireNonNull(bundle);
            return false;
        }
    }
}
