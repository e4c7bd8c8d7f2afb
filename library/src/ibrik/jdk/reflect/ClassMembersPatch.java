package ibrik.jdk.reflect;

import ibrik.patch.Add;
import ibrik.patch.Cold;
import ibrik.patch.Inline;
import ibrik.patch.LooksUp;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.reflect.Description;
import ibrik.vm.reflect.Uses;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;

/** The JDK's {@code Class} searches, caches and copies. What it would ask a JVM, a description has. */
@Patch("java.lang.Class")
public final class ClassMembersPatch {
    @Add
    @Inline
    public static ClassMembersPatch view(Class<?> type) {
        return (ClassMembersPatch) (Object) type;
    }

    @Add
    private Description describe() {
        return Description.of((Class<?>) (Object) this);
    }

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native Field[] getFields();

    @Shadow
    @LooksUp(LooksUp.FIELDS)
    public native Field getField(String name);

    @Shadow
    @LooksUp(LooksUp.FIELDS | LooksUp.DECLARED)
    public native Field[] getDeclaredFields();

    @Shadow
    @LooksUp(LooksUp.FIELDS | LooksUp.DECLARED)
    public native Field getDeclaredField(String name);

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native Method[] getMethods();

    @Shadow
    @LooksUp(LooksUp.METHODS)
    public native Method getMethod(String name, Class<?>[] parameters);

    @Shadow
    @LooksUp(LooksUp.METHODS | LooksUp.DECLARED)
    public native Method[] getDeclaredMethods();

    @Shadow
    @LooksUp(LooksUp.METHODS | LooksUp.DECLARED)
    public native Method getDeclaredMethod(String name, Class<?>[] parameters);

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS)
    public native Constructor<?>[] getConstructors();

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS)
    public native Constructor<?> getConstructor(Class<?>[] parameters);

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS)
    public native Constructor<?>[] getDeclaredConstructors();

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS)
    public native Constructor<?> getDeclaredConstructor(Class<?>[] parameters);

    @Shadow
    @LooksUp(LooksUp.CONSTRUCTORS | LooksUp.WITHOUT_PARAMETERS)
    public native Object newInstance();

    @Shadow
    @LooksUp(LooksUp.CLASSES)
    public static native Class<?> forName(String name, boolean initialize, ClassLoader loader);

    @Shadow
    @LooksUp(LooksUp.CLASSES)
    public static native Class<?> forName(Module module, String name);

    @Shadow
    public native Field[] privateGetDeclaredFields(boolean publicOnly);

    @Shadow
    public native Method[] privateGetDeclaredMethods(boolean publicOnly);

    @Shadow
    public native Constructor<?>[] privateGetDeclaredConstructors(boolean publicOnly);

    @Shadow
    public native String getName();

    @Replace
    @Cold
    private Field[] getDeclaredFields0(boolean publicOnly) {
        return describe().fields(publicOnly);
    }

    @Replace
    @Cold
    private Method[] getDeclaredMethods0(boolean publicOnly) {
        return describe().methods(publicOnly);
    }

    @Replace
    @Cold
    private Constructor<?>[] getDeclaredConstructors0(boolean publicOnly) {
        return describe().constructors(publicOnly);
    }

    @Replace
    @Cold
    private RecordComponent[] getRecordComponents0() {
        return describe().recordComponents();
    }

    @Replace
    @Cold
    private Object[] getEnclosingMethod0() {
        return describe().enclosingMethod();
    }

    @Replace
    private Class<?>[] getDeclaredClasses0() {
        return describe().memberClasses();
    }

    @Replace
    private Class<?>[] getNestMembers0() {
        Class<?> host = ((Class<?>) (Object) this).getNestHost();
        Class<?>[] members = Description.of(host).nestMembers();
        Class<?>[] all = new Class<?>[1 + members.length];
        all[0] = host;
        System.arraycopy(members, 0, all, 1, members.length);
        return all;
    }

    @Replace
    @Cold
    private String getGenericSignature0() {
        Uses.readsSignatures();
        return describe().signature();
    }

    @Replace
    @Cold
    byte[] getRawAnnotations() {
        return describe().annotations();
    }

    @Replace
    byte[] getRawTypeAnnotations() {
        return describe().typeAnnotations();
    }

    @Replace
    AnnotationPatches.Constants getConstantPool() {
        Uses.readsAnnotations();
        return new AnnotationPatches.Constants(describe());
    }

    @Replace
    private static AccessPatches.Factory getReflectionFactory() {
        return AccessPatches.Factory.getReflectionFactory();
    }

    /** The same text without streams. */
    @Replace
    @Cold
    private String methodToString(String name, Class<?>[] parameters) {
        StringBuilder text = new StringBuilder(getName()).append('.').append(name).append('(');
        for (int index = 0; parameters != null && index < parameters.length; index++) {
            text.append(index == 0 ? "" : ",");
            text.append(parameters[index] == null ? "null" : parameters[index].getName());
        }
        return text.append(')').toString();
    }
}
