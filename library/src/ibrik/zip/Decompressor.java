package ibrik.zip;

import static ibrik.zip.Format.WINDOW;

import ibrik.patch.ReadOnly;
import java.util.Arrays;
import java.util.zip.DataFormatException;

/**
 * Inflates a stream that comes and goes in pieces of any size. Its errors have zlib's messages.
 *
 * <p>Each step first looks at all the bits that it needs, and takes them only if all are there. So
 * it can simply be tried again with more input. Bytes that were read ahead go back at the end of a
 * call, which leaves whatever follows the stream to the caller.
 */
public final class Decompressor {
    private static final int HEADER = 0;
    private static final int DICTIONARY_ID = 1;
    private static final int DICTIONARY = 2;
    private static final int BLOCK = 3;
    private static final int STORED_LENGTH = 4;
    private static final int STORED_BYTES = 5;
    private static final int CODE_SIZES = 6;
    private static final int DESCRIBERS = 7;
    private static final int CODE_LENGTHS = 8;
    private static final int SYMBOLS = 9;
    private static final int TRAILER = 10;
    private static final int FINISHED = 11;

    /** A length and a distance, each with its extra bits. */
    private static final int LONGEST_STEP = 48;

    @ReadOnly private static final Decoder FIXED_LITERALS = new Decoder(Format.fixedLiteralLengths(), 0, 288);
    @ReadOnly private static final Decoder FIXED_DISTANCES = new Decoder(Format.fixedDistanceLengths(), 0, 32);

    private final boolean isWrapped;
    private int state;
    private String error;
    private int adler;

    private Transfer transfer;
    private boolean isStarved;
    private int summedUpTo;
    private long bits;
    private int bitCount;

    private boolean isLastBlock;
    private int literalCount;
    private int describerCount;
    private byte[] lengths;
    private int lengthsRead;
    private Decoder describers;
    private Decoder literals;
    private Decoder distances;

    /** Of a stored block or a match. */
    private int left;
    private int distance;

    /** The output of earlier calls. It grows until it is a whole window, and is a ring from then on. */
    private byte[] history = {};
    private int historyEnd;
    private int historyLength;

    public Decompressor(boolean isWrapped) {
        this.isWrapped = isWrapped;
        reset();
    }

    public void reset() {
        state = isWrapped ? HEADER : BLOCK;
        adler = isWrapped ? 1 : 0;
        error = null;
        bits = bitCount = left = historyEnd = historyLength = 0;
    }

    public int adler() {
        return adler;
    }

    public void setDictionary(byte[] bytes, int offset, int length) {
        if (isWrapped) {
            if (state != DICTIONARY || Checksums.adler(1, bytes, offset, length) != adler) {
                throw new IllegalArgumentException();
            }
            adler = 1;
            state = BLOCK;
        }
        remember(bytes, offset, length);
    }

    public long inflate(Transfer call) throws DataFormatException {
        transfer = call;
        summedUpTo = call.outputAt;
        isStarved = false;
        boolean goesOn = error == null;
        while (goesOn) {
            goesOn = step();
        }
        if (!isStarved) {
            giveBack();
        }
        sumOutput();
        if (state != FINISHED) {
            remember(call.output, call.outputStart, call.produced());
        }
        transfer = null;
        if (error != null) {
            throw new DataFormatException(error);
        }
        return call.outcome(state == FINISHED, state == DICTIONARY);
    }

    /** Like each of the steps, it says whether another can follow in this call. */
    private boolean step() {
        return switch (state) {
            case HEADER -> has(16) && readHeader();
            case DICTIONARY_ID -> has(32) && readDictionaryId();
            case BLOCK -> has(3) && startBlock();
            case STORED_LENGTH -> has(32) && readStoredLength();
            case STORED_BYTES -> copyStored();
            case CODE_SIZES -> has(14) && readCodeSizes();
            case DESCRIBERS -> readDescribers();
            case CODE_LENGTHS -> readCodeLengths();
            case SYMBOLS -> readSymbols();
            case TRAILER -> has(32) && readTrailer();
            default -> false;
        };
    }

    private boolean enter(int next) {
        state = next;
        return true;
    }

    private boolean fail(String message) {
        error = message;
        return false;
    }

    private boolean readHeader() {
        int first = take(8);
        int flags = take(8);
        if ((first << 8 | flags) % Format.HEADER_MODULUS != 0) return fail("incorrect header check");
        if ((first & 15) != Format.METHOD) return fail("unknown compression method");
        if (256 << (first >> 4) > WINDOW) return fail("invalid window size");
        return enter((flags & Format.HAS_DICTIONARY) != 0 ? DICTIONARY_ID : BLOCK);
    }

    private boolean readDictionaryId() {
        adler = Integer.reverseBytes(take(32));
        return enter(DICTIONARY);
    }

    private boolean startBlock() {
        isLastBlock = take(1) != 0;
        switch (take(2)) {
            case Format.STORED:
                take(bitCount & 7);
                return enter(STORED_LENGTH);
            case Format.FIXED:
                literals = FIXED_LITERALS;
                distances = FIXED_DISTANCES;
                return enter(SYMBOLS);
            case Format.DYNAMIC:
                return enter(CODE_SIZES);
            default:
                return fail("invalid block type");
        }
    }

    private boolean endBlock() {
        if (!isLastBlock) {
            return enter(BLOCK);
        }
        take(bitCount & 7);
        return enter(isWrapped ? TRAILER : FINISHED);
    }

    private boolean readTrailer() {
        sumOutput();
        return Integer.reverseBytes(take(32)) == adler ? enter(FINISHED) : fail("incorrect data check");
    }

    private boolean readStoredLength() {
        left = take(16);
        if ((left ^ take(16)) != 0xffff) {
            return fail("invalid stored block lengths");
        }
        giveBack();
        return enter(STORED_BYTES);
    }

    private boolean copyStored() {
        int count = Math.min(left, Math.min(transfer.available(), transfer.room()));
        transfer.put(transfer.input, transfer.inputAt, count);
        transfer.inputAt += count;
        left -= count;
        return left == 0 && endBlock();
    }

    private boolean readCodeSizes() {
        literalCount = Format.FIRST_LENGTH + take(5);
        int distanceCount = 1 + take(5);
        describerCount = 4 + take(4);
        if (literalCount > Format.LITERALS_AND_LENGTHS || distanceCount > Format.DISTANCES) {
            return fail("too many length or distance symbols");
        }
        lengths = new byte[literalCount + distanceCount];
        lengthsRead = 0;
        return enter(DESCRIBERS);
    }

    private boolean readDescribers() {
        while (lengthsRead < describerCount) {
            if (!has(3)) return false;
            lengths[Format.DESCRIBER_ORDER[lengthsRead++]] = (byte) take(3);
        }
        describers = new Decoder(lengths, 0, Format.DESCRIBERS);
        if (describers.isEmpty()) return fail("invalid code -- missing end-of-block");
        if (!describers.isComplete()) return fail("invalid code lengths set");
        lengthsRead = 0;
        return enter(CODE_LENGTHS);
    }

    private boolean readCodeLengths() {
        while (lengthsRead < lengths.length) {
            fill();
            int entry = describers.decode((int) bits);
            int symbol = entry >> 4;
            if (!has((entry & 15) + Format.describerBits(symbol))) return false;
            take(entry & 15);
            if (symbol < Format.REPEAT) {
                lengths[lengthsRead++] = (byte) symbol;
                continue;
            }
            int end = lengthsRead + Format.leastRun(symbol) + take(Format.describerBits(symbol));
            if (end > lengths.length || symbol == Format.REPEAT && lengthsRead == 0) {
                return fail("invalid bit length repeat");
            }
            Arrays.fill(lengths, lengthsRead, end, symbol == Format.REPEAT ? lengths[lengthsRead - 1] : 0);
            lengthsRead = end;
        }
        if (lengths[Format.END_OF_BLOCK] == 0) return fail("invalid code -- missing end-of-block");
        literals = new Decoder(lengths, 0, literalCount);
        if (!literals.suitsBlock()) return fail("invalid literal/lengths set");
        distances = new Decoder(lengths, literalCount, lengths.length - literalCount);
        return distances.suitsBlock() ? enter(SYMBOLS) : fail("invalid distances set");
    }

    private boolean readSymbols() {
        Transfer call = transfer;
        while (left == 0 || copyMatch()) {
            fill();
            int entry = literals.decode((int) bits);
            int symbol = entry >> 4;
            int length = entry & 15;
            if (!has(length)) return false;
            if (symbol < Format.END_OF_BLOCK) {
                if (call.room() == 0) return false;
                take(length);
                call.output[call.outputAt++] = (byte) symbol;
            } else if (symbol == Format.END_OF_BLOCK) {
                take(length);
                return endBlock();
            } else if (!readMatch(symbol, length)) {
                return false;
            }
        }
        return false;
    }

    private boolean readMatch(int symbol, int wordLength) {
        if (symbol >= Format.LITERALS_AND_LENGTHS) return fail("invalid literal/length code");
        int lengthBits = Format.lengthBits(symbol);
        int entry = distances.decode((int) (bits >>> wordLength + lengthBits));
        int needed = wordLength + lengthBits + (entry & 15);
        int far = entry >> 4;
        if (!has(needed)) return false;
        if (far >= Format.DISTANCES) return fail("invalid distance code");
        if (!has(needed + Format.distanceBits(far))) return false;
        take(wordLength);
        left = Format.leastLength(symbol) + take(lengthBits);
        take(entry & 15);
        distance = Format.leastDistance(far) + take(Format.distanceBits(far));
        return distance - transfer.produced() <= historyLength || fail("invalid distance too far back");
    }

    /** Says whether all of it had room. */
    private boolean copyMatch() {
        byte[] output = transfer.output;
        int at = transfer.outputAt;
        int end = at + Math.min(left, transfer.room());
        left -= end - at;
        for (int back = distance - transfer.produced(); back > 0 && at < end; back--) {
            output[at++] = history[historyEnd - back & WINDOW - 1];
        }
        for (; at < end; at++) {
            output[at] = output[at - distance];
        }
        transfer.outputAt = end;
        return left == 0;
    }

    private void remember(byte[] bytes, int offset, int length) {
        int count = Math.min(length, WINDOW);
        historyLength = Math.min(WINDOW, historyLength + count);
        if (historyLength > history.length) {
            history = Arrays.copyOf(history, Math.min(WINDOW, 2 * historyLength));
        }
        int beforeWrap = Math.min(count, WINDOW - historyEnd);
        System.arraycopy(bytes, offset + length - count, history, historyEnd, beforeWrap);
        System.arraycopy(bytes, offset + length - count + beforeWrap, history, 0, count - beforeWrap);
        historyEnd = historyEnd + count & WINDOW - 1;
    }

    private void sumOutput() {
        if (isWrapped && transfer.outputAt > summedUpTo) {
            adler = Checksums.adler(adler, transfer.output, summedUpTo, transfer.outputAt - summedUpTo);
            summedUpTo = transfer.outputAt;
        }
    }

    private void fill() {
        Transfer call = transfer;
        for (; bitCount < LONGEST_STEP && call.inputAt < call.inputEnd; bitCount += 8) {
            bits |= (call.input[call.inputAt++] & 0xffL) << bitCount;
        }
    }

    private boolean has(int count) {
        if (bitCount < count) {
            fill();
            isStarved = bitCount < count;
        }
        return !isStarved;
    }

    private int take(int count) {
        int value = (int) (bits & (1L << count) - 1);
        bits >>>= count;
        bitCount -= count;
        return value;
    }

    private void giveBack() {
        int bytes = Math.min(bitCount >> 3, transfer.consumed());
        transfer.inputAt -= bytes;
        bitCount -= 8 * bytes;
        bits &= (1L << bitCount) - 1;
    }
}
