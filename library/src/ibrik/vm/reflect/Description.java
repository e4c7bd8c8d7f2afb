package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.vm.Classes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;

/**
 * What reflection knows of a class beyond the fields of its mirror. This one describes a class that
 * has nothing more, as an array does. A class that is made on the board brings its own.
 *
 * <p>Annotations are bytes in the format of a class file, whose constants the description supplies.
 */
public class Description {
    private static final Description BARE = new Description();

    protected Description() {}

    /** At build time there is none, so an initializer that asks is left to the board. */
    public static Description of(Class<?> type) {
        ClassPatch mirror = ClassPatch.of(type);
        if (mirror.description == null) {
            boolean isBare = type.isArray() || type.isPrimitive();
            mirror.description = isBare ? BARE : new ImageDescription(type);
        }
        return mirror.description;
    }

    /** Each call makes new objects. */
    public Field[] fields(boolean publicOnly) {
        return new Field[0];
    }

    public Method[] methods(boolean publicOnly) {
        return new Method[0];
    }

    public Constructor<?>[] constructors(boolean publicOnly) {
        return new Constructor<?>[0];
    }

    public RecordComponent[] recordComponents() {
        return null;
    }

    /** The class, name and descriptor of the method that declares a local or anonymous class. */
    public Object[] enclosingMethod() {
        return null;
    }

    public Class<?>[] memberClasses() {
        return new Class<?>[0];
    }

    /** Those that a nest host lists. */
    public Class<?>[] nestMembers() {
        return new Class<?>[0];
    }

    public String signature() {
        return null;
    }

    public byte[] annotations() {
        return null;
    }

    public byte[] typeAnnotations() {
        return null;
    }

    public int intAt(int index) {
        throw new IllegalArgumentException("Constant pool index out of bounds");
    }

    public long longAt(int index) {
        return (long) intAt(index + 1) << 32 | intAt(index) & 0xffffffffL;
    }

    public String textAt(int index) {
        return Cursor.text(intAt(index));
    }

    /** The class that a binary name means in this one's signatures and annotations, or null. */
    public Class<?> resolve(String name) {
        return Classes.find(name);
    }

    public boolean hasInitializer() {
        return false;
    }

    /** Throws unless the image is ready for an instance that no constructor has filled in. */
    public void requireAllocatable() {}

    /** Throws unless a proxy can implement this interface. */
    public void requireProxyable() {}

    /** The object from which the offsets of the static fields count. */
    public Object staticBase() {
        return Catalog.addresses;
    }
}
