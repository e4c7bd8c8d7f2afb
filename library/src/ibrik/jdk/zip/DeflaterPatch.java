package ibrik.jdk.zip;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import ibrik.zip.Compressor;
import ibrik.zip.Transfer;
import java.nio.ByteBuffer;

/** Its state is on the heap, so one that is never ended needs no cleaner. */
@Patch("java.util.zip.Deflater")
final class DeflaterPatch {
    @Shadow private Stream zsRef;

    @Patch("java.util.zip.Deflater$DeflaterZStreamRef")
    static final class Stream {
        /** Null once it has ended. */
        @Add Compressor codec;

        @Replace
        private Stream(DeflaterPatch owner, long settings) {
            codec = new Compressor((int) settings >> 1, (settings & 1) != 0);
        }

        @Replace
        long address() {
            return codec == null ? 0 : 1;
        }

        @Replace
        void clean() {
            codec = null;
        }
    }

    @Replace
    @Name("<clinit>")
    static void initialize() {}

    @Shadow
    private native void ensureOpen();

    @Replace
    public void setDictionary(byte[] bytes, int offset, int length) {
        if (offset < 0 || length < 0 || offset > bytes.length - length) {
            throw new ArrayIndexOutOfBoundsException();
        }
        synchronized (zsRef) {
            ensureOpen();
            zsRef.codec.setDictionary(bytes, offset, length);
        }
    }

    @Replace
    public void setDictionary(ByteBuffer dictionary) {
        byte[] bytes = new byte[dictionary.remaining()];
        dictionary.get(dictionary.position(), bytes);
        setDictionary(bytes, 0, bytes.length);
        dictionary.position(dictionary.limit());
    }

    @Replace
    public int getAdler() {
        synchronized (zsRef) {
            ensureOpen();
            return zsRef.codec.adler();
        }
    }

    @Original("reset")
    private native void resetCounts();

    @Replace
    private static void reset(long address) {}

    @Replace
    public void reset() {
        synchronized (zsRef) {
            resetCounts();
            zsRef.codec.reset();
        }
    }

    /** The settings, for the stream's constructor. */
    @Replace
    private static long init(int level, int strategy, boolean isRaw) {
        if (level < -1 || level > 9) {
            throw new IllegalArgumentException();
        }
        return level << 1 | (isRaw ? 0 : 1);
    }

    /** A change is 1, with two bits of strategy and then the level above it. */
    @Replace
    private long deflateBytesBytes(long stream, byte[] input, int from, int length,
            byte[] output, int to, int room, int flush, int change) {
        Transfer transfer = new Transfer(input, from, length, output, to, room);
        return change == 0
                ? zsRef.codec.deflate(transfer, flush)
                : zsRef.codec.adjust(transfer, change >> 3, change >> 1 & 3);
    }

    @Replace
    private long deflateBytesBuffer(long stream, byte[] input, int from, int length,
            long to, int room, int flush, int change) {
        return deflateBytesBytes(stream, input, from, length, Block.array(to), Block.index(to), room, flush, change);
    }

    @Replace
    private long deflateBufferBytes(long stream, long from, int length,
            byte[] output, int to, int room, int flush, int change) {
        return deflateBytesBytes(stream, Block.array(from), Block.index(from), length, output, to, room, flush, change);
    }

    @Replace
    private long deflateBufferBuffer(long stream, long from, int length,
            long to, int room, int flush, int change) {
        return deflateBytesBuffer(stream, Block.array(from), Block.index(from), length, to, room, flush, change);
    }
}
