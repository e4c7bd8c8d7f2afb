package ibrik.jdk.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.patch.Add;
import ibrik.patch.Cold;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.vm.Classes;
import ibrik.vm.reflect.Description;
import ibrik.vm.reflect.Proxies;
import ibrik.vm.reflect.Uses;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericDeclaration;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Member;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Map;

/** The JDK parses annotations and signatures. The names in them mean what a description says. */
final class AnnotationPatches {
    private AnnotationPatches() {}

    static Class<?> resolve(Class<?> context, String name) {
        Class<?> type = Description.of(context).resolve(name);
        if (type == null) {
            throw new TypeNotPresentException(name, new ClassNotFoundException(name));
        }
        return type;
    }

    @Patch("jdk.internal.reflect.ConstantPool")
    static final class Constants {
        @Add private final Description description;

        @Add
        Constants(Description description) {
            this.description = description;
        }

        @Replace
        public int getIntAt(int index) {
            return description.intAt(index);
        }

        @Replace
        public long getLongAt(int index) {
            return description.longAt(index);
        }

        @Replace
        public float getFloatAt(int index) {
            return Float.intBitsToFloat(description.intAt(index));
        }

        @Replace
        public double getDoubleAt(int index) {
            return Double.longBitsToDouble(description.longAt(index));
        }

        /** Interned, so that a value is the same object as the constant that was written for it. */
        @Replace
        public String getUTF8At(int index) {
            return description.textAt(index).intern();
        }
    }

    @Patch("sun.reflect.annotation.AnnotationParser")
    static final class Parser {
        @Shadow
        @Cold
        private static native Annotation parseAnnotation2(ByteBuffer bytes, Constants constants,
                Class<?> context, boolean mustExist, Class<?>[] wanted);

        /** It is only ever a descriptor, which needs no parser of generic types. */
        @Replace
        private static Class<?> parseSig(String descriptor, Class<?> context) {
            return switch (descriptor.charAt(0)) {
                case '[' -> parseSig(descriptor.substring(1), context).arrayType();
                case 'L' -> resolve(context,
                        descriptor.substring(1, descriptor.length() - 1).replace('/', '.'));
                default -> Classes.ofLetter(descriptor.charAt(0));
            };
        }

        @Replace
        public static Annotation annotationForMap(Class<?> type, Map<String, Object> values) {
            InvocationHandler handler = (InvocationHandler) (Object) new Handler(type, values);
            return (Annotation)
                    Proxies.newInstance(ClassPatch.of(type).definer(), new Class<?>[] {type}, handler);
        }
    }

    @Patch("sun.reflect.annotation.AnnotationInvocationHandler")
    static final class Handler {
        @Shadow
        Handler(Class<?> type, Map<String, Object> values) {}

        @Shadow
        @Cold
        private native String toStringImpl();
    }

    /** Each signature is parsed once, so no loop that asks for types makes the parser hot. */
    @Patch("sun.reflect.generics.parser.SignatureParser")
    static final class Signatures {
        @Shadow
        @Cold
        public native ClassTree parseClassSig(String signature);

        @Shadow
        @Cold
        public native MethodTree parseMethodSig(String signature);

        @Shadow
        @Cold
        public native TypeTree parseTypeSig(String signature);
    }

    @Patch("sun.reflect.generics.tree.ClassSignature")
    static final class ClassTree {}

    @Patch("sun.reflect.generics.tree.MethodTypeSignature")
    static final class MethodTree {}

    @Patch("sun.reflect.generics.tree.TypeSignature")
    interface TypeTree {}

    @Patch("sun.reflect.generics.factory.CoreReflectionFactory")
    static final class Generics {
        @Shadow private GenericDeclaration decl;

        @Shadow
        private Generics(GenericDeclaration declaration, Scope scope) {}

        @Replace
        public static Generics make(GenericDeclaration declaration, Scope scope) {
            Uses.readsSignatures();
            return new Generics(declaration, scope);
        }

        @Replace
        public Type makeNamedType(String name) {
            return resolve(
                    decl instanceof Member member ? member.getDeclaringClass() : (Class<?>) decl,
                    name);
        }
    }

    @Patch("sun.reflect.generics.scope.Scope")
    interface Scope {}
}
