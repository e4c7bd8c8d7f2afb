import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.eventbus.*;
import com.google.common.graph.*;
import com.google.common.hash.*;
import com.google.common.io.*;
import com.google.common.math.*;
import com.google.common.net.*;
import com.google.common.primitives.*;
import com.google.common.reflect.*;
import com.google.common.util.concurrent.*;
import java.io.*;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;

/** Statistics of a web server's log. */
public class Main {
    record Request(String host, String path, int status, int bytes) {}

    static class Alerts {
        @Subscribe void failed(Request request) { System.out.println("alert " + request.path()); }
        @Subscribe void unheard(DeadEvent event) { System.out.println("nobody hears " + event.getEvent()); }
    }

    static final String LOG = """
        www.shop.example.co.uk /cart 200 512
        api.example.com /v1/items 200 2048
        www.shop.example.co.uk /cart/pay 503 17
        api.example.com /v1/items/7 404 88
        api.example.com /v1/items 200 1999""";

    public static void main(String[] args) throws Exception {
        ImmutableList<Request> requests = CharSource.wrap(LOG).readLines().stream()
            .map(Splitter.on(CharMatcher.whitespace()).omitEmptyStrings()::splitToList)
            .map(it -> new Request(it.get(0), it.get(1), Ints.tryParse(it.get(2)), Ints.tryParse(it.get(3))))
            .collect(ImmutableList.toImmutableList());

        Table<String, Integer, Integer> table = TreeBasedTable.create();
        requests.forEach(it -> table.row(it.host()).merge(it.status(), it.bytes(), Integer::sum));
        System.out.println(table);
        System.out.println(Multisets.copyHighestCountFirst(ImmutableMultiset.copyOf(Lists.transform(requests, Request::path))));
        RangeMap<Integer, String> classes = ImmutableRangeMap.<Integer, String>builder()
            .put(Range.closedOpen(200, 400), "ok").put(Range.atLeast(400), "failed").build();
        System.out.println(Maps.transformValues(Multimaps.index(requests, it -> classes.get(it.status())).asMap(), Collection::size));
        List<Integer> sizes = Lists.transform(requests, Request::bytes);
        System.out.println(Stats.of(sizes) + " " + Quantiles.median().compute(sizes) + " " + IntMath.log2(2049, RoundingMode.UP));
        System.out.println(InternetDomainName.from(requests.get(0).host()).topPrivateDomain());
        System.out.println(InetAddresses.toAddrString(InetAddresses.forString("2001:db8:0:0::1")) + " " + MediaType.parse("text/html; charset=UTF-8").charset());

        MutableGraph<String> links = GraphBuilder.directed().incidentEdgeOrder(ElementOrder.stable()).build();
        requests.forEach(it -> links.putEdge(it.host(), it.path()));
        System.out.println(ImmutableList.copyOf(Traverser.forGraph(links).breadthFirst("api.example.com")));

        LoadingCache<String, HashCode> digests = CacheBuilder.newBuilder().maximumSize(2).concurrencyLevel(1).recordStats()
            .removalListener(it -> System.out.println("evicted " + it.getKey()))
            .build(CacheLoader.from(path -> Hashing.sha256().hashString(path, StandardCharsets.UTF_8)));
        requests.forEach(it -> System.out.println(BaseEncoding.base32().encode(digests.getUnchecked(it.path()).asBytes(), 0, 10)));
        System.out.println(digests.stats().hitCount() + " hits " + Hashing.farmHashFingerprint64().hashUnencodedChars(LOG) + " " + Hashing.crc32c().hashInt(1));
        BloomFilter<CharSequence> seen = BloomFilter.create(Funnels.unencodedCharsFunnel(), 100);
        requests.forEach(it -> seen.put(it.path()));
        System.out.println(seen.mightContain("/cart") + " " + UnsignedBytes.lexicographicalComparator().compare(new byte[9], new byte[] {-1}));

        EventBus bus = new EventBus();
        bus.register(new Alerts());
        requests.stream().filter(it -> it.status() >= 500).forEach(bus::post);
        bus.post("noon");

        ListeningExecutorService pool = MoreExecutors.listeningDecorator(
            Executors.newFixedThreadPool(2, new ThreadFactoryBuilder().setNameFormat("sum-%d").build()));
        List<ListenableFuture<Integer>> parts = Lists.partition(sizes, 2).stream()
            .map(part -> pool.submit(() -> part.stream().mapToInt(it -> it).sum())).toList();
        System.out.println(FluentFuture.from(Futures.allAsList(parts)).transform(Joiner.on('+')::join, pool).get());
        System.out.println(MoreExecutors.shutdownAndAwaitTermination(pool, 60, TimeUnit.SECONDS));

        System.out.println(new TypeToken<ArrayListMultimap<String, List<? extends Number>>>() {}.getSupertype(Multimap.class));
        System.out.println(new TypeToken<HashMap<String, int[]>>() {}.resolveType(Map.class.getMethod("entrySet").getGenericReturnType()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(ImmutableSetMultimap.of("a", 1, "a", 2, "b", 3));
        }
        System.out.println(bytes.size() + " " + new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
