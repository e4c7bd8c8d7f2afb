package ibrik.vm.agent;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Redirects the calls that involve time to {@link DesktopWaits}: in the program, its libraries, and the
 * parts of the JDK that wait on a program's behalf. It uses the JDK's own copy of ASM.
 */
final class Rewriter implements ClassFileTransformer {
    private static final String WAITS = "ibrik/vm/agent/DesktopWaits";
    private static final String THREAD = "java/lang/Thread";

    /** The collections are left out, since rewriting needs them. */
    private static final String[] JDK_PREFIXES = {
        "java/util/concurrent/", "java/util/Timer", "java/util/Date", "java/time/Clock", "java/io/Piped",
    };

    /** Loading any of these while it is being rewritten would be circular. */
    private static final String[] OWN_PREFIXES = {WAITS, "ibrik/vm/agent/Rewriter", "ibrik/vm/agent/Timeline"};

    static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        DesktopWaits.start();
        List<Class<?>> loaded = new ArrayList<>();
        instrumentation.addTransformer(new Rewriter(), true);
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            String name = type.getName().replace('.', '/');
            if (instrumentation.isModifiableClass(type) && isRewritten(type.getModule(), name)
                    && !name.startsWith("java/util/concurrent/ConcurrentHashMap")) {
                loaded.add(type);
            }
        }
        instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
    }

    private static boolean isRewritten(Module module, String name) {
        return module.isNamed() ? name.equals(THREAD) || startsWithAny(name, JDK_PREFIXES) : !startsWithAny(name, OWN_PREFIXES);
    }

    private static boolean startsWithAny(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !isRewritten(module, name)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        Calls calls = new Calls(writer, loader);
        new ClassReader(bytes).accept(calls, 0);
        return calls.hasChanged ? writer.toByteArray() : null;
    }

    private static final class Calls extends ClassVisitor {
        private final ClassLoader loader;
        boolean hasChanged;

        Calls(ClassVisitor next, ClassLoader loader) {
            super(Opcodes.ASM8, next);
            this.loader = loader;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            return new MethodVisitor(Opcodes.ASM8, super.visitMethod(access, name, type, signature, thrown)) {
                @Override
                public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                    if (owner.equals(THREAD) && name.equals("interrupt0")) {
                        hasChanged = true;
                        super.visitInsn(Opcodes.DUP);
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, WAITS, "interrupting", "(Ljava/lang/Thread;)V", false);
                    }
                    String ours = replacement(opcode == Opcodes.INVOKESTATIC, owner, name, type);
                    if (ours == null) {
                        super.visitMethodInsn(opcode, owner, name, type, isInterface);
                    } else {
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, WAITS, name, ours, false);
                    }
                }

                /** For method references, such as {@code System::nanoTime}. */
                @Override
                public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
                    for (int index = 0; index < arguments.length; index++) {
                        if (arguments[index] instanceof Handle it && it.getTag() == Opcodes.H_INVOKESTATIC
                                && replacement(true, it.getOwner(), it.getName(), it.getDesc()) != null) {
                            arguments[index] = new Handle(it.getTag(), WAITS, it.getName(), it.getDesc(), false);
                        }
                    }
                    super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
                }
            };
        }

        /** The descriptor of our method of the same name, if the call is one to redirect. */
        private String replacement(boolean isStatic, String owner, String name, String type) {
            boolean takesTime = type.equals("(J)V") || type.equals("(JI)V");
            String receiver = switch (name) {
                case "nanoTime", "currentTimeMillis" -> owner.equals("java/lang/System") ? "" : null;
                case "getNanoTimeAdjustment" -> owner.equals("jdk/internal/misc/VM") ? "" : null;
                case "sleep" -> isStatic && takesTime && inheritsSleep(owner, type) ? "" : null;
                case "park", "unpark" -> owner.equals("jdk/internal/misc/Unsafe") ? "Ljdk/internal/misc/Unsafe;" : null;
                case "wait" -> !isStatic && (takesTime || type.equals("()V")) ? "Ljava/lang/Object;" : null;
                case "notify", "notifyAll" -> !isStatic && type.equals("()V") ? "Ljava/lang/Object;" : null;
                default -> null;
            };
            hasChanged |= receiver != null;
            return receiver == null ? null : "(" + receiver + type.substring(1);
        }

        /** Inside a subclass of {@code Thread}, a call of {@code sleep} names that subclass. */
        private boolean inheritsSleep(String owner, String type) {
            if (owner == null || loader == null || owner.startsWith("java/")) {
                return THREAD.equals(owner);
            }
            try (InputStream file = loader.getResourceAsStream(owner + ".class")) {
                if (file == null) {
                    return false;
                }
                ClassReader reader = new ClassReader(file);
                boolean[] hasOwn = {false};
                reader.accept(new ClassVisitor(Opcodes.ASM8) {
                    @Override
                    public MethodVisitor visitMethod(int access, String name, String own, String signature, String[] thrown) {
                        hasOwn[0] |= name.equals("sleep") && own.equals(type);
                        return null;
                    }
                }, ClassReader.SKIP_CODE);
                return !hasOwn[0] && inheritsSleep(reader.getSuperName(), type);
            } catch (IOException unreadable) {
                return false;
            }
        }
    }
}
