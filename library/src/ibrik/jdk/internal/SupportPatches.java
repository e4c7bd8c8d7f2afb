package ibrik.jdk.internal;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import java.util.List;

final class SupportPatches {
    private SupportPatches() {}

    @Patch("jdk.internal.util.Preconditions")
    static final class Preconditions {
        /** The same texts without {@code String.format}, which every index check would reach. */
        @Replace
        private static String outOfBoundsMessage(String check, List<? extends Number> values) {
            String subject;
            if ("checkIndex".equals(check)) {
                subject = "Index " + values.get(0);
            } else {
                String start = "checkFromIndexSize".equals(check) ? values.get(0) + " + " : "";
                subject = "Range [" + values.get(0) + ", " + start + values.get(1) + ")";
            }
            return subject + " out of bounds for length " + values.get(values.size() - 1);
        }
    }
}
