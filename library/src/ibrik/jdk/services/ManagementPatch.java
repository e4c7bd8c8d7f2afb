package ibrik.jdk.services;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import java.lang.management.MemoryMXBean;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.RuntimeMXBean;

/** Three of the platform's beans. The rest, and the server, stay behind the fence. */
@Patch("java.lang.management.ManagementFactory")
final class ManagementPatch {
    @Replace
    public static RuntimeMXBean getRuntimeMXBean() {
        return Beans.OfRuntime.INSTANCE;
    }

    @Replace
    public static MemoryMXBean getMemoryMXBean() {
        return Beans.OfMemory.INSTANCE;
    }

    @Replace
    public static OperatingSystemMXBean getOperatingSystemMXBean() {
        return Beans.OfSystem.INSTANCE;
    }
}
