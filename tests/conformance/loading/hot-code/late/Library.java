import java.util.*;

/** The library is inlined into loaded code, and calls back into it. */
public class Library implements Runnable {
    record Key(int x, String name) {}

    static class Squares extends AbstractList<Integer> {
        public Integer get(int index) { return index * index; }
        public int size() { return 10; }
        int touch() { return ++modCount; }
    }

    static int round(int i, Map<Key, Integer> map, Squares squares) {
        StringBuilder text = new StringBuilder().append(i % 50).append('x');
        map.merge(new Key(i % 7, text.toString()), i, Integer::sum);
        int sum = Math.max(Integer.bitCount(i), (int) Math.floor(Math.sqrt(i))) + text.charAt(0);
        Iterator<Integer> each = squares.iterator();
        sum += each.next() + each.next();
        if (i % 1000 == 999) squares.touch();
        try {
            return sum + each.next() + new int[2][i % 3].length;
        } catch (ConcurrentModificationException e) {
            return -1_000_000;
        }
    }

    public void run() {
        Map<Key, Integer> map = new HashMap<>();
        Squares squares = new Squares();
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum += round(i, map, squares);
        System.out.println(sum + " " + map.size() + " " + map.get(new Key(3, "17x")));
    }
}
