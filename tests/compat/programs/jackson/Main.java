import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.core.*;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.annotation.*;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.*;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.*;

/** Orders, bound in most of the ways that Jackson has. */
public class Main {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    @JsonSubTypes({@JsonSubTypes.Type(value = Card.class, name = "card"), @JsonSubTypes.Type(Voucher.class)})
    interface Payment {}

    record Card(@JsonProperty("last4") String digits, int expiry) implements Payment {}

    @JsonTypeName("voucher")
    static class Voucher implements Payment {
        private final String code;

        @JsonCreator Voucher(@JsonProperty(value = "code", required = true) String code) { this.code = code; }

        public String getCode() { return code; }
    }

    enum State { @JsonProperty("new") NEW, PAID, @JsonEnumDefaultValue UNKNOWN }

    @JsonDeserialize(builder = Line.Builder.class)
    static class Line {
        public final String item;
        public final BigDecimal price;

        private Line(Builder builder) { item = builder.item; price = builder.price; }

        @JsonPOJOBuilder(withPrefix = "")
        static class Builder {
            String item;
            BigDecimal price;

            Builder item(String item) { this.item = item; return this; }
            Builder price(BigDecimal price) { this.price = price; return this; }
            Line build() { return new Line(this); }
        }
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    static class Order {
        private long orderId;
        private final Map<String, Object> other = new TreeMap<>();
        public State state;
        public List<Line> lines = new ArrayList<>();
        public Payment[] payments;
        public byte[] signature;
        public UUID trace;
        public Date placed;
        @JsonFormat(pattern = "EEE, d MMM yyyy HH:mm", locale = "en") public Date due;
        public Instant seen;
        @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) public Object attachment;
        @JsonIgnore public String secret = "hidden";

        public long getOrderId() { return orderId; }
        public void setOrderId(long orderId) { this.orderId = orderId; }
        @JsonAnyGetter Map<String, Object> other() { return other; }
        @JsonAnySetter void other(String key, Object value) { other.put(key, value); }
    }

    /** Named only by the input. */
    static class Note {
        public String text;
    }

    static final String TEXT = """
        [{"order_id": 12, "state": "new", "lines": [{"item": "t\\u00e9a", "price": 3.50}],
          "payments": [{"type": "card", "last4": "4242", "expiry": 2712}, {"code": "X1", "type": "voucher"}],
          "signature": "AQID/w==", "trace": "123e4567-e89b-12d3-a456-426614174000",
          "placed": "2024-03-01T10:15:30.000+02:00", "due": "Fri, 8 Mar 2024 09:00", "seen": 1700000000,
          "attachment": {"@class": "Main$Note", "text": "ring twice"}, "gift": true, "tags": ["a", 1.5e2, null]},
         {"order_id": "13", "state": "lost"}]""";

    public static void main(String[] args) throws Exception {
        SimpleModule times = new SimpleModule()
            .addSerializer(Instant.class, new JsonSerializer<>() {
                @Override public void serialize(Instant value, JsonGenerator out, SerializerProvider provider) throws IOException {
                    out.writeString(value.toString());
                }
            })
            .addDeserializer(Instant.class, new JsonDeserializer<>() {
                @Override public Instant deserialize(JsonParser in, DeserializationContext context) throws IOException {
                    return Instant.ofEpochSecond(in.getLongValue());
                }
            });
        ObjectMapper mapper = com.fasterxml.jackson.databind.json.JsonMapper.builder()
            .addModule(times).findAndAddModules()
            .enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .build();
        List<Order> orders = mapper.readValue(TEXT.getBytes("UTF-8"), new TypeReference<>() {});
        System.out.println(mapper.writerWithDefaultPrettyPrinter().writeValueAsString(orders));

        ObjectNode tree = mapper.valueToTree(orders.get(1));
        tree.putArray("history").add(1).add("two").addObject().put("three", 3.0f);
        System.out.println(tree + " " + tree.at("/history/2/three").asDouble());
        System.out.println(mapper.convertValue(new Card("1111", 3001), TreeMap.class));
        System.out.println(mapper.readerForUpdating(orders.get(1)).<Order>readValue("{\"state\": \"PAID\"}").state);
        System.out.println(mapper.readValue("{\"k\": [3, 1]}", new TypeReference<Map<String, TreeSet<Short>>>() {}));
        try (MappingIterator<Card> cards = mapper.readerFor(Card.class).readValues("{\"type\":\"card\",\"expiry\":1} {\"type\":\"card\",\"last4\":\"9\"}")) {
            cards.forEachRemaining(System.out::println);
        }
        for (String bad : List.of("{\"payments\": [{\"type\": \"cash\"}]}", "{\"order_id\": 1.5x}", "{\"lines\": 4}",
                "{\"attachment\": {\"@class\": \"Main$Nothing\"}}")) {
            try {
                mapper.readValue(bad, Order.class);
            } catch (JsonProcessingException e) {
                System.out.println(e.getClass().getSimpleName() + ": " + e.getOriginalMessage());
            }
        }
    }
}
