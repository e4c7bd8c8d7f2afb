package ibrik.test;

/** Fits the values of a row to a method's parameters: by widening, or by parsing a string. */
public final class Parameters {
    private Parameters() {}

    /** For a primitive parameter, {@code type} is its box. */
    public static Object get(Object[] row, int index, Class<?> type, boolean isPrimitive) {
        if (index >= row.length) {
            throw new IllegalArgumentException("the source gave no value for parameter " + index);
        }
        Object value = row[index];
        if (value == null ? !isPrimitive : type.isInstance(value)) {
            return value;
        }
        Object converted = value instanceof String text ? parse(text, type)
                : isPrimitive ? widen(value instanceof Character unit ? (Object) (int) unit : value, type) : null;
        if (converted == null) {
            throw new IllegalArgumentException(
                    "ibrik cannot convert " + value + " to the " + type.getName() + " of parameter " + index);
        }
        return converted;
    }

    private static Object widen(Object value, Class<?> type) {
        if (!(value instanceof Number number) || rank(value.getClass()) == 0 || rank(value.getClass()) > rank(type)) {
            return null;
        }
        return switch (rank(type)) {
            case 2 -> (Object) number.shortValue();
            case 3 -> (Object) number.intValue();
            case 4 -> (Object) number.longValue();
            case 5 -> (Object) number.floatValue();
            default -> (Object) number.doubleValue();
        };
    }

    /** A primitive widens to those of a higher rank. Zero is any other class. */
    private static int rank(Class<?> type) {
        Class<?>[] boxes = {Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class};
        int rank = boxes.length;
        while (rank > 0 && boxes[rank - 1] != type) {
            rank--;
        }
        return rank;
    }

    private static Object parse(String text, Class<?> type) {
        if (type == Boolean.class) {
            return text.equalsIgnoreCase("true") ? Boolean.TRUE : text.equalsIgnoreCase("false") ? Boolean.FALSE : null;
        } else if (type == Character.class) {
            return text.length() == 1 ? (Object) text.charAt(0) : null;
        } else if (type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(text)) {
                    return constant;
                }
            }
        }
        String digits = text.replace("_", "");
        return switch (rank(type)) {
            case 1 -> Byte.decode(digits);
            case 2 -> Short.decode(digits);
            case 3 -> Integer.decode(digits);
            case 4 -> Long.decode(digits);
            case 5 -> Float.valueOf(digits);
            case 6 -> Double.valueOf(digits);
            default -> null;
        };
    }
}
