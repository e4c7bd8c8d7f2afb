package ibrik.vm.reflect;

import ibrik.jdk.reflect.FieldPatch;
import ibrik.patch.Cold;
import ibrik.vm.Raw;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** Reads and writes fields as boxes. Every access is volatile, which suits any field. */
public final class Fields {
    private Fields() {}

    public static Object get(Field field, Object object) {
        Object base = base(field, object);
        int offset = Members.offsetToRead(field);
        Class<?> type = field.getType();
        if (!type.isPrimitive()) return Raw.getReferenceVolatile(base, offset);
        if (type == int.class) return Raw.getIntVolatile(base, offset);
        if (type == long.class) return Raw.getLongVolatile(base, offset);
        if (type == boolean.class) return Raw.getBooleanVolatile(base, offset);
        if (type == double.class) return Raw.getDoubleVolatile(base, offset);
        if (type == float.class) return Raw.getFloatVolatile(base, offset);
        if (type == char.class) return Raw.getCharVolatile(base, offset);
        if (type == short.class) return Raw.getShortVolatile(base, offset);
        return Raw.getByteVolatile(base, offset);
    }

    /** Gives a box of something that widens to the primitive type. */
    public static Object getAs(Field field, Object object, Class<?> wanted) {
        if (!Boxes.widens(field.getType(), wanted)) {
            throw new IllegalArgumentException("Attempt to get " + field.getType().getName()
                    + " field \"" + qualifiedName(field)
                    + "\" with illegal data type conversion to " + wanted.getName());
        }
        return get(field, object);
    }

    public static void set(Field field, Object object, Object value) throws IllegalAccessException {
        Object base = base(field, object);
        if (FieldPatch.of(field).isReadOnly()) {
            throw new IllegalAccessException(cannotSet(field, describe(value)));
        }
        if (!Boxes.fits(value, field.getType())) {
            throw new IllegalArgumentException(cannotSet(field, describe(value)));
        }
        store(base, Members.offset(field), field.getType(), value);
    }

    /** The box stands for a primitive, which no field of a reference type takes. */
    public static void setPrimitive(Field field, Object object, Object box)
            throws IllegalAccessException {
        Class<?> type = field.getType();
        if (!Boxes.widens(Boxes.typeIn(box), type)) {
            throw new IllegalArgumentException(cannotSet(field, describePrimitive(box)));
        }
        Object base = base(field, object);
        if (FieldPatch.of(field).isReadOnly()) {
            throw new IllegalAccessException(cannotSet(field, describePrimitive(box)));
        }
        store(base, Members.offset(field), type, box);
    }

    private static void store(Object base, int offset, Class<?> type, Object value) {
        if (!type.isPrimitive()) Raw.putReferenceVolatile(base, offset, value);
        else if (type == int.class) Raw.putIntVolatile(base, offset, Boxes.toInt(value));
        else if (type == long.class) Raw.putLongVolatile(base, offset, Boxes.toLong(value));
        else if (type == double.class) Raw.putDoubleVolatile(base, offset, Boxes.toDouble(value));
        else if (type == float.class) Raw.putFloatVolatile(base, offset, Boxes.toFloat(value));
        else if (type == char.class || type == short.class) {
            Raw.putShortVolatile(base, offset, (short) Boxes.toInt(value));
        }
        else Raw.putByteVolatile(base, offset, (byte) Boxes.toInt(value));
    }

    private static Object base(Field field, Object object) {
        if (Modifier.isStatic(field.getModifiers())) {
            return Members.base(field);
        }
        if (!field.getDeclaringClass().isAssignableFrom(object.getClass())) {
            throw new IllegalArgumentException(cannotSet(field, describe(object)));
        }
        return object;
    }

    @Cold
    private static String cannotSet(Field field, String value) {
        return "Can not set" + (Modifier.isStatic(field.getModifiers()) ? " static" : "")
                + (Modifier.isFinal(field.getModifiers()) ? " final " : " ")
                + field.getType().getName() + " field " + qualifiedName(field) + " to " + value;
    }

    private static String describe(Object value) {
        return value == null ? "null value" : value.getClass().getName();
    }

    @Cold
    private static String describePrimitive(Object box) {
        return "(" + Boxes.typeIn(box).getName() + ")" + box;
    }

    private static String qualifiedName(Field field) {
        return field.getDeclaringClass().getName() + "." + field.getName();
    }
}
