import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** Shortest paths and a timetable, on PriorityQueue, TreeMap, ArrayDeque, BitSet and the sorts. */
public class Main {
    static final int TOWNS = 600;

    record Road(int to, int length) {}

    record Visit(int town, int distance) {}

    final List<List<Road>> roads = new ArrayList<>();

    int[] distancesFrom(int start) {
        int[] distances = new int[TOWNS];
        Arrays.fill(distances, Integer.MAX_VALUE);
        distances[start] = 0;
        PriorityQueue<Visit> queue = new PriorityQueue<>(Comparator.comparingInt(Visit::distance));
        queue.add(new Visit(start, 0));
        while (!queue.isEmpty()) {
            Visit visit = queue.poll();
            if (visit.distance() > distances[visit.town()]) continue;
            for (Road road : roads.get(visit.town())) {
                int distance = visit.distance() + road.length();
                if (distance < distances[road.to()]) {
                    distances[road.to()] = distance;
                    queue.add(new Visit(road.to(), distance));
                }
            }
        }
        return distances;
    }

    int reachable(int start, int longestRoad) {
        BitSet seen = new BitSet(TOWNS);
        Deque<Integer> open = new ArrayDeque<>();
        seen.set(start);
        open.add(start);
        while (!open.isEmpty()) {
            for (Road road : roads.get(open.remove())) {
                if (road.length() <= longestRoad && !seen.get(road.to())) {
                    seen.set(road.to());
                    open.add(road.to());
                }
            }
        }
        return seen.cardinality();
    }

    long round(int seed) {
        state = seed;
        roads.clear();
        for (int town = 0; town < TOWNS; town++) {
            List<Road> out = new ArrayList<>();
            out.add(new Road((town + 1) % TOWNS, 50 + next(50)));
            for (int n = 0; n < 3; n++) out.add(new Road(next(TOWNS), 1 + next(100)));
            roads.add(out);
        }
        long sum = 0;
        for (int trip = 0; trip < 2; trip++) {
            int[] distances = distancesFrom(next(TOWNS));
            TreeMap<Integer, Visit> timetable = new TreeMap<>();
            for (int town = 0; town < TOWNS; town++) {
                timetable.putIfAbsent(distances[town] * 7 + town % 7, new Visit(town, distances[town]));
            }
            for (int query = 0; query < 200; query++) {
                Map.Entry<Integer, Visit> entry = timetable.ceilingEntry(next(2000));
                if (entry == null) continue;
                sum = sum * 31 + entry.getValue().town();
                if (query % 4 == 0) timetable.remove(entry.getKey());
            }
            List<Visit> near = new ArrayList<>(timetable.headMap(1200).values());
            near.sort(Comparator.comparingInt((Visit v) -> v.town() % 10).thenComparingInt(Visit::town));
            for (Visit visit : near) sum = sum * 31 + visit.distance();
            Arrays.sort(distances);
            sum = sum * 31 + distances[TOWNS / 2] + reachable(next(TOWNS), 70);
        }
        return sum;
    }

    int state = seed;

    /** A pseudo-random number from 0 up to, but not including, the bound. */
    int next(int bound) {
        state = state * 1664525 + 1013904223;
        return (state >>> 8) % bound;
    }

    /** Volatile, so that no compiler can work a round out in advance. */
    static volatile int seed = 0x1b21c;

    /** Main [warmups] [rounds]: prints the checksum and the median time of one round. */
    public static void main(String[] args) {
        int warmups = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        long[] times = new long[args.length > 1 ? Integer.parseInt(args[1]) : 5];
        Main bench = new Main();
        long checksum = 0;
        for (int i = -warmups; i < times.length; i++) {
            long start = System.nanoTime();
            long result = bench.round(seed);
            times[Math.max(i, 0)] = System.nanoTime() - start;
            if (i > -warmups && result != checksum) throw new AssertionError("rounds disagree");
            checksum = result;
        }
        Arrays.sort(times);
        long median = times[times.length / 2];
        System.out.println("Routes checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
