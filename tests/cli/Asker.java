import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;

/** Asks for the data that its arguments name, in pairs of a kind and a name. */
public class Asker {
    public static void main(String[] args) throws Exception {
        for (int at = 0; at < args.length; at += 2) {
            try {
                System.out.println(ask(args[at].charAt(0), args[at + 1]));
            } catch (Error leftOut) {
                System.out.println(leftOut.getMessage());
            }
        }
    }

    static Object ask(char kind, String name) throws Exception {
        switch (kind) {
            case 'l': return String.format(new Locale(name), "%,d", 12345);
            case 'd': return String.format(name, 12345L);
            case 'z': return ZoneId.of(name).getRules().getOffset(Instant.EPOCH);
            case 'c': return Charset.forName(name);
            default:
                InputStream stream = Asker.class.getResourceAsStream(name);
                return stream == null ? null : new String(stream.readAllBytes());
        }
    }
}
