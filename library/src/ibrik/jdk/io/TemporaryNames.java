package ibrik.jdk.io;

import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import java.io.File;
import java.nio.file.Path;
import java.security.SecureRandom;

/** No other program can guess at the names of temporary files here, so they need no entropy. */
@SuppressWarnings("serial")
final class TemporaryNames extends SecureRandom {
    private static final String FOLDER = "/tmp";
    /** It is odd, so no number comes twice. */
    private static final long STRIDE = 0x9e3779b97f4a7c15L;

    private long last;

    private TemporaryNames() {
        super(null, null);
    }

    @Override
    public synchronized long nextLong() {
        return last += STRIDE;
    }

    @Patch("java.io.File$TempDirectory")
    static final class OfFiles {
        @Shadow private static File tmpdir;
        @Shadow private static SecureRandom random;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            tmpdir = new File(FOLDER);
            random = new TemporaryNames();
        }
    }

    @Patch("java.nio.file.TempFileHelper")
    static final class OfPaths {
        @Shadow private static Path tmpdir;
        @Shadow private static boolean isPosix;
        @Shadow private static SecureRandom random;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            tmpdir = Path.of(FOLDER);
            isPosix = true;
            random = new TemporaryNames();
        }
    }
}
