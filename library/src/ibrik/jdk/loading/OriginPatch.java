package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.JdkModule;
import ibrik.platform.Packages;
import ibrik.platform.Resource;
import ibrik.vm.Build;
import ibrik.vm.Loaded;
import java.io.InputStream;
import java.net.URL;
import java.security.ProtectionDomain;

/** Where a class comes from: its loader, module, package, domain and the resources beside it. */
@Patch("java.lang.Class")
public final class OriginPatch {
    /**
     * The index of its class path entry, or the complement of its module's. The builder fills it.
     */
    @Add private int origin;
    /** Null for the classes of the image. */
    @Shadow private ClassLoader classLoader;
    @Shadow private Class<?> componentType;

    @Shadow
    private native String resolveName(String name);

    @Add
    public static int originOf(Class<?> type) {
        return ((OriginPatch) (Object) type).element().origin;
    }

    @Add
    private OriginPatch element() {
        return componentType == null ? this : ((OriginPatch) (Object) componentType).element();
    }

    @Add
    private Class<?> type() {
        return (Class<?>) (Object) this;
    }

    @Replace
    ClassLoader getClassLoader0() {
        OriginPatch element = element();
        if (element.classLoader != null) {
            return element.classLoader;
        }
        return element.origin >= 0 ? BuiltInLoader.APPLICATION : JdkModule.loader(~element.origin);
    }

    @Replace
    public ClassLoader getClassLoader() {
        return getClassLoader0();
    }

    @Replace
    public Module getModule() {
        OriginPatch element = element();
        return element.classLoader == null && element.origin < 0
                ? JdkModule.object(~element.origin)
                : getClassLoader0().getUnnamedModule();
    }

    @Replace
    public Package getPackage() {
        if (type().isArray() || type().isPrimitive()) {
            return null;
        }
        return classLoader == null || classLoader instanceof BuiltInLoader
                ? Packages.of(type())
                : LoaderPatches.Loader.of(classLoader).definePackage(type());
    }

    @Replace
    ProtectionDomain protectionDomain() {
        ClassLoader definer = element().classLoader;
        if (Build.isOpenWorld() && Loaded.isCustom(definer)) {
            return Loaded.domainOf(element().type());
        }
        return definer == null
                ? Packages.domainOf(type()) : new ProtectionDomain(null, null, definer, null);
    }

    @Replace
    public Object[] getSigners() {
        return null;
    }

    @Replace
    @OnUse("ibrik.platform.ResourceKeeper.onLookUp")
    @OnConstants("ibrik.platform.ResourceKeeper.onConstants")
    public InputStream getResourceAsStream(String name) {
        String whole = resolveName(name);
        if (element().classLoader != null || element().origin >= 0) {
            return getClassLoader0().getResourceAsStream(whole);
        }
        Resource resource = Resource.inJdk(whole);
        return resource == null ? null : resource.open();
    }

    @Replace
    @OnUse("ibrik.platform.ResourceKeeper.onLookUp")
    @OnConstants("ibrik.platform.ResourceKeeper.onConstants")
    public URL getResource(String name) {
        ClassLoader loader = getClassLoader0();
        return (loader != null ? loader : BuiltInLoader.PLATFORM).getResource(resolveName(name));
    }
}
