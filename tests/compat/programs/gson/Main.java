import com.google.gson.*;
import com.google.gson.annotations.*;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.*;
import java.io.*;
import java.math.*;
import java.net.URI;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;

/** A gateway's configuration, read, changed and written back. */
public class Main {
    enum Unit { @SerializedName("degC") CELSIUS, PERCENT, PASCAL }

    abstract static class Device {
        UUID id;
        @SerializedName(value = "label", alternate = "name") String label;
        @Since(2.0) BitSet flags;
    }

    static class Sensor extends Device {
        Unit unit;
        double[] range;
        @JsonAdapter(DurationAdapter.class) Duration period = Duration.ofSeconds(1);
    }

    static class Relay extends Device {
        final boolean normallyOpen;
        final AtomicLong cycles = new AtomicLong();

        Relay(boolean normallyOpen) { this.normallyOpen = normallyOpen; }
    }

    record Position(double latitude, double longitude) {}

    static class Site<T> {
        URI broker;
        Date commissioned;
        Locale locale;
        Currency currency;
        BigDecimal tariff;
        Position position;
        List<T> devices;
        EnumMap<Unit, SortedSet<Integer>> alarms;
        Map<Position, String> neighbours;
        transient int loads = 7;
    }

    static class DurationAdapter extends TypeAdapter<Duration> {
        @Override public void write(JsonWriter out, Duration value) throws IOException { out.value(value.toString()); }
        @Override public Duration read(JsonReader in) throws IOException { return Duration.parse(in.nextString()); }
    }

    static final String TEXT = """
        {"broker": "mqtt://broker.example:1883/site", "commissioned": "2024-02-29T12:30:00Z",
         "locale": "en_US", "currency": "EUR", "tariff": 0.31250,
         "position": {"latitude": 48.1, "longitude": -11.5},
         "devices": [
           {"kind": "Sensor", "id": "123e4567-e89b-12d3-a456-426614174000", "name": "boiler \\u00e9",
            "unit": "degC", "range": [-40, 125.5], "period": "PT2M", "flags": [1, 0, 1]},
           {"kind": "Relay", "label": "pump", "normally_open": true, "cycles": 9007199254740993}],
         "alarms": {"PASCAL": [3, 1, 2], "degC": []},
         "neighbours": [[{"latitude": 1, "longitude": 2}, "mill"]]}""";

    public static void main(String[] args) throws Exception {
        JsonDeserializer<Device> byKind = (json, type, context) -> {
            String kind = json.getAsJsonObject().get("kind").getAsString();
            try {
                return context.deserialize(json, Class.forName(Main.class.getName() + "$" + kind));
            } catch (ClassNotFoundException e) {
                throw new JsonParseException("no such kind: " + kind);
            }
        };
        GsonBuilder builder = new GsonBuilder()
            .registerTypeAdapter(Device.class, byKind)
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .enableComplexMapKeySerialization();
        Gson gson = builder.create();
        TypeToken<Site<Device>> type = new TypeToken<>() {};
        Site<Device> site = gson.fromJson(TEXT, type.getType());
        System.out.println(type + " " + site.loads + " " + site.commissioned.toInstant());
        ((Relay) site.devices.get(1)).cycles.incrementAndGet();
        System.out.println(gson.toJson(site, type.getType()));
        System.out.println(builder.setVersion(1.0).serializeNulls().setPrettyPrinting().create().toJson(site.devices));

        try (JsonReader reader = new JsonReader(new StringReader("[1, 2.5, \"3\", null]"))) {
            reader.beginArray();
            while (reader.hasNext()) {
                System.out.print(reader.getPath() + "=" + reader.peek() + " ");
                reader.skipValue();
            }
        }
        System.out.println();
        for (String bad : List.of("{\"devices\": [{\"kind\": \"Valve\"}]}", "{\"tariff\": [}", "{\"position\": 4}")) {
            try {
                gson.fromJson(bad, type.getType());
            } catch (JsonParseException e) {
                System.out.println(e);
            }
        }
        try {
            gson.toJson(Optional.of(LocalDate.EPOCH));
        } catch (JsonIOException e) {
            System.out.println(e.getCause().getClass());
        }
    }
}
