package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.jdk.reflect.ClassMembersPatch;
import ibrik.jdk.reflect.ConstructorPatch;
import ibrik.jdk.reflect.ExecutablePatch;
import ibrik.jdk.reflect.FieldPatch;
import ibrik.patch.Cold;
import ibrik.vm.Classes;
import ibrik.vm.Kernel;
import ibrik.vm.LeftOutError;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Calls methods and constructors, and finds fields in memory. Access has been checked before. */
public final class Members {
    private Members() {}

    /** The array and its elements are shared: do not change them, or hand them out. */
    public static Field[] declaredFields(Class<?> type) {
        return ClassMembersPatch.view(type).privateGetDeclaredFields(false);
    }

    public static Method[] declaredMethods(Class<?> type) {
        return ClassMembersPatch.view(type).privateGetDeclaredMethods(false);
    }

    public static Constructor<?>[] declaredConstructors(Class<?> type) {
        return ClassMembersPatch.view(type).privateGetDeclaredConstructors(false);
    }

    /** What the method throws is not wrapped. */
    public static Object invoke(Method method, Object receiver, Object[] arguments)
            throws Throwable {
        Uses.invokes();
        Object[] all = prepare(method, receiver, arguments);
        return invoker(method, false).call(all);
    }

    /** Runs this very method, whatever overrides it. */
    public static Object invokeSpecial(Method method, Object receiver, Object[] arguments)
            throws Throwable {
        Uses.invokesDirectly();
        Object[] all = prepare(method, receiver, arguments);
        if (Modifier.isAbstract(method.getModifiers())) {
            throw new AbstractMethodError(method.toString());
        }
        return invoker(method, true).callDirectly(all);
    }

    public static Object construct(Constructor<?> constructor, Object[] arguments)
            throws Throwable {
        Object[] all = prepare(constructor, arguments);
        invoker(constructor, false).call(all);
        return all[0];
    }

    public static Object invokeWrapping(Method method, Object receiver, Object[] arguments)
            throws InvocationTargetException {
        Uses.invokes();
        Object[] all = prepare(method, receiver, arguments);
        return callWrapping(method, all);
    }

    public static Object constructWrapping(Constructor<?> constructor, Object[] arguments)
            throws InstantiationException, InvocationTargetException {
        Object[] all = prepare(constructor, arguments);
        callWrapping(constructor, all);
        return all[0];
    }

    private static Object callWrapping(Executable target, Object[] all)
            throws InvocationTargetException {
        try {
            return invoker(target, false).call(all);
        } catch (LeftOutError error) {
            throw error; // Whoever catches the wrapper would go on as if nothing were missing.
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    private static Object[] prepare(Method method, Object receiver, Object[] arguments) {
        Class<?> declaring = method.getDeclaringClass();
        if (Modifier.isStatic(method.getModifiers())) {
            Classes.ensureInitialized(declaring);
            return checked(method, 0, arguments);
        }
        if (!declaring.isAssignableFrom(receiver.getClass())) {
            throw new IllegalArgumentException("object is not an instance of declaring class");
        }
        Object[] all = checked(method, 1, arguments);
        all[0] = receiver;
        return all;
    }

    private static Object[] prepare(Constructor<?> constructor, Object[] arguments)
            throws InstantiationException {
        Uses.constructs();
        Class<?> type = ConstructorPatch.of(constructor).instantiatedClass();
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new InstantiationException();
        }
        invoker(constructor, false);
        Classes.ensureInitialized(type);
        Object[] all = checked(constructor, 1, arguments);
        all[0] = newBlank(type);
        return all;
    }

    /** A copy, so that no other thread can change an argument once it has been checked. */
    private static Object[] checked(Executable target, int first, Object[] arguments) {
        Class<?>[] types = ExecutablePatch.of(target).getSharedParameterTypes();
        if (types.length != (arguments == null ? 0 : arguments.length)) {
            throw new IllegalArgumentException("wrong number of arguments");
        }
        Object[] all = new Object[first + types.length];
        for (int index = 0; index < types.length; index++) {
            Object argument = arguments[index];
            if (!Boxes.fits(argument, types[index])) {
                throw new IllegalArgumentException(
                        argument == null ? null : "argument type mismatch");
            }
            all[first + index] = argument;
        }
        return all;
    }

    private static Invoker invoker(Executable target, boolean directly) {
        Invoker invoker = ExecutablePatch.of(target).original().invoker;
        if (invoker != null && invoker.canCall(directly)) {
            return invoker;
        }
        if (Modifier.isNative(target.getModifiers())
                && !Access.isPlatform(target.getDeclaringClass())) {
            throw new UnsatisfiedLinkError(target.toString());
        }
        String name = target instanceof Method ? target.getName() : "<init>";
        throw leftOut("The code of ", target, name);
    }

    @Cold
    private static LeftOutError leftOut(String what, Member member, String name) {
        String holder = member.getDeclaringClass().getName();
        Catalog.throwIfBroken(holder);
        return new LeftOutError(
                what + holder + "." + name, "--keep '" + holder + "#" + name + "'");
    }

    /** An instance on which no constructor has run. */
    public static Object allocate(Class<?> type) throws InstantiationException {
        Uses.allocates();
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new InstantiationException(type.getName());
        }
        Classes.ensureInitialized(type);
        return newBlank(type);
    }

    private static Object newBlank(Class<?> type) {
        Description.of(type).requireAllocatable();
        return Kernel.allocateObject(ClassPatch.of(type).record);
    }

    /** For a static field the object that {@link #offset} counts from, and else null. */
    public static Object base(Field field) {
        if (!Modifier.isStatic(field.getModifiers())) {
            return null;
        }
        Classes.ensureInitialized(field.getDeclaringClass());
        return Description.of(field.getDeclaringClass()).staticBase();
    }

    /** For {@code Raw}, to read the field or to write it. */
    public static int offset(Field field) {
        Uses.writesFields();
        return offsetToRead(field);
    }

    /** For a field updater, whose errors these are. A null {@code type} takes any instance field. */
    public static int offsetOfVolatile(Class<?> holder, String name, Class<?> type) {
        Field field;
        try {
            field = holder.getDeclaredField(name);
        } catch (NoSuchFieldException absent) {
            throw new RuntimeException(absent);
        }
        if (type != null && field.getType() != type) {
            String fault = "The field " + name + " is no " + type.getName();
            throw type.isPrimitive() ? new IllegalArgumentException(fault) : new ClassCastException(fault);
        }
        if (Modifier.isStatic(field.getModifiers()) || type != null && !Modifier.isVolatile(field.getModifiers())) {
            throw new IllegalArgumentException("The field " + name + " is static, or is not volatile");
        }
        return offset(field);
    }

    static int offsetToRead(Field field) {
        Uses.readsFields();
        int offset = FieldPatch.of(field).original().offset;
        if (offset == 0) {
            throw leftOut("The value of ", field, field.getName());
        }
        return offset;
    }
}
