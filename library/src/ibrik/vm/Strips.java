package ibrik.vm;

import ibrik.patch.Inline;
import ibrik.patch.NeverInline;

/**
 * Copies between objects, by offsets in bytes. The kernel's routines cannot be preempted, so a long
 * copy goes in strips, and the loop over them polls.
 */
public final class Strips {
    /** Some hundred instructions, and whole elements of any type. */
    private static final int STRIP_BYTES = 1024;

    private Strips() {}

    @Inline
    public static void copyMemory(Object from, int source, Object to, int target, int bytes) {
        if (bytes <= STRIP_BYTES) {
            Kernel.copyMemory(from, source, to, target, bytes);
        } else {
            copyInStrips(from, source, to, target, bytes, false);
        }
    }

    @Inline
    public static void copyReferences(Object from, int source, Object to, int target, int bytes) {
        if (bytes <= STRIP_BYTES) {
            Kernel.copyReferences(from, source, to, target, bytes);
        } else {
            copyInStrips(from, source, to, target, bytes, true);
        }
    }

    @NeverInline
    private static void copyInStrips(
            Object from, int source, Object to, int target, int bytes, boolean references) {
        // Ranges may overlap, so a copy upwards starts at its end.
        boolean isBackwards = from == to && target > source;
        int left = bytes;
        while (left > 0) {
            int strip = Math.min(left, STRIP_BYTES);
            int at = isBackwards ? left - strip : bytes - left;
            if (references) {
                Kernel.copyReferences(from, source + at, to, target + at, strip);
            } else {
                Kernel.copyMemory(from, source + at, to, target + at, strip);
            }
            left -= strip;
        }
    }
}
