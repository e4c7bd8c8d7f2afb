package ibrik.zip;

import static ibrik.zip.Format.LONGEST_MATCH;
import static ibrik.zip.Format.SHORTEST_MATCH;
import static ibrik.zip.Format.WINDOW;

import java.util.Arrays;

/**
 * The text that a compressor can see, and chains of the places at which three bytes hash alike.
 *
 * <p>It holds up to two windows of text, and then drops the older. Its arrays grow with the text.
 * Place 0 ends a chain, so no match starts there.
 */
final class Window {
    static final int CAPACITY = 2 * WINDOW;
    /** With this much ahead, no match is cut short by the end of the text. */
    static final int FULL_SIGHT = LONGEST_MATCH + SHORTEST_MATCH + 1;
    static final int REACH = WINDOW - FULL_SIGHT;

    private static final int HASH_BITS = 15;

    byte[] text = {};
    /** The next byte to compress, and how many there are from there on. */
    int at;
    int ahead;
    /** Below 0 once the start of the block has been dropped. */
    int blockStart;
    /** How many places before {@link #at} are in no chain yet. */
    int unchained;
    /** What {@link #longestMatch} found last. */
    int matchStart;

    private final char[] newest = new char[1 << HASH_BITS];
    private char[] older = {};

    void clear() {
        at = ahead = blockStart = unchained = 0;
        forgetChains();
    }

    void forgetChains() {
        Arrays.fill(newest, (char) 0);
    }

    int space() {
        return CAPACITY - at - ahead;
    }

    void append(byte[] bytes, int offset, int count) {
        int end = at + ahead + count;
        if (end > text.length) {
            text = Arrays.copyOf(text, Math.min(CAPACITY, 2 * end));
            older = Arrays.copyOf(older, Math.min(WINDOW, text.length));
        }
        System.arraycopy(bytes, offset, text, at + ahead, count);
        ahead += count;
    }

    /** Moves over all that is ahead, and leaves its chains for when they are needed. */
    void skip() {
        at += ahead;
        unchained = Math.min(WINDOW, unchained + ahead);
        ahead = 0;
    }

    void slide() {
        System.arraycopy(text, WINDOW, text, 0, at + ahead - WINDOW);
        at -= WINDOW;
        blockStart -= WINDOW;
        matchStart -= WINDOW;
        unchained = Math.min(unchained, at);
        lower(newest);
        lower(older);
    }

    private static void lower(char[] places) {
        for (int index = 0; index < places.length; index++) {
            places[index] = (char) Math.max(0, places[index] - WINDOW);
        }
    }

    void catchUp() {
        for (; unchained > 0 && unchained + ahead >= SHORTEST_MATCH; unchained--) {
            chain(at - unchained);
        }
    }

    /** Puts a place at the head of its chain, and returns the one that was there. */
    int chain(int place) {
        int hash = (text[place] << 10 ^ (text[place + 1] & 0xff) << 5 ^ text[place + 2] & 0xff) & newest.length - 1;
        char before = older[place & WINDOW - 1] = newest[hash];
        newest[hash] = (char) place;
        return before;
    }

    /** Follows a chain for a match that is longer than {@code best}, and returns the best length. */
    int longestMatch(int candidate, int best, int tries, int enough) {
        byte[] bytes = text;
        int here = at;
        int longest = Math.min(LONGEST_MATCH, ahead);
        int limit = Math.max(0, here - REACH);
        while (best < longest) {
            if (bytes[candidate + best] == bytes[here + best] && bytes[candidate + best - 1] == bytes[here + best - 1]) {
                int length = 0;
                while (length < longest && bytes[candidate + length] == bytes[here + length]) {
                    length++;
                }
                if (length > best && length >= SHORTEST_MATCH) {
                    matchStart = candidate;
                    best = length;
                    if (length >= enough) {
                        break;
                    }
                }
            }
            candidate = older[candidate & WINDOW - 1];
            if (candidate <= limit || --tries == 0) {
                break;
            }
        }
        return Math.min(best, ahead);
    }
}
