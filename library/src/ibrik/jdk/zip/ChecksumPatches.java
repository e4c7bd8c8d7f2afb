package ibrik.jdk.zip;

import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.ReadOnly;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import ibrik.zip.Checksums;

final class ChecksumPatches {
    private ChecksumPatches() {}

    @Patch("java.util.zip.ZipUtils")
    static final class Library {
        @Replace
        static void loadLibrary() {}
    }

    @Patch("java.util.zip.CRC32")
    static final class Crc {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        private static int update(int crc, int value) {
            return Checksums.crc(crc, value);
        }

        @Replace
        private static int updateBytes0(int crc, byte[] bytes, int offset, int length) {
            return Checksums.crc(crc, bytes, offset, length);
        }

        @Replace
        private static int updateByteBuffer0(int crc, long address, int offset, int length) {
            return Checksums.crc(crc, Block.array(address), Block.index(address) + offset, length);
        }
    }

    @Patch("java.util.zip.CRC32C")
    static final class Castagnoli {
        @Shadow @ReadOnly private static int[][] byteTables;
    }

    @Patch("java.util.zip.Adler32")
    static final class Adler {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        private static int update(int adler, int value) {
            return Checksums.adler(adler, value);
        }

        @Replace
        private static int updateBytes(int adler, byte[] bytes, int offset, int length) {
            return Checksums.adler(adler, bytes, offset, length);
        }

        @Replace
        private static int updateByteBuffer(int adler, long address, int offset, int length) {
            return Checksums.adler(adler, Block.array(address), Block.index(address) + offset, length);
        }
    }
}
