import java.nio.file.*;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;
import jdk.internal.org.objectweb.asm.commons.GeneratorAdapter;

/** Writes the class Sites, whose methods hold the call sites and constants that javac 17 never makes. */
class Assemble implements Opcodes {
    static final String LOOKUP = "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final String OF_SITE = "(" + LOOKUP + "Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
    static final String OF_CONSTANT = "(" + LOOKUP + "Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;";
    static final ClassWriter SITES = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    static int count;

    static void add(String result, Consumer<GeneratorAdapter> body) {
        String name = "case" + count++, type = "()Ljava/lang/Object;";
        var code = new GeneratorAdapter(SITES.visitMethod(ACC_STATIC, name, type, null, null), ACC_STATIC, name, type);
        body.accept(code);
        code.valueOf(Type.getType(result));
        code.returnValue();
        code.endMethod();
    }

    static void load(Object constant) {
        add(constant instanceof ConstantDynamic it ? it.getDescriptor() : "Ljava/lang/Object;", code -> code.visitLdcInsn(constant));
    }

    static Handle handle(int kind, String owner, String name, String type) {
        return new Handle(kind, owner, name, type, kind == H_INVOKEINTERFACE);
    }

    static ConstantDynamic constant(String name, String type, Object... arguments) {
        return new ConstantDynamic(name, type, handle(H_INVOKESTATIC, "Dynamic", "constant", OF_CONSTANT), arguments);
    }

    static void site(String name, Object... arguments) {
        add("J", code -> {
            code.push(20);
            code.push(1.5);
            code.visitInvokeDynamicInsn(name, "(ID)J", handle(H_INVOKESTATIC, "Dynamic", "site", OF_SITE), arguments);
        });
    }

    static void choose(String method, String type, Object selector, int restart, Object... labels) {
        add("I", code -> {
            code.visitLdcInsn(selector);
            code.push(restart);
            code.visitInvokeDynamicInsn(method, "(" + type + "I)I", handle(H_INVOKESTATIC, "java/lang/runtime/SwitchBootstraps", method, OF_SITE), labels);
        });
    }

    public static void main(String[] args) throws Exception {
        SITES.visit(V17, ACC_SUPER, "Sites", null, "Dynamic", null);
        var constructor = SITES.visitMethod(0, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "Dynamic", "<init>", "()V", false);
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);

        load(Type.getMethodType("(I[Ljava/lang/String;)V"));
        load(Type.getMethodType("(LAbsent;)V"));
        load(handle(H_GETFIELD, "Dynamic", "wide", "J"));
        load(handle(H_PUTFIELD, "Dynamic", "wide", "J"));
        load(handle(H_PUTSTATIC, "Dynamic", "flag", "Z"));
        load(handle(H_GETSTATIC, "Dynamic", "flag", "Z"));
        load(handle(H_PUTSTATIC, "java/lang/Boolean", "TRUE", "Ljava/lang/Boolean;"));
        load(handle(H_INVOKEVIRTUAL, "Dynamic", "toString", "()Ljava/lang/String;"));
        load(handle(H_INVOKESPECIAL, "java/lang/Object", "toString", "()Ljava/lang/String;"));
        load(handle(H_INVOKEVIRTUAL, "java/lang/Object", "clone", "()Ljava/lang/Object;"));
        load(handle(H_INVOKEINTERFACE, "java/util/function/IntSupplier", "getAsInt", "()I"));
        load(handle(H_INVOKESTATIC, "java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;"));
        load(handle(H_NEWINVOKESPECIAL, "Sites", "<init>", "()V"));
        load(handle(H_INVOKESTATIC, "Dynamic", "hidden", "()V"));
        load(handle(H_INVOKESTATIC, "Dynamic", "absent", "()V"));

        var shared = constant("first", "J", 7);
        load(shared);
        load(constant("all", "Ljava/lang/String;", shared, 1f, 2d, "three", Type.getType("[I"), Type.getMethodType("()V")));
        load(shared);
        load(constant("first", "Z", "no truth"));
        load(constant("fail", "Ljava/lang/Object;"));
        String bootstraps = "java/lang/invoke/ConstantBootstraps";
        var monday = new ConstantDynamic("MONDAY", "Ljava/time/DayOfWeek;", handle(H_INVOKESTATIC, bootstraps, "enumConstant", "(" + LOOKUP + "Ljava/lang/Class;)Ljava/lang/Enum;"));
        load(monday);
        load(new ConstantDynamic("MAX_VALUE", "I", handle(H_INVOKESTATIC, bootstraps, "getStaticFinal", "(" + LOOKUP + "Ljava/lang/Class;)Ljava/lang/Object;")));
        load(new ConstantDynamic("wide", "Ljava/lang/invoke/VarHandle;", handle(H_INVOKESTATIC, bootstraps, "fieldVarHandle", "(" + LOOKUP + "Ljava/lang/Class;".repeat(3) + ")Ljava/lang/invoke/VarHandle;"),
            Type.getObjectType("Dynamic"), constant("long", "Ljava/lang/Class;")));
        var sum = handle(H_INVOKESTATIC, "Dynamic", "sum", "(ID)J");
        load(new ConstantDynamic("_", "D", handle(H_INVOKESTATIC, bootstraps, "invoke", "(" + LOOKUP + "Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;"), sum, 1, 2));

        site("once", sum);
        site("relinks", sum);
        site("mistyped", sum);
        site("nothing");
        site("fail");

        Object[] labels = {"a", 7, Type.getType(Number.class), Type.getType(Object.class)};
        for (Object selector : new Object[] {"a", "b", constant("first", "Ljava/lang/Object;", 7), constant("first", "Ljava/lang/Object;", 8), constant("null", "Ljava/lang/Object;")})
            choose("typeSwitch", "Ljava/lang/Object;", selector, 0, labels);
        choose("typeSwitch", "Ljava/lang/Object;", "a", 1, "a", "b");
        choose("enumSwitch", "Ljava/time/DayOfWeek;", monday, 0, "SUNDAY", "MONDAY");
        choose("enumSwitch", "Ljava/time/DayOfWeek;", monday, 1, "MONDAY", Type.getType(java.time.DayOfWeek.class));

        var all = new GeneratorAdapter(SITES.visitMethod(ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", null, null), ACC_STATIC, "main", "([Ljava/lang/String;)V");
        for (int index = 0; index < count; index++) {
            all.visitLdcInsn(handle(H_INVOKESTATIC, "Sites", "case" + index, "()Ljava/lang/Object;"));
            all.visitTypeInsn(NEW, "Sites");
            all.dup();
            all.visitMethodInsn(INVOKESPECIAL, "Sites", "<init>", "()V", false);
            all.visitMethodInsn(INVOKESTATIC, "Dynamic", "show", "(Ljava/lang/invoke/MethodHandle;LDynamic;)V", false);
        }
        all.returnValue();
        all.endMethod();
        Files.write(Path.of(args[0], "Sites.class"), SITES.toByteArray());
    }
}
