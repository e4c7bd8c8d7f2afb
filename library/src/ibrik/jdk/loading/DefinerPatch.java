package ibrik.jdk.loading;

import ibrik.patch.Add;
import ibrik.patch.Patch;
import ibrik.patch.Shadow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A class loader, as {@link ibrik.vm.Loaded} sees it. */
@Patch("java.lang.ClassLoader")
public abstract class DefinerPatch {
    /** Null until the linker knows the loader. */
    @Add public volatile Object linkage;
    /** Its proxy classes, by their interfaces. */
    @Add public HashMap<List<Class<?>>, Class<?>> proxies;
    @Shadow private Map<String, Boolean> classAssertionStatus;

    private DefinerPatch() {}

    @Add
    public static DefinerPatch definer(ClassLoader loader) {
        return (DefinerPatch) (Object) loader;
    }

    /** Unless it has been told otherwise, a loader's classes assert if its own class does. */
    @Add
    public boolean enablesAssertionsIn(String className) {
        return classAssertionStatus == null
                ? getClass().desiredAssertionStatus()
                : desiredAssertionStatus(className);
    }

    @Shadow
    native boolean desiredAssertionStatus(String className);
}
