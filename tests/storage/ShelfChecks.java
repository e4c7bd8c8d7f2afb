package ibrik.vm.app;

import ibrik.app.AppException;
import java.nio.file.*;
import java.util.*;

/** Where apps are stored, on a model of a flash. Its argument is the sample of version 1. */
final class ShelfChecks {
    private static final int SECTORS = 8;
    private static final int SECTOR_BYTES = 2048;

    public static void main(String[] arguments) throws Exception {
        int cuts = losesPowerEverywhere(new Model(SECTORS, SECTOR_BYTES, 4))
                + losesPowerEverywhere(new Model(SECTORS, SECTOR_BYTES, 512));
        byte[] sample = HexFormat.of().parseHex(Files.readString(Path.of(arguments[0])).replace("\n", ""));
        readsVersion1(sample);
        refusesWhatDoesNotFitOrHasGoneBad();
        System.out.println(cuts + " cuts");
    }

    static Map<String, String> contents(Model flash) {
        Shelf shelf = new Shelf(flash);
        Map<String, String> all = new TreeMap<>();
        shelf.names().forEach(name -> all.put(name, new String(shelf.get(name))));
        return all;
    }

    /** A null value removes. */
    static void change(Model flash, String name, String value) {
        if (value == null) new Shelf(flash).remove(name);
        else new Shelf(flash).put(name, value.getBytes());
    }

    /** Each change is cut at each operation in each way, and the next one starts from such a ruin. */
    static int losesPowerEverywhere(Model flash) {
        Random random = new Random(1);
        int cuts = 0;
        for (int step = 0; step < 40; step++) {
            String name = "app" + random.nextInt(3);
            String value = random.nextInt(4) == 0 ? null : (step + " ").repeat(random.nextInt(680));
            Map<String, String> before = contents(flash), after = new TreeMap<>(before);
            after.compute(name, (key, old) -> value);
            List<Model> outcomes = new ArrayList<>();
            for (int operations = 0, isCut = 1; isCut == 1; operations++) {
                for (Model.Tear tear : Model.Tear.values()) {
                    Model copy = flash.copy();
                    copy.failAfter(operations, tear, random);
                    try {
                        change(copy, name, value);
                        assert contents(copy).equals(after);
                        isCut = 0;
                    } catch (Model.PowerLost lost) {
                        assert contents(copy).equals(before) || contents(copy).equals(after);
                        cuts++;
                    }
                    outcomes.add(copy.copy());
                }
            }
            flash = outcomes.get(outcomes.size() - 1 - random.nextInt(Math.min(18, outcomes.size())));
        }
        return cuts;
    }

    static Model sample() {
        Model flash = new Model(4, SECTOR_BYTES, 4);
        change(flash, "Main", "old");
        change(flash, "wide", "0123456789".repeat(150));
        change(flash, "Main", "new");
        return flash;
    }

    static void readsVersion1(byte[] sample) {
        Model flash = new Model(sample, 4, 4);
        assert contents(flash).equals(Map.of("Main", "new", "wide", "0123456789".repeat(150)));
        change(flash, "Main", "newer");
        assert contents(flash).get("Main").equals("newer");
    }

    static void refusesWhatDoesNotFitOrHasGoneBad() {
        Model flash = sample();
        Map<String, String> before = contents(flash);
        refuses(AppException.Reason.STORAGE, () -> change(flash, "Main", "x".repeat(1025)));
        assert contents(flash).equals(before);
        flash.bytes[2 * SECTOR_BYTES + 1024] ^= 1;
        refuses(AppException.Reason.DAMAGED, () -> new Shelf(flash).get("wide"));
        assert new String(new Shelf(flash).get("Main")).equals("new");
    }

    static void refuses(AppException.Reason reason, Runnable action) {
        try {
            action.run();
        } catch (AppException refusal) {
            assert refusal.reason() == reason : refusal;
            return;
        }
        throw new AssertionError("no " + reason);
    }
}
