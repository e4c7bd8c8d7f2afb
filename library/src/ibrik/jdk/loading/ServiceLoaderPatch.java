package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.Services;
import ibrik.vm.Build;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;

/** The JDK's iterators, caching and streams, over providers that were found at build time. */
@Patch("java.util.ServiceLoader")
final class ServiceLoaderPatch {
    @Add private static final String LOAD = "ibrik.platform.Services$Keeper.onLoad";
    @Add private static final String CONSTANTS = "ibrik.platform.Services$Keeper.onConstants";

    @Shadow private Class<?> service;
    @Shadow private ClassLoader loader;
    @Shadow private List<Object> instantiatedProviders;
    @Shadow private List<Object> loadedProviders;

    @Add
    private ServiceLoaderPatch(Class<?> service, ClassLoader loader) {
        this.service = Objects.requireNonNull(service);
        this.loader = loader;
        instantiatedProviders = new ArrayList<>();
        loadedProviders = new ArrayList<>();
    }

    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ServiceLoaderPatch load(Class<?> service) {
        ClassLoader loader =
                Build.isInitializingPlatform()
                        ? null : Thread.currentThread().getContextClassLoader();
        return new ServiceLoaderPatch(service, loader != null ? loader : BuiltInLoader.APPLICATION);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ServiceLoaderPatch load(Class<?> service, ClassLoader loader) {
        return new ServiceLoaderPatch(service, loader != null ? loader : BuiltInLoader.APPLICATION);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ServiceLoaderPatch loadInstalled(Class<?> service) {
        return new ServiceLoaderPatch(service, BuiltInLoader.PLATFORM);
    }

    @Replace @OnUse(LOAD) @OnConstants(CONSTANTS)
    public static ServiceLoaderPatch load(ModuleLayer layer, Class<?> service) {
        Objects.requireNonNull(layer);
        return new ServiceLoaderPatch(service, BuiltInLoader.PLATFORM);
    }

    @Replace
    private Iterator<ServiceLoader.Provider<?>> newLookupIterator() {
        return Services.lookUp(service, loader);
    }
}
