package ibrik.jdk.io;

import ibrik.files.OpenFile;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.ConsoleInput;
import java.io.FileNotFoundException;
import java.io.IOException;

final class StreamPatches {
    private StreamPatches() {}

    @Patch("java.io.FileOutputStream")
    static final class Output {
        @Shadow private DescriptorPatch fd;

        @Replace
        private static void initIDs() {}

        @Replace
        private void open0(String path, boolean appends) throws FileNotFoundException {
            fd.open(path, OpenFile.WRITE_ONLY | OpenFile.CREATE | (appends ? OpenFile.APPEND : OpenFile.TRUNCATE));
        }

        @Replace
        private void write(int value, boolean appends) throws IOException {
            fd.write(value);
        }

        @Replace
        private void writeBytes(byte[] bytes, int offset, int length, boolean appends) throws IOException {
            fd.write(OpenFile.HERE, bytes, offset, length);
        }
    }

    @Patch("java.io.FileInputStream")
    static final class Input {
        @Shadow private DescriptorPatch fd;

        @Replace
        private static void initIDs() {}

        @Replace
        private void open0(String path) throws FileNotFoundException {
            fd.open(path, OpenFile.READ_ONLY);
        }

        @Replace
        private int read0() throws IOException {
            return fd.read();
        }

        @Replace
        private int readBytes(byte[] bytes, int offset, int length) throws IOException {
            return fd.read(OpenFile.HERE, bytes, offset, length);
        }

        @Replace
        private long skip0(long count) throws IOException {
            if (fd.isConsole()) {
                return ConsoleInput.INSTANCE.skip(count);
            }
            fd.seek(position0() + count);
            return count;
        }

        @Replace
        private int available0() throws IOException {
            return fd.isConsole() ? ConsoleInput.INSTANCE.available() : (int) Math.max(0, length0() - position0());
        }

        @Replace
        private long length0() throws IOException {
            return fd.size();
        }

        @Replace
        private long position0() throws IOException {
            return fd.isConsole() ? 0 : fd.file().position();
        }
    }

    @Patch("java.io.RandomAccessFile")
    static final class RandomAccess {
        @Shadow private static int O_RDWR;
        @Shadow private DescriptorPatch fd;

        @Replace
        private static void initIDs() {}

        @Replace
        private void open0(String path, int mode) throws FileNotFoundException {
            fd.open(path, (mode & O_RDWR) != 0 ? OpenFile.READ_WRITE | OpenFile.CREATE : OpenFile.READ_ONLY);
        }

        @Replace
        private int read0() throws IOException {
            return fd.read();
        }

        @Replace
        private int readBytes(byte[] bytes, int offset, int length) throws IOException {
            return fd.read(OpenFile.HERE, bytes, offset, length);
        }

        @Replace
        private void write0(int value) throws IOException {
            fd.write(value);
        }

        @Replace
        private void writeBytes(byte[] bytes, int offset, int length) throws IOException {
            fd.write(OpenFile.HERE, bytes, offset, length);
        }

        @Replace
        public long getFilePointer() throws IOException {
            return fd.file().position();
        }

        @Replace
        private void seek0(long position) throws IOException {
            fd.seek(position);
        }

        @Replace
        public long length() throws IOException {
            return fd.size();
        }

        @Replace
        public void setLength(long length) throws IOException {
            fd.resize(length);
            fd.seek(Math.min(length, getFilePointer()));
        }
    }
}
