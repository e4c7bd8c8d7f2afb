import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a log with split, trim and the other String methods, and writes a report. */
public class Main {
    static final String[] LEVELS = {"DEBUG", "INFO", "INFO", "WARN", "ERROR"};
    static final String[] WORDS = {
        "pump", "valve", "pressure", "temperature", "exceeded", "restored", "calibration", "timeout",
        "sensor", "offline", "the", "after", "threshold", "controller", "battery", "firmware"
    };

    String writeLog(int lines) {
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < lines; i++) {
            log.append(1_700_000_000L + i * 37L).append("; ").append(LEVELS[next(LEVELS.length)]);
            log.append("; /plant/line-").append(next(6)).append("/station-").append(next(12));
            log.append("; ");
            for (int n = 4 + next(6); n > 0; n--) log.append(WORDS[next(WORDS.length)]).append(' ');
            log.append("value=").append(next(100_000)).append('\n');
        }
        return log.toString();
    }

    long round(int seed) {
        state = seed;
        Map<String, Integer> counts = new HashMap<>();
        List<String> alerts = new ArrayList<>();
        long sum = 0;
        for (String line : writeLog(250).split("\n")) {
            String[] fields = line.split(";");
            String level = fields[1].trim(), path = fields[2].strip(), message = fields[3].trim();
            sum += Long.parseLong(fields[0]);
            sum += Integer.parseInt(message.substring(message.indexOf("value=") + 6));
            if (level.equals("DEBUG") || path.endsWith("-0")) continue;
            for (String word : message.split(" ")) {
                if (!word.startsWith("value")) counts.merge(word, 1, Integer::sum);
            }
            if (level.equalsIgnoreCase("error") || message.contains("exceeded")) {
                String station = path.substring(path.lastIndexOf('/') + 1).toUpperCase();
                alerts.add(path.replace('/', '.') + " " + station + ": " + message);
            }
        }
        alerts.sort(null);
        String[] words = counts.keySet().toArray(new String[0]);
        Arrays.sort(words);
        StringBuilder report = new StringBuilder(String.join("\n", alerts));
        for (String word : words) {
            report.append('\n').append(word).append(" ".repeat(16 - word.length()));
            report.append(counts.get(word));
        }
        String text = report.toString().replace("sensor", "probe");
        for (char c : text.toCharArray()) if (Character.isDigit(c)) sum++;
        return sum * 31 + text.hashCode();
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
        System.out.println("Text checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
