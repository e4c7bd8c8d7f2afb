import java.io.*;
import java.math.BigDecimal;
import java.util.*;
import org.yaml.snakeyaml.*;
import org.yaml.snakeyaml.constructor.*;
import org.yaml.snakeyaml.error.YAMLException;

/** A plant's description, as beans and as plain data. */
public class Main {
    public enum Mode { FILL, CAP }

    public static class Station {
        private int id;
        private Mode mode;
        public Map<String, Number> limits;
        public String note;

        public int getId() { return id; }
        public void setId(int id) { this.id = id; }
        public Mode getMode() { return mode; }
        public void setMode(Mode mode) { this.mode = mode; }
    }

    /** Named only by the input. */
    public static class Capper extends Station {
        public BigDecimal torque;
        public Set<String> tags;
    }

    public static class Plant {
        private List<Station> stations;
        private boolean running;
        public String name;
        public Date started;
        public byte[] key;
        public Map<String, Object> defaults;

        public List<Station> getStations() { return stations; }
        public void setStations(List<Station> stations) { this.stations = stations; }
        public boolean isRunning() { return running; }
        public void setRunning(boolean running) { this.running = running; }
    }

    public static void main(String[] args) throws IOException {
        DumperOptions block = new DumperOptions();
        block.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        Yaml yaml = new Yaml(block);
        try (InputStream in = Main.class.getResourceAsStream("plant.yaml")) {
            Plant plant = yaml.loadAs(in, Plant.class);
            plant.setRunning(true);
            System.out.println(yaml.dump(plant));
        }
        Yaml safe = new Yaml(new SafeConstructor(new LoaderOptions()));
        for (Object document : safe.loadAll("a: [1, 2.5, .inf, ~, yes, 1_000, 190:20:30, é]\n---\n- 123456789012345678901\n- 2001-12-14")) {
            System.out.println(document + " " + safe.dump(document));
        }
        for (String bad : List.of("name: [a\nb: 1", "stations: [{id: many}]", "colour: red", "stations: [!!Main$Nothing {}]")) {
            try {
                yaml.loadAs(bad, Plant.class);
            } catch (YAMLException e) {
                System.out.println(e.toString().replaceAll("@\\p{XDigit}+", ""));
            }
        }
    }
}
