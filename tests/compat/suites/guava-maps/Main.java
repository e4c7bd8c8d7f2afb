import com.google.common.collect.testing.TestsForMapsInJavaUtil;
import java.util.List;

public class Main {
    public static void main(String[] args) {
        TestsForMapsInJavaUtil maps = new TestsForMapsInJavaUtil();
        Sample.run(20_000, Long.parseLong(args[0]), List.of(
            maps::testsForCheckedMap,
            maps::testsForCheckedNavigableMap,
            maps::testsForCheckedSortedMap,
            maps::testsForEmptyMap,
            maps::testsForEmptyNavigableMap,
            maps::testsForEmptySortedMap,
            maps::testsForSingletonMap,
            maps::testsForHashMap,
            maps::testsForHashtable,
            maps::testsForLinkedHashMap,
            maps::testsForSynchronizedNavigableMap,
            maps::testsForTreeMapNatural,
            maps::testsForTreeMapWithComparator,
            maps::testsForUnmodifiableMap,
            maps::testsForUnmodifiableNavigableMap,
            maps::testsForUnmodifiableSortedMap,
            maps::testsForEnumMap,
            maps::testsForConcurrentHashMap,
            maps::testsForConcurrentSkipListMapNatural,
            maps::testsForConcurrentSkipListMapWithComparator));
    }
}
