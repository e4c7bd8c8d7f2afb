import ibrik.crash.CrashRecord;
import ibrik.crash.Crashes;
import ibrik.storage.StorageException;
import ibrik.storage.StorageException.Reason;
import ibrik.storage.Store;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** The store on the host's JVM, against a {@link Model}. Its argument is this folder. It needs -ea. */
public class StoreChecks {
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        int cuts = losesPowerEverywhere(new Model(2, 1024, 4), 300)
                + losesPowerEverywhere(new Model(4, 1024, 16), 300)
                + losesPowerEverywhere(new Model(3, 4096, 512), 100);
        System.out.println(cuts + " cuts");
        spreadsWear();
        saysWhenItIsFull();
        keepsWhatDamageLeaves();
        leavesAloneWhatItCannotRead();
        readsVersion1(HexFormat.of().parseHex(Files.readString(folder.resolve("store-1.hex")).replace("\n", "")));
        readsCrashVersion1(Files.readString(folder.resolve("crash-1.txt")).trim());
        Store own = Store.open();
        own.putString("runs", own.getString("runs", "") + "x");
        System.out.println(own.getString("runs", null));
    }

    static Map<String, String> contents(Store store) {
        Map<String, String> contents = new TreeMap<>();
        store.keys().forEach(key -> contents.put(key, store.getString(key, null)));
        assert contents.size() == store.keys().size();
        return contents;
    }

    static void change(Store store, String key, String value) {
        if (value == null) {
            store.remove(key);
        } else {
            store.putString(key, value);
        }
    }

    /** Cuts each operation of each change in each way. One change in four goes on from a wreck. */
    static int losesPowerEverywhere(Model flash, int changes) {
        Random random = new Random(flash.sectors());
        int cuts = 0;
        for (int number = 0; number < changes; number++) {
            String key = "key" + random.nextInt(6);
            String value = random.nextInt(5) == 0 ? null : number + "x".repeat(random.nextInt(100));
            Map<String, String> before = contents(Store.open(flash));
            Map<String, String> after = new TreeMap<>(before);
            after.compute(key, (same, old) -> value);
            Model wreck = null;
            Model whole = null;
            for (int operation = 0, wrecks = 0; whole == null; operation++) {
                for (Model.Tear tear : Model.Tear.values()) {
                    Model copy = flash.copy();
                    Store store = Store.open(copy);
                    copy.failAfter(operation, tear, random);
                    try {
                        change(store, key, value);
                        assert contents(store).equals(after) && contents(Store.open(copy)).equals(after);
                        whole = copy.copy();
                        break;
                    } catch (Model.PowerLost lost) {
                        cuts++;
                    }
                    wreck = random.nextInt(++wrecks) == 0 ? copy.copy() : wreck;
                    Map<String, String> found = contents(Store.open(copy));
                    assert found.equals(before) || found.equals(after) : number + " " + operation + " " + tear;
                    assert contents(store).equals(found) && !store.isDamaged();
                    change(store, key, value);
                    assert contents(Store.open(copy)).equals(after) && !Store.open(copy).isDamaged();
                }
            }
            flash = wreck != null && random.nextInt(4) == 0 ? wreck : whole;
        }
        return cuts;
    }

    static void spreadsWear() {
        Model flash = new Model(4, 4096, 4);
        Store store = Store.open(flash);
        store.putString("serial", "1234");
        for (int count = 0; count < 20_000; count++) {
            store.putString("count", Integer.toString(count));
        }
        var erases = Arrays.stream(flash.erases).summaryStatistics();
        assert erases.getMax() - erases.getMin() <= 1 && erases.getMax() <= 30 : erases;
        byte[] before = flash.bytes.clone();
        store.putString("serial", "1234");
        assert Arrays.equals(before, flash.bytes);
    }

    static void refuses(Reason reason, String words, Runnable action) {
        try {
            action.run();
        } catch (StorageException refusal) {
            assert refusal.reason() == reason && refusal.getMessage().contains(words) : refusal;
            return;
        }
        throw new AssertionError("no " + reason);
    }

    static void saysWhenItIsFull() {
        Store store = Store.open(new Model(2, 1024, 4));
        store.put("a", new byte[store.freeBytes() - 13]);
        refuses(Reason.FULL, "the store is full: \"b\" needs 16 bytes more", () -> store.putString("b", "1"));
        store.putString("a", "y".repeat(store.get("a").length));
        assert store.freeBytes() == 0 && store.remove("a") && store.keys().isEmpty();

        Store roomy = Store.open(new Model(2, 64 << 10, 4));
        for (int key = 0; key < Store.MAX_KEYS; key++) {
            roomy.putString("k" + key, "");
        }
        refuses(Reason.FULL, "one key more than 1024", () -> roomy.putString("b", ""));
        roomy.put("k7", new byte[Store.MAX_VALUE_BYTES]);
    }

    /** Spoils each byte in turn. It costs one entry at most, and is noticed unless that is the last. */
    static void keepsWhatDamageLeaves() {
        Model flash = new Model(2, 1024, 4);
        Store store = Store.open(flash);
        for (int key = 0; key < 8; key++) {
            store.putString("key" + key, "value" + key);
        }
        Map<String, String> all = contents(store);
        for (int at = 0; at < flash.bytes.length; at++) {
            Model spoilt = flash.copy();
            spoilt.bytes[at] ^= 0x10;
            Store opened = Store.open(spoilt);
            Map<String, String> left = contents(opened);
            assert left.size() >= 7 && all.entrySet().containsAll(left.entrySet()) : at;
            boolean isDamaged = opened.isDamaged();
            assert isDamaged || left.size() == 8 || !left.containsKey("key7") : at;
            for (int count = 0; count < 100; count++) {
                opened.putString("count", "" + count);
            }
            assert Store.open(spoilt).isDamaged() == isDamaged;
            opened.clearDamage();
            opened.remove("count");
            assert contents(Store.open(spoilt)).equals(left) && !Store.open(spoilt).isDamaged();
        }
    }

    static void leavesAloneWhatItCannotRead() {
        Model foreign = new Model(2, 1024, 4);
        new Random(1).nextBytes(foreign.bytes);
        refuses(Reason.DAMAGED, "Store.erase", () -> Store.open(foreign));

        Model later = new Model(new byte[2048], 2, 4);
        Store.open(later).putString("a", "b");
        refuses(Reason.INCOMPATIBLE, "units of 4", () -> Store.open(new Model(later.bytes, 2, 8)));
        ByteBuffer header = ByteBuffer.wrap(later.bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(8, 2);
        CRC32 crc = new CRC32();
        crc.update(later.bytes, 0, 32);
        header.putInt(32, (int) crc.getValue());
        refuses(Reason.INCOMPATIBLE, "version 2", () -> Store.open(later));
    }

    /** What the sample holds: a full first sector, and copies, a change and a removal in the second. */
    static Model sample() {
        Model flash = new Model(2, 1024, 4);
        Store store = Store.open(flash);
        store.putString("name", "Zo\u00eb");
        store.putString("gone", "soon");
        store.putString("big", "a".repeat(900));
        store.putString("big", "b".repeat(40));
        store.putString("count", "7");
        store.remove("gone");
        return flash;
    }

    static void readsVersion1(byte[] sample) {
        Store store = Store.open(new Model(sample, 2, 4));
        assert contents(store).equals(Map.of("name", "Zo\u00eb", "big", "b".repeat(40), "count", "7"));
        assert !store.isDamaged() && Arrays.equals(sample().bytes, sample);
    }

    static void readsCrashVersion1(String text) {
        CrashRecord record = CrashRecord.of(HexFormat.of().parseHex(text.substring(text.indexOf(':') + 1)));
        assert record.toText().equals(text) && record.cause() == CrashRecord.Cause.UNCAUGHT_EXCEPTION;
        assert record.message().startsWith("in thread \"worker\" java.lang.IllegalStateException: no sensor");
        assert record.log().endsWith("line 199\n") && record.stack().isEmpty() && Crashes.last().isEmpty();
    }
}
