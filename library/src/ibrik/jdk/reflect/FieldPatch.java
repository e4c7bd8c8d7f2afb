package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Boxes;
import ibrik.vm.reflect.Fields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

@Patch("java.lang.reflect.Field")
public final class FieldPatch extends AccessPatches.Accessible {
    @Shadow private Class<?> clazz;
    @Shadow private int modifiers;
    @Shadow private boolean trustedFinal;
    @Shadow private FieldPatch root;
    /** In the original only. Zero if the field's value was left out. */
    @Add public int offset;
    @Add public byte[] typeAnnotations;

    @Shadow
    public FieldPatch(Class<?> declaring, String name, Class<?> type, int modifiers,
            boolean isFixed, int slot, String signature, byte[] annotations) {}

    @Add
    @Inline
    public static FieldPatch of(Field field) {
        return (FieldPatch) (Object) field;
    }

    @Add
    public FieldPatch original() {
        return root == null ? this : root;
    }

    @Add
    public boolean isReadOnly() {
        return Modifier.isFinal(modifiers) && (trustedFinal || !override);
    }

    @Add
    private Field checked(Object object) throws IllegalAccessException {
        if (!override) {
            checkCaller(clazz, Modifier.isStatic(modifiers) ? null : object.getClass(), modifiers);
        }
        return (Field) (Object) this;
    }

    @Replace
    private byte[] getTypeAnnotationBytes0() {
        return original().typeAnnotations;
    }

    @Replace
    public Object get(Object object) throws IllegalAccessException {
        return Fields.get(checked(object), object);
    }

    @Replace
    public boolean getBoolean(Object object) throws IllegalAccessException {
        return Boxes.toInt(Fields.getAs(checked(object), object, boolean.class)) != 0;
    }

    @Replace
    public byte getByte(Object object) throws IllegalAccessException {
        return (byte) Boxes.toInt(Fields.getAs(checked(object), object, byte.class));
    }

    @Replace
    public char getChar(Object object) throws IllegalAccessException {
        return (char) Boxes.toInt(Fields.getAs(checked(object), object, char.class));
    }

    @Replace
    public short getShort(Object object) throws IllegalAccessException {
        return (short) Boxes.toInt(Fields.getAs(checked(object), object, short.class));
    }

    @Replace
    public int getInt(Object object) throws IllegalAccessException {
        return Boxes.toInt(Fields.getAs(checked(object), object, int.class));
    }

    @Replace
    public long getLong(Object object) throws IllegalAccessException {
        return Boxes.toLong(Fields.getAs(checked(object), object, long.class));
    }

    @Replace
    public float getFloat(Object object) throws IllegalAccessException {
        return Boxes.toFloat(Fields.getAs(checked(object), object, float.class));
    }

    @Replace
    public double getDouble(Object object) throws IllegalAccessException {
        return Boxes.toDouble(Fields.getAs(checked(object), object, double.class));
    }

    @Replace
    public void set(Object object, Object value) throws IllegalAccessException {
        Fields.set(checked(object), object, value);
    }

    @Replace
    public void setBoolean(Object object, boolean value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setByte(Object object, byte value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setChar(Object object, char value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setShort(Object object, short value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setInt(Object object, int value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setLong(Object object, long value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setFloat(Object object, float value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }

    @Replace
    public void setDouble(Object object, double value) throws IllegalAccessException {
        Fields.setPrimitive(checked(object), object, value);
    }
}
