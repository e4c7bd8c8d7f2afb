package ibrik.zip;

import static ibrik.zip.Format.SHORTEST_MATCH;
import static ibrik.zip.Format.WINDOW;

import ibrik.patch.ReadOnly;
import java.util.zip.Deflater;

/**
 * Deflates a stream that comes and goes in pieces of any size.
 *
 * <p>Programs print the sizes and checksums of what they compress. So every choice that the format
 * leaves open, of matches, of the ends of blocks and of codes, is made as zlib 1.2.13 makes it.
 */
public final class Compressor {
    // After Deflater's own modes of flushing.
    private static final int FINISH = 4;
    private static final int END_BLOCK = 1;
    // In `lastFlush`.
    private static final int INTERRUPTED = -1;
    private static final int UNUSED = -2;

    private static final int DEFAULT_LEVEL = 6;
    private static final int FIRST_LAZY_LEVEL = 4;
    private static final int NO_MATCH = SHORTEST_MATCH - 1;
    /** Beyond it, the shortest match costs more than its literals. */
    private static final int NEAR = 4096;
    private static final int LONGEST_FILTERED = 5;
    private static final int LONGEST_STORED = 0xffff;

    /** By level. A match this long cuts the search for a better one to a quarter. */
    @ReadOnly private static final char[] GOOD = {0, 4, 4, 4, 4, 8, 8, 8, 32, 32};
    /** No better is sought after one this long. The greedy levels chain no places inside a longer one. */
    @ReadOnly private static final char[] FINAL = {0, 4, 5, 6, 4, 16, 16, 32, 128, 258};
    /** A search ends at one this long. */
    @ReadOnly private static final char[] ENOUGH = {0, 8, 16, 32, 16, 32, 128, 128, 258, 258};
    @ReadOnly private static final char[] TRIES = {0, 4, 8, 32, 16, 32, 128, 256, 1024, 4096};

    private final boolean isWrapped;
    private final Window window = new Window();
    private final Tokens tokens = new Tokens();
    private final BitOutput output = new BitOutput();
    private int level;
    private int strategy = Deflater.DEFAULT_STRATEGY;

    private Transfer transfer;
    private int adler;
    private int lastFlush;
    private boolean owesHeader;
    private boolean owesTrailer;
    private boolean hasLastBlock;

    /** Whether the byte before the window's place is undecided, and the match that starts there. */
    private boolean isHolding;
    private int heldLength;
    /**
     * What the last lazy step had to beat. A change of level leaves this or the length above at 0
     * in zlib, where a search then skips matches whose preceding byte differs. So it does here.
     */
    private int rivalLength;

    public Compressor(int level, boolean isWrapped) {
        this.level = level < 0 ? DEFAULT_LEVEL : level;
        this.isWrapped = isWrapped;
        reset();
    }

    public void reset() {
        window.clear();
        tokens.clear();
        output.clear();
        adler = 1;
        lastFlush = UNUSED;
        owesHeader = owesTrailer = isWrapped;
        hasLastBlock = isHolding = false;
        heldLength = rivalLength = NO_MATCH;
    }

    public int adler() {
        return adler;
    }

    public void setDictionary(byte[] bytes, int offset, int length) {
        if (isWrapped && !owesHeader || window.ahead != 0) {
            throw new IllegalArgumentException("unknown error in checkSetDictionaryResult");
        }
        if (isWrapped) {
            adler = Checksums.adler(adler, bytes, offset, length);
        } else if (length >= WINDOW) {
            window.clear();
        }
        int count = Math.min(length, WINDOW);
        if (count > window.space()) {
            window.slide();
        }
        window.append(bytes, offset + length - count, count);
        window.skip();
        window.catchUp();
        window.blockStart = window.at;
        isHolding = false;
        heldLength = rivalLength = NO_MATCH;
    }

    /** The input so far, this call's too, is compressed in the old way. That may take more calls. */
    public long adjust(Transfer call, int newLevel, int newStrategy) {
        newLevel = newLevel < 0 ? DEFAULT_LEVEL : newLevel;
        if (lastFlush != UNUSED && (newStrategy != strategy || method(newLevel) != method(level))) {
            deflate(call, END_BLOCK);
            if (call.available() != 0 || window.at + window.ahead != window.blockStart) {
                return call.outcome(false, true);
            }
        }
        level = newLevel;
        strategy = newStrategy;
        return call.outcome(false, false);
    }

    private static int method(int level) {
        return level == 0 ? 0 : level < FIRST_LAZY_LEVEL ? 1 : 2;
    }

    public long deflate(Transfer call, int flush) {
        transfer = call;
        boolean isFinished = call.room() != 0 && proceed(flush);
        transfer = null;
        return call.outcome(isFinished, false);
    }

    private boolean proceed(int flush) {
        int flushed = lastFlush;
        lastFlush = flush;
        if (output.hasBytes()) {
            if (!drain()) return false;
        } else if (transfer.available() == 0 && flush <= flushed && flush != FINISH) {
            return false;
        }
        if (hasLastBlock && transfer.available() != 0) return false;
        if (owesHeader) {
            writeHeader();
            output.drainTo(transfer);
            if (output.hasBytes()) return drain();
        }
        if (!hasLastBlock && (transfer.available() + window.ahead != 0 || flush != Deflater.NO_FLUSH)) {
            if (!(level == 0 ? store(flush) : compress(flush))) {
                drain();
                return false;
            }
            if (!hasLastBlock) {
                markFlush(flush);
                drain();
            }
        }
        if (flush == FINISH && owesTrailer) {
            owesTrailer = false;
            output.writeBigEndian(adler, 4);
            output.drainTo(transfer);
        }
        return flush == FINISH && !output.hasBytes();
    }

    /** Says whether room is left. If none is, the caller will repeat its flush, and rightly so. */
    private boolean drain() {
        output.drainTo(transfer);
        if (transfer.room() == 0) {
            lastFlush = INTERRUPTED;
        }
        return transfer.room() != 0;
    }

    private void writeHeader() {
        int effort = strategy == Deflater.HUFFMAN_ONLY || level < 2 ? 0 : 2 + Integer.signum(level - DEFAULT_LEVEL);
        boolean hasDictionary = window.at != 0;
        int header = (0x70 | Format.METHOD) << 8 | effort << 6 | (hasDictionary ? Format.HAS_DICTIONARY : 0);
        output.writeBigEndian(header + Format.HEADER_MODULUS - header % Format.HEADER_MODULUS, 2);
        if (hasDictionary) {
            output.writeBigEndian(adler, 4);
        }
        adler = 1;
        owesHeader = false;
    }

    private void markFlush(int flush) {
        if (flush != END_BLOCK) {
            output.writeStoredHeader(0, false);
        }
        if (flush == Deflater.FULL_FLUSH) {
            window.clear();
        }
    }

    /** Moves over this much of the input, and returns where it starts. */
    private int consume(int count) {
        int start = transfer.inputAt;
        if (isWrapped) {
            adler = Checksums.adler(adler, transfer.input, start, count);
        }
        transfer.inputAt += count;
        return start;
    }

    private void readAhead() {
        do {
            if (window.at >= WINDOW + Window.REACH) {
                window.slide();
            }
            if (transfer.available() == 0) {
                return;
            }
            int count = Math.min(window.space(), transfer.available());
            window.append(transfer.input, consume(count), count);
            window.catchUp();
        } while (window.ahead < Window.FULL_SIGHT && transfer.available() != 0);
    }

    /** Says whether it has done all that the flush asks for. */
    private boolean compress(int flush) {
        boolean matches = strategy != Deflater.HUFFMAN_ONLY;
        int sight = matches ? Window.FULL_SIGHT : 1;
        while (true) {
            if (window.ahead < sight) {
                readAhead();
                if (window.ahead < sight && flush == Deflater.NO_FLUSH) return false;
                if (window.ahead == 0) break;
            }
            if (!matches) {
                tokens.addLiteral(window.text[window.at]);
                advance(1, false);
                heldLength = 0;
            } else if (level < FIRST_LAZY_LEVEL) {
                stepGreedily();
            } else {
                stepLazily();
            }
            if (tokens.isFull()) {
                endBlock(false);
                if (transfer.room() == 0) return false;
            }
        }
        if (isHolding) {
            tokens.addLiteral(window.text[window.at - 1]);
            isHolding = false;
        }
        window.unchained = matches ? Math.min(window.at, NO_MATCH) : 0;
        if (flush == FINISH || !tokens.isEmpty()) {
            endBlock(flush == FINISH);
            return transfer.room() != 0;
        }
        return true;
    }

    private void endBlock(boolean isLast) {
        int end = window.at - (isHolding ? 1 : 0);
        tokens.writeBlock(output, window.text, window.blockStart, end - window.blockStart, isLast);
        window.blockStart = end;
        hasLastBlock = isLast;
        output.drainTo(transfer);
    }

    /** Chains the place, and returns the best length there, or {@code none} if it does not search. */
    private int search(int best, boolean isWanted, int none) {
        int candidate = window.ahead >= SHORTEST_MATCH ? window.chain(window.at) : 0;
        if (!isWanted || candidate == 0 || window.at - candidate > Window.REACH) {
            return none;
        }
        return window.longestMatch(candidate, best, TRIES[level] >> (best >= GOOD[level] ? 2 : 0), ENOUGH[level]);
    }

    private void advance(int count, boolean chainsBetween) {
        int end = chainsBetween ? window.at + Math.min(count, window.ahead - NO_MATCH) : 0;
        for (int place = window.at + 1; place < end; place++) {
            window.chain(place);
        }
        window.at += count;
        window.ahead -= count;
    }

    private void stepGreedily() {
        int length = search(rivalLength, true, heldLength);
        heldLength = length > NO_MATCH ? 0 : length;
        if (length > NO_MATCH) {
            tokens.addMatch(window.at - window.matchStart, length);
            advance(length, length <= FINAL[level] && window.ahead - length >= SHORTEST_MATCH);
        } else {
            tokens.addLiteral(window.text[window.at]);
            advance(1, false);
        }
    }

    /** Takes a match only once the next place has shown no better. */
    private void stepLazily() {
        int heldStart = window.matchStart;
        int length = search(heldLength, heldLength < FINAL[level], NO_MATCH);
        if (length <= LONGEST_FILTERED && strategy == Deflater.FILTERED
                || length == SHORTEST_MATCH && window.at - window.matchStart > NEAR) {
            length = NO_MATCH;
        }
        if (heldLength > NO_MATCH && length <= heldLength) {
            tokens.addMatch(window.at - 1 - heldStart, heldLength);
            advance(heldLength - 1, true);
            isHolding = false;
            rivalLength = 0;
            heldLength = NO_MATCH;
        } else {
            if (isHolding) {
                tokens.addLiteral(window.text[window.at - 1]);
            }
            advance(1, false);
            isHolding = true;
            rivalLength = heldLength;
            heldLength = length;
        }
    }

    /** Level 0. What is too little for a block, or has no room in the output, waits in the window. */
    private boolean store(int flush) {
        storeDirectly(flush);
        if (hasLastBlock) {
            return true;
        }
        boolean isFlushing = flush != Deflater.NO_FLUSH;
        if (isFlushing && flush != FINISH && transfer.available() == 0 && window.at == window.blockStart) {
            return true;
        }
        if (transfer.available() > window.space() && window.blockStart >= WINDOW) {
            window.slide();
        }
        int count = Math.min(window.space(), transfer.available());
        window.append(transfer.input, consume(count), count);
        window.skip();

        int waiting = window.at - window.blockStart;
        int length = Math.min(waiting, Window.CAPACITY - output.storedHeaderBytes());
        boolean isAll = transfer.available() == 0 && length == waiting;
        if (waiting >= WINDOW || isFlushing && isAll && (waiting != 0 || flush == FINISH)) {
            hasLastBlock = flush == FINISH && isAll;
            output.writeStoredBlock(window.text, window.blockStart, length, hasLastBlock);
            window.blockStart += length;
        }
        return false;
    }

    private void storeDirectly(int flush) {
        int first = transfer.inputAt;
        while (!hasLastBlock && transfer.room() >= output.storedHeaderBytes()) {
            int waiting = window.at - window.blockStart;
            long all = (long) waiting + transfer.available();
            int length = (int) Math.min(all, Math.min(LONGEST_STORED, transfer.room() - output.storedHeaderBytes()));
            boolean isDue = length == all && flush != Deflater.NO_FLUSH && (length != 0 || flush == FINISH);
            if (length < WINDOW && !isDue) {
                break;
            }
            hasLastBlock = flush == FINISH && length == all;
            output.writeStoredHeader(length, hasLastBlock);
            output.drainTo(transfer);
            int old = Math.min(waiting, length);
            transfer.put(window.text, window.blockStart, old);
            window.blockStart += old;
            transfer.put(transfer.input, consume(length - old), length - old);
        }
        // A later level may find matches in what went past the window.
        int count = Math.min(WINDOW, transfer.inputAt - first);
        if (count != 0) {
            if (count == WINDOW) {
                window.clear();
            } else if (count >= window.space()) {
                window.slide();
            }
            window.append(transfer.input, transfer.inputAt - count, count);
            window.skip();
            window.blockStart = window.at;
        }
    }
}
