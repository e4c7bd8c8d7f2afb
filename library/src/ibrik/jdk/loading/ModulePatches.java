package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.platform.JdkModule;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.module.ModuleDescriptor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The JDK's modules, in one layer that never changes, and an unnamed module for each loader. */
public final class ModulePatches {
    private ModulePatches() {}

    static Module unnamed(ClassLoader loader) {
        return (Module) (Object) new Modular(loader, null, false);
    }

    public static Module named(ClassLoader loader, JdkModule declared) {
        return (Module) (Object) new Modular(loader, declared, true);
    }

    public static Set<String> bootModules() {
        return LoaderMap.bootModules;
    }

    @Patch("jdk.internal.module.ModuleLoaderMap$Modules")
    static final class LoaderMap {
        @Shadow static Set<String> bootModules;
    }

    @Patch("java.lang.Module")
    static final class Modular {
        @Shadow private ClassLoader loader;
        @Shadow private String name;
        @Add private final JdkModule declared;
        @Add private ModuleDescriptor described;

        @Add
        Modular(ClassLoader loader, JdkModule declared, boolean isNamed) {
            this.loader = loader;
            this.declared = declared;
            this.name = isNamed ? declared.name : null;
        }

        @Shadow public native boolean isNamed();
        @Shadow public native String getName();
        @Shadow public native ClassLoader getClassLoader();
        @Override @Shadow public native String toString();

        @Replace
        public synchronized ModuleDescriptor getDescriptor() {
            if (described == null && declared != null) {
                described = declared.describe();
            }
            return described;
        }

        @Replace
        public ModuleLayer getLayer() {
            return declared == null ? null : ModuleLayer.boot();
        }

        @Replace
        public Set<String> getPackages() {
            if (declared != null) {
                return declared.packages();
            }
            Set<String> names = new HashSet<>();
            for (Package each : loader.getDefinedPackages()) {
                names.add(each.getName());
            }
            return names;
        }

        @Replace
        public boolean canRead(Modular other) {
            String wanted = other.name;
            return declared == null || other == this || (wanted != null && declared.reads(wanted));
        }

        @Replace
        public boolean canUse(Class<?> service) {
            String wanted = service.getName();
            return declared == null || declared.uses(wanted);
        }

        @Replace
        public boolean isExported(String packageName) {
            Objects.requireNonNull(packageName);
            return declared == null || declared.exports(packageName, null);
        }

        @Replace
        public boolean isOpen(String packageName) {
            Objects.requireNonNull(packageName);
            return declared == null || declared.opens(packageName, null);
        }

        @Replace
        public boolean isExported(String packageName, Modular other) {
            return isOpen(packageName, other) || declared.exports(packageName, other.name);
        }

        @Replace
        public boolean isOpen(String packageName, Modular other) {
            Objects.requireNonNull(packageName);
            String target = other.name;
            return declared == null
                    || (other == this
                    ? declared.has(packageName) : declared.opens(packageName, target));
        }

        /** Only a module's own code may change it, and the JDK's does not. */
        @Add
        private Modular unchanged(Object argument) {
            Objects.requireNonNull(argument);
            if (declared != null) {
                throw new IllegalCallerException("the caller is not " + this);
            }
            return this;
        }

        @Replace
        public Modular addReads(Modular other) {
            return unchanged(other);
        }

        @Replace
        public Modular addExports(String packageName, Modular other) {
            return unchanged(other);
        }

        @Replace
        public Modular addOpens(String packageName, Modular other) {
            return isOpen(packageName) ? this : unchanged(other);
        }

        @Replace
        public Modular addUses(Class<?> service) {
            return unchanged(service);
        }

        @Replace
        @OnUse("ibrik.platform.ResourceKeeper.onLookUp")
        @OnConstants("ibrik.platform.ResourceKeeper.onConstants")
        public InputStream getResourceAsStream(String name) {
            String whole = name.startsWith("/") ? name.substring(1) : name;
            return (declared == null ? loader : BuiltInLoader.PLATFORM).getResourceAsStream(whole);
        }

        @Replace
        public Annotation getAnnotation(Class<?> type) {
            Objects.requireNonNull(type);
            return null;
        }

        @Replace
        public Annotation[] getAnnotations() {
            return new Annotation[0];
        }

        @Replace
        public Annotation[] getDeclaredAnnotations() {
            return new Annotation[0];
        }
    }

    @Patch("java.lang.ModuleLayer")
    static final class Layer {
        @Add private static Layer bootLayer;
        @Shadow private static Layer EMPTY_LAYER;

        @Add
        private Layer() {}

        @Replace
        @Name("<clinit>")
        static void initialize() {
            bootLayer = new Layer();
            EMPTY_LAYER = new Layer();
        }

        @Shadow
        public static native Layer empty();

        @Replace
        public static Layer boot() {
            return bootLayer;
        }

        @Replace
        public List<Layer> parents() {
            return this == bootLayer ? List.of(EMPTY_LAYER) : List.of();
        }

        @Replace
        public Set<Module> modules() {
            Set<Module> all = new LinkedHashSet<>();
            for (int index = 0; this == bootLayer && index < JdkModule.count(); index++) {
                all.add(JdkModule.object(index));
            }
            return Collections.unmodifiableSet(all);
        }

        @Replace
        public Optional<Module> findModule(String name) {
            Objects.requireNonNull(name);
            for (Module module : modules()) {
                if (module.getName().equals(name)) {
                    return Optional.of(module);
                }
            }
            return Optional.empty();
        }

        @Replace
        public ClassLoader findLoader(String name) {
            Optional<Module> module = findModule(name);
            if (module.isEmpty()) {
                throw new IllegalArgumentException("Module " + name + " not known to this layer");
            }
            return module.get().getClassLoader();
        }

        @Override
        @Replace
        public String toString() {
            List<String> names = new ArrayList<>();
            for (Module module : modules()) {
                names.add(module.getName());
            }
            return String.join(", ", names);
        }
    }
}
