package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.Packages;
import ibrik.vm.Classes;
import ibrik.vm.Keep;
import java.net.URL;
import java.util.List;

/**
 * A package of the image keeps its origin, and makes a URL of that only when asked about its seal.
 */
@Patch("java.lang.Package")
public final class PackagePatch {
    @Add private boolean isSealedByOrigin;
    @Add private int origin;

    @Shadow
    PackagePatch(String name, String specificationTitle, String specificationVersion,
            String specificationVendor, String title, String version, String vendor, URL sealBase,
            ClassLoader loader) {}

    @Add
    public static Package create(String name, String[] values, int origin, boolean isSealed) {
        PackagePatch made = new PackagePatch(name, values[0], values[1], values[2], values[3],
                values[4], values[5], null, BuiltInLoader.APPLICATION);
        made.origin = origin;
        made.isSealedByOrigin = isSealed;
        return (Package) (Object) made;
    }

    @Shadow
    public native String getName();

    @Replace
    public boolean isSealed() {
        return isSealedByOrigin || hasSealBase();
    }

    @Original("isSealed")
    private native boolean hasSealBase();

    @Shadow private Versions versionInfo;

    @Replace
    public boolean isSealed(URL url) {
        return url.equals(isSealedByOrigin ? Packages.location(origin) : versionInfo.sealBase);
    }

    @Replace
    public static Package getPackage(String name) {
        Package own = Packages.named(BuiltInLoader.APPLICATION, name);
        own = own != null ? own : Packages.named(BuiltInLoader.PLATFORM, name);
        return own != null ? own : Packages.named(null, name);
    }

    @Replace
    public static Package[] getPackages() {
        List<Package> all = Packages.all(null);
        all.addAll(Packages.all(BuiltInLoader.PLATFORM));
        all.addAll(Packages.all(BuiltInLoader.APPLICATION));
        return all.toArray(new Package[0]);
    }

    /** {@code Object} stands in for a class with no annotations. */
    @Replace
    private Class<?> getPackageInfo() {
        Keep.matching("**.package-info");
        Class<?> found = Classes.find(getName().concat(".package-info"));
        return found != null ? found : Object.class;
    }

    @Patch("java.lang.Package$VersionInfo")
    static final class Versions {
        @Shadow URL sealBase;
    }
}
