import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Regular expressions that validate, extract, split and replace, and some String.format. */
public class Main {
    static final Pattern ADDRESS = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})");
    static final Pattern MAIL = Pattern.compile("[\\w.]+@[a-z]+(?:\\.[a-z]+)+");
    static final Pattern SETTING = Pattern.compile("^\\s*([A-Za-z_]\\w*)\\s*=\\s*(\"[^\"]*\"|\\S+)\\s*(?:#.*)?$");
    static final Pattern SEPARATOR = Pattern.compile("\\s*[,;]\\s*");
    static final Pattern ALARM = Pattern.compile("\\b(?:fault|error|overheat)\\b", Pattern.CASE_INSENSITIVE);
    static final String[] NAMES = {"gateway", "pump_a", "logger", "Fault", "relay", "overheat", "meter"};

    String name() {
        return NAMES[next(NAMES.length)];
    }

    String line() {
        return switch (next(4)) {
            case 0 -> "  " + name() + " = 10." + next(300) + "." + next(256) + "." + next(256) + "  # static";
            case 1 -> name() + "=\"" + name() + "." + next(100) + "@plant.example.org, " + name() + "\"";
            case 2 -> name() + " ; " + name() + ", " + next(1000) + " ,error " + next(50) + ";" + name();
            default -> "# " + name() + " was moved from 192.168." + next(256) + ".1 by " + name();
        };
    }

    long round(int seed) {
        state = seed;
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            String line = line();
            Matcher setting = SETTING.matcher(line);
            if (setting.matches()) {
                sum = sum * 31 + setting.group(1).length() + setting.group(2).hashCode();
            } else {
                sum = sum * 31 + SEPARATOR.split(line).length;
            }
            for (Matcher address = ADDRESS.matcher(line); address.find(); ) {
                for (int part = 1; part <= 4; part++) sum += Integer.parseInt(address.group(part));
            }
            sum = sum * 31 + MAIL.matcher(line).replaceAll("<hidden>").length();
            Matcher alarm = ALARM.matcher(line);
            if (alarm.find()) {
                sum += String.format("%04d: %-10s at %d", i, alarm.group(), alarm.start()).hashCode();
            }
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
        System.out.println("Patterns checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
