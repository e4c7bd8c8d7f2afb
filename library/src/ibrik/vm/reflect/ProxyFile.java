package ibrik.vm.reflect;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;

/**
 * Writes the class file of a proxy. Each method has no branch, and so needs no stack map:
 *
 * <pre>return (R) forwarder.invoke(this, null, new Object[] {signature, arguments});</pre>
 */
final class ProxyFile {
    static final String FORWARDER = "forwarder";

    private static final String OBJECT = "java/lang/Object";
    private static final String PROXY = "java/lang/reflect/Proxy";
    private static final String HANDLER = "java/lang/reflect/InvocationHandler";
    private static final String INVOKE =
            "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
    private static final int MAGIC = 0xcafebabe, VERSION = 52, MAX_STACK = 12;
    private static final int TEXT = 1, CLASS = 7, STRING = 8, FIELD = 9, METHOD = 10,
            INTERFACE_METHOD = 11, NAME_AND_TYPE = 12;
    private static final int ACONST_NULL = 1, SIPUSH = 17, LDC_W = 19, ILOAD = 21, ALOAD_0 = 42,
            ALOAD_1 = 43, AASTORE = 83, DUP = 89, IRETURN = 172, RETURN = 177, GETSTATIC = 178,
            INVOKEVIRTUAL = 182, INVOKESPECIAL = 183, INVOKESTATIC = 184, INVOKEINTERFACE = 185,
            ANEWARRAY = 189, CHECKCAST = 192;

    private final Bytes pool = new Bytes();
    private final HashMap<Object, Integer> constants = new HashMap<>();
    private final String name;

    private ProxyFile(String name) {
        this.name = name.replace('.', '/');
    }

    static byte[] of(String name, boolean isPublic, Class<?>[] interfaces, List<Method> methods) {
        return new ProxyFile(name).write(isPublic, interfaces, methods);
    }

    private byte[] write(boolean isPublic, Class<?>[] interfaces, List<Method> methods) {
        Bytes body = new Bytes().u2((isPublic ? Modifier.PUBLIC : 0) | Modifier.FINAL);
        body.u2(type(name)).u2(type(PROXY)).u2(interfaces.length);
        for (Class<?> implemented : interfaces) {
            body.u2(type(internalName(implemented)));
        }
        body.u2(1).u2(Modifier.PRIVATE | Modifier.STATIC);
        body.u2(text(FORWARDER)).u2(text("L" + HANDLER + ";")).u2(0);

        String constructor = "(L" + HANDLER + ";)V";
        Bytes code = new Bytes().u1(ALOAD_0).u1(ALOAD_1);
        code.u1(INVOKESPECIAL).u2(member(METHOD, PROXY, "<init>", constructor)).u1(RETURN);
        method(body.u2(1 + methods.size()), Modifier.PUBLIC, "<init>", constructor, 2, code);
        for (Method method : methods) {
            String descriptor = ProxyClass.signature(method).substring(method.getName().length());
            method(body, Modifier.PUBLIC | Modifier.FINAL, method.getName(), descriptor,
                    1 + 2 * method.getParameterCount(), forward(method));
        }
        Bytes file = new Bytes().u4(MAGIC).u4(VERSION).u2(constants.size() + 1);
        return file.all(pool).all(body).u2(0).toByteArray();
    }

    private void method(Bytes out, int flags, String name, String descriptor, int locals, Bytes code) {
        Bytes attribute = new Bytes().u2(MAX_STACK).u2(locals).u4(code.size()).all(code).u2(0).u2(0);
        out.u2(flags).u2(text(name)).u2(text(descriptor));
        out.u2(1).u2(text("Code")).u4(attribute.size()).all(attribute);
    }

    private Bytes forward(Method method) {
        Bytes code = new Bytes().u1(GETSTATIC).u2(member(FIELD, name, FORWARDER, "L" + HANDLER + ";"));
        code.u1(ALOAD_0).u1(ACONST_NULL).u1(SIPUSH).u2(2).u1(ANEWARRAY).u2(type(OBJECT));
        code.u1(DUP).u1(SIPUSH).u2(0);
        code.u1(LDC_W).u2(constant(STRING, text(ProxyClass.signature(method)))).u1(AASTORE);
        if (method.getParameterCount() > 0) {
            collect(code.u1(DUP).u1(SIPUSH).u2(1), method.getParameterTypes()).u1(AASTORE);
        }
        code.u1(INVOKEINTERFACE).u2(member(INTERFACE_METHOD, HANDLER, "invoke", INVOKE)).u1(4).u1(0);

        Class<?> result = method.getReturnType();
        if (result == void.class) {
            return code.u1(RETURN);
        }
        code.u1(CHECKCAST).u2(type(box(result)));
        if (result.isPrimitive()) {
            code.u1(INVOKEVIRTUAL)
                    .u2(member(METHOD, box(result), result + "Value", "()" + result.descriptorString()));
        }
        return code.u1(IRETURN + variant(result));
    }

    /** Pushes an array of the boxed arguments. */
    private Bytes collect(Bytes code, Class<?>[] parameters) {
        code.u1(SIPUSH).u2(parameters.length).u1(ANEWARRAY).u2(type(OBJECT));
        for (int index = 0, local = 1; index < parameters.length; index++) {
            Class<?> type = parameters[index];
            code.u1(DUP).u1(SIPUSH).u2(index).u1(ILOAD + variant(type)).u1(local);
            if (type.isPrimitive()) {
                String descriptor = "(" + type.descriptorString() + ")L" + box(type) + ";";
                code.u1(INVOKESTATIC).u2(member(METHOD, box(type), "valueOf", descriptor));
            }
            code.u1(AASTORE);
            local += type == long.class || type == double.class ? 2 : 1;
        }
        return code;
    }

    /** How far an opcode for this type is from the one for {@code int}. */
    private static int variant(Class<?> type) {
        return type.isPrimitive() ? "JFD".indexOf(type.descriptorString()) + 1 : 4;
    }

    private static String box(Class<?> type) {
        return internalName(MethodType.methodType(type).wrap().returnType());
    }

    private static String internalName(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    private int text(String text) {
        if (constants.putIfAbsent(text, constants.size() + 1) == null) {
            try {
                new DataOutputStream(pool.u1(TEXT)).writeUTF(text);
            } catch (IOException tooLong) {
                throw new IllegalArgumentException(tooLong);
            }
        }
        return constants.get(text);
    }

    private int type(String name) {
        return constant(CLASS, text(name));
    }

    private int member(int tag, String owner, String name, String descriptor) {
        return constant(tag, type(owner), constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    private int constant(int tag, int... parts) {
        Object key = List.of(tag, parts[0], parts[parts.length - 1]);
        if (constants.putIfAbsent(key, constants.size() + 1) == null) {
            pool.u1(tag);
            for (int part : parts) {
                pool.u2(part);
            }
        }
        return constants.get(key);
    }

    private static final class Bytes extends ByteArrayOutputStream {
        Bytes u1(int value) {
            write(value);
            return this;
        }

        Bytes u2(int value) {
            return u1(value >> 8).u1(value);
        }

        Bytes u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Bytes all(Bytes other) {
            write(other.buf, 0, other.count);
            return this;
        }
    }
}
