package ibrik.jdk.absent;

import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.awt.GraphicsEnvironment;
import java.awt.HeadlessException;
import java.awt.Toolkit;

/** AWT is headless, which is all that its points, shapes and colours ask. The rest is fenced off. */
final class DesktopPatches {
    private DesktopPatches() {}

    @Patch("java.awt.Toolkit")
    abstract static class Tools {
        @Replace
        static void loadLibraries() {}

        @Replace
        public static Toolkit getDefaultToolkit() {
            throw new HeadlessException();
        }
    }

    @Patch("java.awt.GraphicsEnvironment")
    abstract static class Screens {
        @Replace
        public static boolean isHeadless() {
            return true;
        }

        @Replace
        static String getHeadlessMessage() {
            return "ibrik has no display";
        }

        @Shadow
        static native void checkHeadless();

        @Replace
        public static GraphicsEnvironment getLocalGraphicsEnvironment() {
            throw new HeadlessException();
        }
    }
}
