import java.io.Serializable;
import java.util.*;
import org.apache.commons.lang3.*;
import org.apache.commons.lang3.builder.*;
import org.apache.commons.lang3.event.EventListenerSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.*;
import org.apache.commons.lang3.reflect.*;
import org.apache.commons.lang3.time.*;
import org.apache.commons.lang3.tuple.Pair;

/** Cleans up a list of parts, and tells listeners what changed. */
public class Main {
    public static class Part implements Serializable {
        private static final long serialVersionUID = 1;
        private String name;
        private Fraction size;
        private int[] bins;
        private Date checked;
        @ToStringExclude private Map<String, List<Integer>> notes = new TreeMap<>();

        public Part(String name, Fraction size, int... bins) {
            this.name = name;
            this.size = size;
            this.bins = bins;
        }

        public String label(int width, char pad) { return StringUtils.center(StringUtils.abbreviate(name, width), width + 2, pad); }
    }

    public interface Listener { void changed(String what, Object from, Object to); }

    public static void main(String[] args) throws Exception {
        EventListenerSupport<Listener> listeners = EventListenerSupport.create(Listener.class);
        listeners.addListener((what, from, to) -> System.out.println(what + ": " + from + " -> " + to));
        for (String line : List.of("  écrou   à OREILLES ;1 3/8;0x1F;2024-02-29", "hex bolt;0.625;1e1;5 Mar 2023")) {
            String[] cells = StringUtils.splitPreserveAllTokens(line, ';');
            String name = StringUtils.capitalize(StringUtils.stripAccents(StringUtils.normalizeSpace(cells[0])).toLowerCase());
            Part part = ConstructorUtils.invokeConstructor(Part.class, name, Fraction.getFraction(cells[1]), NumberUtils.createNumber(cells[2]).intValue(), 2);
            FieldUtils.writeField(part, "checked", DateUtils.parseDate(cells[3], "yyyy-MM-dd", "d MMM yyyy"), true);
            System.out.println(ToStringBuilder.reflectionToString(part, ToStringStyle.JSON_STYLE));
            System.out.println(MethodUtils.invokeMethod(part, "label", 9, '*'));

            Part copy = SerializationUtils.clone(part);
            System.out.println(EqualsBuilder.reflectionEquals(part, copy) + " " + HashCodeBuilder.reflectionHashCode(copy));
            copy.size = copy.size.multiplyBy(Fraction.TWO_THIRDS);
            copy.checked = DateUtils.ceiling(DateUtils.addWeeks(copy.checked, 3), Calendar.MONTH);
            for (Diff<?> diff : new ReflectionDiffBuilder<>(part, copy, ToStringStyle.SHORT_PREFIX_STYLE).build()) {
                listeners.fire().changed(diff.getFieldName(), diff.getLeft(), diff.getRight());
            }
            System.out.println(FastDateFormat.getInstance("EEEE, MMMM d, yyyy G 'week' w ZZ z").format(copy.checked));
            System.out.println(DurationFormatUtils.formatDurationWords(copy.checked.getTime() - part.checked.getTime(), true, true));
        }
        System.out.println(TypeUtils.toString(FieldUtils.getField(Part.class, "notes", true).getGenericType()));
        System.out.println(ClassUtils.getAllInterfaces(ArrayList.class) + " " + ClassUtils.getClass("Main.Part[]"));
        System.out.println(SystemUtils.isJavaVersionAtLeast(JavaVersion.JAVA_11) + " " + LocaleUtils.toLocale("en_US").getDisplayName());
        System.out.println(EnumUtils.generateBitVector(Thread.State.class, Thread.State.NEW, Thread.State.WAITING));
        System.out.println(RandomStringUtils.random(12, 0, 0, true, true, null, new Random(4)) + " " + Pair.of(Range.between(1, 5), "x"));
        try {
            Validate.inclusiveBetween(1, 9, 12, "%d bins are too many", 12);
        } catch (IllegalArgumentException e) {
            System.out.println(ExceptionUtils.getRootCauseMessage(new RuntimeException(e)) + ExceptionUtils.getStackFrames(e)[1]);
        }
    }
}
