import ibrik.storage.Store;
import java.util.Arrays;

/**
 * Says what the store holds, and then changes it until the power fails. Write number {@code n} goes
 * to key {@code n % KEYS}, so the highest number that is stored tells what every key must have.
 */
public class Writer {
    static final int KEYS = 8;

    public static void main(String[] arguments) {
        Store store = Store.open();
        int last = 0;
        for (String key : store.keys()) {
            last = Math.max(last, Integer.parseInt(store.getString(key, null).split(" ", 2)[0]));
        }
        boolean isWhole = !store.isDamaged() && store.keys().size() == Math.min(last, KEYS);
        for (int number = last; number > Math.max(0, last - KEYS); number--) {
            isWhole &= Arrays.equals(store.get(key(number)), value(number));
        }
        System.out.println((isWhole ? "has " : "broken ") + last);
        for (int number = last + 1; ; number++) {
            byte[] value = value(number);
            System.out.println("writes " + number);
            store.put(key(number), value);
        }
    }

    static String key(int number) {
        return "key" + number % KEYS;
    }

    /** Large, so that a write has many steps and sectors fill quickly. */
    static byte[] value(int number) {
        byte[] value = new byte[Store.MAX_VALUE_BYTES - number * 37 % 1000];
        Arrays.fill(value, (byte) ('a' + number % 26));
        byte[] label = (number + " ").getBytes();
        System.arraycopy(label, 0, value, 0, label.length);
        return value;
    }
}
