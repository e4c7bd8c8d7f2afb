package ibrik.vm;

import ibrik.patch.Inline;
import ibrik.patch.NeverInline;

/**
 * The counters of {@code --profile-out}: a tree of records in the kernel's heap, with one for each
 * method and each chain of calls that leads to it. A build without counters has none of this.
 *
 * <p>A record has a list for each call, cast and type test, and a count for each way out of a
 * branch; {@code compiler/src/profile.rs} gives their order. A list's entries are records too: of the
 * methods that were called there, and of the classes that were met. Where recursion, depth or size
 * ends a chain, an entry only counts the calls and points to the method's root, which all such share.
 *
 * <p>Records are never freed, and are linked only when they are complete. So threads need no lock:
 * a race loses a count, and nothing worse.
 *
 * <p>The report is a stream of LEB128 numbers: 1 if counts were lost or else 0, then the list of roots.
 * A list is its entries, then 0. An entry is its key and its count, and for a method with a record of
 * its own, that record's counts and lists.
 */
public final class Profiler {
    // A record. One without lists and counts ends after TARGET.
    private static final int NEXT = 0;
    private static final int KEY = 4;
    private static final int COUNT = 8;
    private static final int TARGET = 16;
    private static final int SMALL_BYTES = 20;
    private static final int LIST = 20;
    private static final int SITES = 24;
    private static final int EDGES = 28;
    private static final int HEADER_BYTES = 32;
    private static final int SLOT_BYTES = 8;
    private static final int MAX_SLOTS = 2044;
    private static final int MAX_BYTES = HEADER_BYTES + MAX_SLOTS * SLOT_BYTES;

    // A list.
    private static final int FIRST = 0;
    private static final int OWNER = 4;

    // A key is a class record, or one of these, or a method's number times four plus one of the rest.
    private static final int NULL = 2;
    private static final int SHARED = 1;
    private static final int OWN = 3;

    private static final int ROOT_LISTS = 512;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_RECURSIONS = 2;
    private static final int BYTES_FOR_CHAINS = 2 << 20;

    private static final int STREAM = 3;
    private static final byte[] BUFFER = new byte[240];

    /** A record that is never read, for methods that there is no room for. The root lists follow. */
    private static int spare;
    private static int allocated;
    private static boolean hasLostCounts;
    private static int buffered;

    private Profiler() {}

    /** Counts a call of the method, and returns the record for its counts. */
    @NeverInline
    static int enter(int method, int sites, int edges) {
        int list = Raw.peekInt(Raw.threadRecord() + Layout.THREAD_PROFILE_SITE);
        if (list == 0 || isSpare(list)) {
            return enterRoot(method, sites, edges);
        }
        int entry = find(list, 4 * method + OWN);
        if (entry == 0) {
            entry = addCallee(list, method, sites, edges);
        }
        if (entry == 0) {
            return enterRoot(method, sites, edges);
        }
        increment(entry);
        return Raw.peekInt(entry + TARGET) == entry ? entry : enterRoot(method, sites, edges);
    }

    @NeverInline
    static void meet(int list, Object object) {
        if (isSpare(list)) {
            return;
        }
        int key = object == null ? NULL : Raw.classRecord(object);
        int entry = find(list, key);
        if (entry == 0) {
            entry = addSmall(list, key);
        }
        if (entry != 0) {
            increment(entry);
        }
    }

    @NeverInline
    private static int enterRoot(int method, int sites, int edges) {
        if (spare == 0) {
            spare = allocate(MAX_BYTES + ROOT_LISTS * SLOT_BYTES);
            if (spare == 0) {
                Kernel.exit(1);
            }
        }
        int list = rootList(method % ROOT_LISTS);
        int root = find(list, 4 * method + OWN);
        if (root == 0) {
            root = addRecord(list, method, sites, edges);
        }
        if (root == 0) {
            return spare;
        }
        increment(root);
        return root;
    }

    @NeverInline
    private static int addCallee(int list, int method, int sites, int edges) {
        int key = 4 * method + OWN;
        int depth = 0;
        int recursions = 0;
        for (int caller = Raw.peekInt(list + OWNER); caller != 0; caller = callerOf(caller)) {
            depth++;
            recursions += Raw.peekInt(caller + KEY) == key ? 1 : 0;
        }
        boolean goesOn =
                depth < MAX_DEPTH && recursions < MAX_RECURSIONS && allocated < BYTES_FOR_CHAINS;
        return goesOn ? addRecord(list, method, sites, edges) : addSmall(list, key);
    }

    private static int addRecord(int list, int method, int sites, int edges) {
        int record = allocate(HEADER_BYTES + (sites + edges) * SLOT_BYTES);
        if (record == 0) {
            return 0;
        }
        Raw.pokeInt(record + TARGET, record);
        Raw.pokeInt(record + LIST, list);
        Raw.pokeInt(record + SITES, sites);
        Raw.pokeInt(record + EDGES, edges);
        for (int site = 0; site < sites; site++) {
            Raw.pokeInt(slot(record, site) + OWNER, record);
        }
        return link(list, record, 4 * method + OWN);
    }

    @NeverInline
    private static int addSmall(int list, int key) {
        int entry = allocate(SMALL_BYTES);
        return entry == 0 ? 0 : link(list, entry, key);
    }

    private static int link(int list, int entry, int key) {
        Raw.pokeInt(entry + KEY, key);
        Raw.pokeInt(entry + NEXT, Raw.peekInt(list + FIRST));
        Raw.releaseFence();
        Raw.pokeInt(list + FIRST, entry);
        return entry;
    }

    private static int allocate(int bytes) {
        int address = Kernel.allocateMetadata(bytes);
        allocated += address == 0 ? 0 : bytes;
        hasLostCounts |= address == 0;
        return address;
    }

    @Inline
    private static int find(int list, int key) {
        int entry = Raw.peekInt(list + FIRST);
        while (entry != 0 && Raw.peekInt(entry + KEY) != key) {
            entry = Raw.peekInt(entry + NEXT);
        }
        return entry;
    }

    @Inline
    private static void increment(int entry) {
        int low = Raw.peekInt(entry + COUNT) + 1;
        Raw.pokeInt(entry + COUNT, low);
        if (low == 0) {
            Raw.pokeInt(entry + COUNT + 4, Raw.peekInt(entry + COUNT + 4) + 1);
        }
    }

    @Inline
    private static boolean isSpare(int list) {
        return Raw.isBelow(list - spare, MAX_BYTES);
    }

    private static int rootList(int index) {
        return spare + MAX_BYTES + index * SLOT_BYTES;
    }

    private static int slot(int record, int index) {
        return record + HEADER_BYTES + index * SLOT_BYTES;
    }

    private static int callerOf(int record) {
        return Raw.peekInt(Raw.peekInt(record + LIST) + OWNER);
    }

    /** Sends the counts, if there are any, and ends the program. */
    public static void exit(int status) {
        if (spare != 0) {
            // The lock is never released, so a second caller cannot cut into the report.
            synchronized (BUFFER) {
                report();
                Kernel.exit(status);
            }
        }
        Kernel.exit(status);
    }

    private static void report() {
        send(hasLostCounts ? 1 : 0);
        for (int index = 0; index < ROOT_LISTS; index++) {
            sendEntries(rootList(index));
        }
        send(0);
        flush();
    }

    /** It does not recur, since the program may be ending with its stack nearly full. */
    private static void sendEntries(int roots) {
        int list = roots;
        int entry = Raw.peekInt(list + FIRST);
        while (entry != 0 || list != roots) {
            int record;
            if (entry == 0) {
                send(0);
                record = Raw.peekInt(list + OWNER);
                list += SLOT_BYTES;
            } else if (sendEntry(entry)) {
                record = entry;
                list = slot(record, 0);
            } else {
                entry = Raw.peekInt(entry + NEXT);
                continue;
            }
            if (list == slot(record, Raw.peekInt(record + SITES))) {
                list = Raw.peekInt(record + LIST);
                entry = Raw.peekInt(record + NEXT);
            } else {
                entry = Raw.peekInt(list + FIRST);
            }
        }
    }

    /** Sends all but its lists, and says whether it is a record that has such. */
    private static boolean sendEntry(int entry) {
        int key = Raw.peekInt(entry + KEY);
        boolean isOwn = Raw.peekInt(entry + TARGET) == entry;
        send(((key & OWN) == OWN && !isOwn ? key - OWN + SHARED : key) & 0xffff_ffffL);
        sendCount(entry + COUNT);
        for (int edge = 0; isOwn && edge < Raw.peekInt(entry + EDGES); edge++) {
            sendCount(slot(entry, Raw.peekInt(entry + SITES) + edge));
        }
        return isOwn;
    }

    private static void sendCount(int address) {
        send((long) Raw.peekInt(address + 4) << 32 | Raw.peekInt(address) & 0xffff_ffffL);
    }

    private static void send(long number) {
        do {
            if (buffered == BUFFER.length) {
                flush();
            }
            BUFFER[buffered++] = (byte) (number & 0x7f | (number >>> 7 == 0 ? 0 : 0x80));
            number >>>= 7;
        } while (number != 0);
    }

    private static void flush() {
        Kernel.write(STREAM, BUFFER, 0, buffered);
        buffered = 0;
    }
}
