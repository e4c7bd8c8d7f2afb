package ibrik.test;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.BaseStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.provider.Arguments;

/** A {@code @ParameterizedTest}. Rows are fetched one at a time, so a long source takes no memory. */
public final class Parameterized extends Case {
    private final String pattern;
    /** How many parameters take their values from a row. */
    private final int width;
    /** Each gives a stream, an iterator, an iterable or an array of rows. */
    private final Call[] sources;

    public Parameterized(int id, String name, String[] tags, Call body, String pattern, int width,
            Call[] sources) {
        super(id, name, tags, body);
        this.pattern = pattern;
        this.width = width;
        this.sources = sources;
    }

    @Override
    void run(Group group) {
        int number = 0;
        Step step = Step.begin("arguments", id, 0, "");
        try {
            for (Call source : sources) {
                Object rows = source.invoke(group.sharedInstance(), Call.NO_ARGUMENTS);
                for (Iterator<?> each = iterator(rows); each.hasNext(); ) {
                    Object[] row = row(each.next());
                    if (++number >= firstInvocation()) {
                        String title = title(number, row);
                        step.end();
                        runRow(group, number, title, row);
                        step = Step.begin("arguments", id, 0, "");
                    }
                }
                if (rows instanceof BaseStream<?, ?> stream) {
                    stream.close();
                }
            }
            if (number == 0) {
                throw new IllegalArgumentException("the sources of this test gave no arguments");
            }
        } catch (Throwable thrown) {
            step.add(thrown);
        }
        step.end();
    }

    /** The rows of an {@code @EnumSource}. */
    public static Object constants(Class<?> type, String mode, String[] names) {
        List<Object> rows = new ArrayList<>();
        List<String> known = new ArrayList<>();
        for (Object constant : type.getEnumConstants()) {
            String name = ((Enum<?>) constant).name();
            known.add(name);
            int matches = 0;
            for (String given : names) {
                matches += (mode.startsWith("MATCH") ? name.matches(given) : name.equals(given)) ? 1 : 0;
            }
            if (names.length == 0 || switch (mode) {
                case "EXCLUDE", "MATCH_NONE" -> matches == 0;
                case "MATCH_ALL" -> matches == names.length;
                default -> matches > 0;
            }) {
                rows.add(constant);
            }
        }
        for (String given : names) {
            if (!mode.startsWith("MATCH") && !known.contains(given)) {
                throw new IllegalArgumentException(type.getName() + " has no constant " + given);
            }
        }
        return rows;
    }

    private void runRow(Group group, int number, String title, Object[] row) {
        for (int at = 0; at < row.length; at++) {
            if (row[at] instanceof Named<?> named) {
                row[at] = named.getPayload();
            }
        }
        group.runTest(this, number, title, row);
        for (Object argument : row) {
            if (argument instanceof AutoCloseable resource) {
                Step step = Step.begin("arguments", id, 0, "");
                try {
                    resource.close();
                } catch (Throwable thrown) {
                    step.add(thrown);
                }
                step.end();
            }
        }
    }

    private static Iterator<?> iterator(Object rows) {
        if (rows instanceof BaseStream<?, ?> stream) {
            return stream.iterator();
        } else if (rows instanceof Iterable<?> iterable) {
            return iterable.iterator();
        } else if (rows instanceof Iterator<?> iterator) {
            return iterator;
        } else if (rows == null || !rows.getClass().isArray()) {
            throw new IllegalArgumentException("a factory must give a stream, a collection or an array, not " + rows);
        }
        List<Object> elements = new ArrayList<>();
        for (int at = 0; at < Array.getLength(rows); at++) {
            elements.add(Array.get(rows, at));
        }
        return elements.iterator();
    }

    private Object[] row(Object element) {
        Object[] values = element instanceof Arguments arguments ? arguments.get()
                : element instanceof Object[] array ? array : new Object[] {element};
        return Arrays.copyOf(values, Math.min(width, values.length), Object[].class);
    }

    /** The pattern is a {@code MessageFormat} whose elements have no format type. */
    private String title(int number, Object[] row) {
        StringBuilder title = new StringBuilder();
        boolean isQuoted = false;
        for (int at = 0; at < pattern.length(); at++) {
            char next = pattern.charAt(at);
            if (pattern.startsWith("''", at)) {
                title.append(pattern.charAt(at++));
            } else if (next == '\'') {
                isQuoted = !isQuoted;
            } else if (next == '{' && !isQuoted && pattern.indexOf('}', at) > at) {
                String element = pattern.substring(at + 1, pattern.indexOf('}', at));
                title.append(expand(element, number, row));
                at += element.length() + 1;
            } else {
                title.append(next);
            }
        }
        return title.toString();
    }

    private String expand(String element, int number, Object[] row) {
        StringBuilder all = new StringBuilder();
        for (int at = 0; at < row.length; at++) {
            if (element.equals(Integer.toString(at))) {
                return describe(row[at]);
            } else if (element.startsWith("arguments")) {
                all.append(at == 0 ? "" : ", ").append(describe(row[at]));
            }
        }
        return switch (element) {
            case "index" -> Integer.toString(number);
            case "displayName" -> name;
            case "arguments", "argumentsWithNames" -> all.toString();
            default -> "{" + element + "}";
        };
    }

    private static String describe(Object value) {
        if (value instanceof Named<?> named) {
            return named.getName();
        }
        String text = Arrays.deepToString(new Object[] {value});
        return text.substring(1, text.length() - 1);
    }
}
