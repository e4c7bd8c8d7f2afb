package ibrik.jdk.zip;

import ibrik.patch.Add;
import ibrik.patch.Name;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Block;
import ibrik.zip.Decompressor;
import ibrik.zip.Transfer;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** Its state is on the heap, so one that is never ended needs no cleaner. */
@Patch("java.util.zip.Inflater")
final class InflaterPatch {
    @Shadow private Stream zsRef;
    @Shadow private boolean needDict;
    @Shadow private int inputConsumed;
    @Shadow private int outputConsumed;

    @Patch("java.util.zip.Inflater$InflaterZStreamRef")
    static final class Stream {
        /** Null once it has ended. */
        @Add Decompressor codec;

        @Replace
        private Stream(InflaterPatch owner, long settings) {
            codec = new Decompressor(settings != 0);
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
            needDict = false;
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
    private static long init(boolean isRaw) {
        return isRaw ? 0 : 1;
    }

    @Replace
    private long inflateBytesBytes(long stream, byte[] input, int from, int length,
            byte[] output, int to, int room) throws DataFormatException {
        Transfer transfer = new Transfer(input, from, length, output, to, room);
        try {
            return zsRef.codec.inflate(transfer);
        } catch (DataFormatException damage) {
            inputConsumed = transfer.consumed();
            outputConsumed = transfer.produced();
            throw damage;
        }
    }

    @Replace
    private long inflateBytesBuffer(long stream, byte[] input, int from, int length,
            long to, int room) throws DataFormatException {
        return inflateBytesBytes(stream, input, from, length, Block.array(to), Block.index(to), room);
    }

    @Replace
    private long inflateBufferBytes(long stream, long from, int length,
            byte[] output, int to, int room) throws DataFormatException {
        return inflateBytesBytes(stream, Block.array(from), Block.index(from), length, output, to, room);
    }

    @Replace
    private long inflateBufferBuffer(long stream, long from, int length,
            long to, int room) throws DataFormatException {
        return inflateBytesBuffer(stream, Block.array(from), Block.index(from), length, to, room);
    }
}
