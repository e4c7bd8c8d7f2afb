package ibrik.jdk.nio;

import ibrik.files.Errno;
import ibrik.files.Node;
import ibrik.files.OpenFile;
import ibrik.jdk.io.DescriptorPatch;
import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.util.Objects;
import jdk.internal.access.SharedSecrets;

/** What the JDK's file channels ask of a system. No call blocks, and no other process holds a lock. */
final class ChannelPatches {
    private ChannelPatches() {}

    @Patch("sun.nio.ch.NativeDispatcher")
    abstract static class AnyDispatcher {}

    @Patch("sun.nio.ch.FileDispatcher")
    abstract static class FileDispatcher extends AnyDispatcher {}

    @Patch("sun.nio.ch.FileDispatcherImpl")
    static final class Dispatcher extends FileDispatcher {
        @Add private static final int LOCKED = 0;

        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Replace
        long seek(DescriptorPatch descriptor, long position) throws IOException {
            if (position != OpenFile.HERE) {
                descriptor.seek(position);
            }
            return descriptor.file().position();
        }

        @Replace
        int force(DescriptorPatch descriptor, boolean metadata) {
            return 0;
        }

        @Replace
        int truncate(DescriptorPatch descriptor, long size) throws IOException {
            descriptor.resize(size);
            return 0;
        }

        @Replace
        long size(DescriptorPatch descriptor) throws IOException {
            return descriptor.size();
        }

        @Replace
        int lock(DescriptorPatch descriptor, boolean waits, long position, long size, boolean isShared) {
            return LOCKED;
        }

        @Replace
        void release(DescriptorPatch descriptor, long position, long size) {}

        @Replace
        void close(FileDescriptor descriptor) throws IOException {
            SharedSecrets.getJavaIOFileDescriptorAccess().close(descriptor);
        }
    }

    @Patch("sun.nio.ch.NativeThread")
    static final class Blocked {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        /** It stands for a thread that needs no signal. */
        @Replace
        public static long current() {
            return -1;
        }
    }

    @Patch("sun.nio.ch.NativeThreadSet")
    static final class BlockedSet {
        @Shadow
        BlockedSet(int capacity) {}
    }

    @Patch("sun.nio.ch.FileKey")
    static final class Key {
        @Shadow private long st_ino;

        @Replace
        private static void initIDs() {}

        @Replace
        private void init(DescriptorPatch descriptor) throws IOException {
            st_ino = descriptor.file().node.number;
        }
    }

    @Patch("java.nio.ByteBuffer")
    abstract static class Buffer {
        @Shadow private byte[] hb;
        @Shadow private int offset;
    }

    @Patch("sun.nio.ch.DirectBuffer")
    interface Direct {
        @Shadow
        long address();

        @Shadow
        Object attachment();
    }

    /** Every buffer is an array in the end, so bytes go straight to and from it. */
    @Patch("sun.nio.ch.IOUtil")
    static final class Transfers {
        @Replace
        @Name("<clinit>")
        static void initialize() {}

        @Add
        private static byte[] array(ByteBuffer buffer) {
            return buffer instanceof Direct direct ? Block.array(direct.address()) : ((Buffer) (Object) buffer).hb;
        }

        @Add
        private static int start(ByteBuffer buffer) {
            return buffer.position()
                    + (buffer instanceof Direct direct ? Block.index(direct.address()) : ((Buffer) (Object) buffer).offset);
        }

        @Replace
        static int read(DescriptorPatch descriptor, ByteBuffer buffer, long position,
                boolean isDirect, boolean isAsynchronous, int alignment, AnyDispatcher dispatcher) throws IOException {
            if (buffer.isReadOnly()) {
                throw new IllegalArgumentException("Read-only buffer");
            }
            int count = descriptor.read(position, array(buffer), start(buffer), buffer.remaining());
            buffer.position(buffer.position() + Math.max(0, count));
            return count;
        }

        @Replace
        static int write(DescriptorPatch descriptor, ByteBuffer buffer, long position,
                boolean isDirect, boolean isAsynchronous, int alignment, AnyDispatcher dispatcher) throws IOException {
            int count = buffer.remaining();
            descriptor.write(position, array(buffer), start(buffer), count);
            buffer.position(buffer.position() + count);
            return count;
        }

        @Replace
        static long read(DescriptorPatch descriptor, ByteBuffer[] buffers, int first, int length,
                boolean isDirect, boolean isAsynchronous, int alignment, AnyDispatcher dispatcher) throws IOException {
            long total = 0;
            for (int index = first; index < first + length; index++) {
                int count = read(descriptor, buffers[index], OpenFile.HERE, false, false, 0, null);
                if (count < 0) {
                    return total == 0 ? count : total;
                }
                total += count;
                if (buffers[index].hasRemaining()) {
                    break;
                }
            }
            return total;
        }

        @Replace
        static long write(DescriptorPatch descriptor, ByteBuffer[] buffers, int first, int length,
                boolean isDirect, boolean isAsynchronous, int alignment, AnyDispatcher dispatcher) throws IOException {
            long total = 0;
            for (int index = first; index < first + length; index++) {
                total += write(descriptor, buffers[index], OpenFile.HERE, false, false, 0, null);
            }
            return total;
        }
    }

    @Patch("sun.nio.ch.FileChannelImpl")
    abstract static class Channel extends java.nio.channels.FileChannel {
        @Add private static final int UNSUPPORTED = -4;

        @Shadow private static jdk.internal.access.JavaIOFileDescriptorAccess fdAccess;

        @Shadow private final FileDispatcher nd = new Dispatcher();
        @Shadow private final BlockedSet threads = new BlockedSet(2);
        @Shadow private final Object positionLock = new Object();
        @Shadow private final DescriptorPatch fd;
        @Shadow private final boolean readable;
        @Shadow private final boolean writable;
        @Shadow private final Object parent;

        @Replace
        @Name("<clinit>")
        static void initialize() {
            fdAccess = SharedSecrets.getJavaIOFileDescriptorAccess();
        }

        /** It takes no cleaner, which would start two threads. */
        @Replace
        private Channel(DescriptorPatch fd, String path, boolean readable, boolean writable,
                boolean isDirect, Object parent) {
            this.fd = fd;
            this.readable = readable;
            this.writable = writable;
            this.parent = parent;
        }

        @Shadow
        private native void ensureOpen() throws IOException;

        @Replace
        private long transferToDirectly(long position, int count, java.nio.channels.WritableByteChannel target) {
            return UNSUPPORTED;
        }

        @Replace
        @Override
        public MappedByteBuffer map(MapMode mode, long position, long size) throws IOException {
            if (size > Integer.MAX_VALUE) throw new IllegalArgumentException("Size exceeds Integer.MAX_VALUE");
            Objects.requireNonNull(mode, "Mode is null");
            ensureOpen();
            if (position < 0) throw new IllegalArgumentException("Negative position");
            if (size < 0) throw new IllegalArgumentException("Negative size");
            if (position + size < 0) throw new IllegalArgumentException("Position + size overflow");
            if (mode != MapMode.READ_ONLY && mode != MapMode.READ_WRITE && mode != MapMode.PRIVATE) {
                throw new UnsupportedOperationException();
            }
            if (mode != MapMode.READ_ONLY && !writable) throw new NonWritableChannelException();
            if (!readable) throw new NonReadableChannelException();
            synchronized (positionLock) {
                if (fd.size() < position + size) {
                    if (!writable) {
                        throw new IOException("Channel not open for writing - cannot extend file to required size");
                    }
                    fd.resize(position + size);
                }
            }
            ByteBuffer shared = share((int) position, (int) size, mode == MapMode.READ_WRITE);
            return (MappedByteBuffer) (mode == MapMode.READ_WRITE ? shared
                    : mode == MapMode.PRIVATE ? ByteBuffer.allocateDirect((int) size).put(shared).clear()
                    : shared.asReadOnlyBuffer());
        }

        @Add
        private ByteBuffer share(int position, int size, boolean isWritable) throws IOException {
            try {
                Block block = fd.file().contents(Node.READ).map(isWritable);
                ByteBuffer buffer =
                        SharedSecrets.getJavaNioAccess().newDirectByteBuffer(block.address(position), size, block, null);
                // The attachment keeps the block alive, and a field that nothing reads is dropped.
                Reference.reachabilityFence(((Direct) buffer).attachment());
                return buffer;
            } catch (Errno failure) {
                throw failure.plain();
            }
        }
    }
}
