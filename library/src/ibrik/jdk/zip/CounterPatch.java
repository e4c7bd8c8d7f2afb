package ibrik.jdk.zip;

import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;

/** {@code ZipFile} counts its work for monitoring tools, and none can attach. */
@Patch("jdk.internal.perf.PerfCounter")
final class CounterPatch {
    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Replace
    private CounterPatch(String name, int variability) {}

    @Replace
    public long get() {
        return 0;
    }

    @Replace
    public void set(long value) {}

    @Replace
    public void add(long value) {}
}
