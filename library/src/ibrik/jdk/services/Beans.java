package ibrik.jdk.services;

import ibrik.vm.Hooks;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryUsage;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.PlatformManagedObject;
import java.lang.management.RuntimeMXBean;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;

/** The management beans, which answer from system properties and {@code Runtime}. */
abstract class Beans implements PlatformManagedObject {
    @Override
    public ObjectName getObjectName() {
        throw Hooks.unsupported("JMX");
    }

    static final class OfRuntime extends Beans implements RuntimeMXBean {
        static final OfRuntime INSTANCE = new OfRuntime();

        @Override public long getPid() { return 1; }
        @Override public String getName() { return "1@localhost"; }
        @Override public String getVmName() { return System.getProperty("java.vm.name"); }
        @Override public String getVmVendor() { return System.getProperty("java.vm.vendor"); }
        @Override public String getVmVersion() { return System.getProperty("java.vm.version"); }
        @Override public String getSpecName() { return System.getProperty(
                "java.vm.specification.name"); }
        @Override public String getSpecVendor() { return System.getProperty(
                "java.vm.specification.vendor"); }
        @Override public String getSpecVersion() { return System.getProperty(
                "java.vm.specification.version"); }
        @Override public String getManagementSpecVersion() { return "3.0"; }
        @Override public String getClassPath() { return System.getProperty("java.class.path"); }
        @Override public String getLibraryPath() { return System.getProperty("java.library.path"); }
        @Override public boolean isBootClassPathSupported() { return false; }
        @Override public String getBootClassPath() { throw Hooks.unsupported("A boot class path"); }
        @Override public List<String> getInputArguments() { return List.of(); }
        /** {@code nanoTime} counts from reset. */
        @Override public long getUptime() { return System.nanoTime() / 1_000_000; }
        @Override public long getStartTime() { return System.currentTimeMillis() - getUptime(); }

        @Override
        public Map<String, String> getSystemProperties() {
            Map<String, String> all = new HashMap<>();
            for (String name : System.getProperties().stringPropertyNames()) {
                all.put(name, System.getProperty(name));
            }
            return all;
        }
    }

    static final class OfMemory extends Beans implements MemoryMXBean {
        static final OfMemory INSTANCE = new OfMemory();

        @Override
        public MemoryUsage getHeapMemoryUsage() {
            long total = Runtime.getRuntime().totalMemory();
            return new MemoryUsage(total, total - Runtime.getRuntime().freeMemory(), total, total);
        }

        @Override public MemoryUsage getNonHeapMemoryUsage() { return new MemoryUsage(
                -1, 0, 0, -1); }
        @Override public int getObjectPendingFinalizationCount() { return 0; }
        @Override public boolean isVerbose() { return false; }
        @Override public void setVerbose(boolean isVerbose) { throw Hooks.unsupported(
                "MemoryMXBean.setVerbose"); }
        @Override public void gc() { System.gc(); }
    }

    static final class OfSystem extends Beans implements OperatingSystemMXBean {
        static final OfSystem INSTANCE = new OfSystem();

        @Override public String getName() { return System.getProperty("os.name"); }
        @Override public String getArch() { return System.getProperty("os.arch"); }
        @Override public String getVersion() { return System.getProperty("os.version"); }
        @Override public int getAvailableProcessors() { return Runtime.getRuntime().availableProcessors(); }
        /** Negative means that it is not known. */
        @Override public double getSystemLoadAverage() { return -1; }
    }
}
