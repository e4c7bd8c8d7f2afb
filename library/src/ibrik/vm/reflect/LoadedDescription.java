package ibrik.vm.reflect;

import ibrik.jdk.lang.ClassPatch;
import ibrik.jdk.reflect.ConstructorPatch;
import ibrik.jdk.reflect.ExecutablePatch;
import ibrik.jdk.reflect.FieldPatch;
import ibrik.jdk.reflect.MethodPatch;
import ibrik.jdk.reflect.RecordComponentPatch;
import ibrik.vm.Classes;
import ibrik.vm.Definition;
import ibrik.vm.Loaded;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;

/** Describes a loaded class from its class file. A generated one has none, and shows only what serialization needs. */
public final class LoadedDescription extends Description {
    private static final String SIGNATURE = "Signature";
    private static final String ANNOTATIONS = "RuntimeVisibleAnnotations";
    private static final String TYPE_ANNOTATIONS = "RuntimeVisibleTypeAnnotations";
    private static final int[] NO_MEMBERS = {};
    private static final int FIELD_FLAGS = 0x50df;
    private static final int METHOD_FLAGS = 0x1dff;

    public final Definition definition;
    private final Class<?> type;
    private final byte[] bytes;
    private volatile ClassBytes file;

    public LoadedDescription(ClassPatch mirror, Definition definition) {
        this.definition = definition;
        this.type = (Class<?>) (Object) mirror;
        this.bytes = definition.bytes;
    }

    private ClassBytes file() {
        if (file == null) {
            file = new ClassBytes(bytes);
        }
        return file;
    }

    /** An attribute of the class, or zero. */
    private int attribute(String name) {
        return bytes == null ? 0 : file().attribute(file.attributes, name);
    }

    private String signatureIn(int attributes) {
        int body = file.attribute(attributes, SIGNATURE);
        return body == 0 ? null : file.textAt(body);
    }

    private Class<?> classAt(int offset) {
        String name = file.nameAt(offset, 0);
        return name == null ? null : Loaded.resolve(type.getClassLoader(), name);
    }

    /** A count, and that many classes. Those that cannot be loaded may be left out. */
    private Class<?>[] classesAt(int list, boolean skipsMissing) {
        ArrayList<Class<?>> classes = new ArrayList<>();
        for (int index = 0; list != 0 && index < file.u2(list); index++) {
            try {
                classes.add(classAt(list + 2 + 2 * index));
            } catch (LinkageError missing) {
                if (!skipsMissing) {
                    throw missing;
                }
            }
        }
        return classes.toArray(new Class<?>[0]);
    }

    /** The types in a field's or a method's descriptor. A method's result comes last. */
    private ArrayList<Class<?>> typesIn(String descriptor) {
        ArrayList<Class<?>> types = new ArrayList<>();
        for (int at = 0; at < descriptor.length(); at++) {
            int start = at;
            while (descriptor.charAt(at) == '[') {
                at++;
            }
            char letter = descriptor.charAt(at);
            at = letter == 'L' ? descriptor.indexOf(';', at) : at;
            if (at > start) {
                int trimmed = descriptor.charAt(start) == 'L' ? 1 : 0;
                String name = descriptor.substring(start + trimmed, at + 1 - trimmed);
                types.add(Loaded.resolve(type.getClassLoader(), name));
            } else if (letter != '(' && letter != ')') {
                types.add(Classes.ofLetter(letter));
            }
        }
        return types;
    }

    /** Like HotSpot, it links the class before it shows a member. */
    private int[] members(boolean areFields) {
        Loaded.link(type);
        return bytes == null ? NO_MEMBERS : areFields ? file().fields : file().methods;
    }

    @Override
    public Field[] fields(boolean publicOnly) {
        ArrayList<Object> fields = new ArrayList<>();
        int[] members = members(true);
        for (int index = 0; index < members.length; index++) {
            int at = members[index];
            int modifiers = file.u2(at) & FIELD_FLAGS;
            if (publicOnly && !Modifier.isPublic(modifiers)) {
                continue;
            }
            boolean isStatic = Modifier.isStatic(modifiers);
            boolean isFixed =
                    Modifier.isFinal(modifiers) && (isStatic || type.isRecord() || type.isHidden());
            FieldPatch field = new FieldPatch(type, file.textAt(at + 2).intern(),
                    typesIn(file.textAt(at + 4)).get(0), modifiers, isFixed, 0, signatureIn(at + 6),
                    file.copyOfAttribute(at + 6, ANNOTATIONS));
            field.offset = Loaded.placeOfField(type, index) - (isStatic ? Catalog.addresses[0] : 0);
            field.typeAnnotations = file.copyOfAttribute(at + 6, TYPE_ANNOTATIONS);
            fields.add(field);
        }
        return fields.toArray(new Field[0]);
    }

    @Override
    public Method[] methods(boolean publicOnly) {
        if (bytes == null && !publicOnly && Serializable.class.isAssignableFrom(type)) {
            return new Method[] {writeReplace()};
        }
        return executables(false, publicOnly).toArray(new Method[0]);
    }

    /** The first method of a lambda's class, if the lambda is serializable. */
    private Method writeReplace() {
        Loaded.link(type);
        ExecutablePatch method = new MethodPatch(type, "writeReplace", new Class<?>[0], Object.class,
                new Class<?>[0], Modifier.PRIVATE | Modifier.FINAL, 0, null, null, null, null);
        method.invoker = new Generated(type, 0);
        return (Method) (Object) method;
    }

    @Override
    public Constructor<?>[] constructors(boolean publicOnly) {
        return executables(true, publicOnly).toArray(new Constructor<?>[0]);
    }

    private ArrayList<Object> executables(boolean areConstructors, boolean publicOnly) {
        ArrayList<Object> executables = new ArrayList<>();
        int[] members = members(false);
        for (int index = 0; index < members.length; index++) {
            String name = file.textAt(members[index] + 2);
            if ((areConstructors ? name.equals("<init>") : !name.startsWith("<"))
                    && (!publicOnly || Modifier.isPublic(file.u2(members[index])))) {
                ExecutablePatch executable = executable(members[index], name);
                executable.invoker = new Generated(type, index);
                executables.add(executable);
            }
        }
        return executables;
    }

    private ExecutablePatch executable(int at, String name) {
        int modifiers = file.u2(at) & METHOD_FLAGS;
        int attributes = at + 6;
        ArrayList<Class<?>> types = typesIn(file.textAt(at + 4));
        Class<?> result = types.remove(types.size() - 1);
        Class<?>[] parameters = types.toArray(new Class<?>[0]);
        Class<?>[] exceptions = classesAt(file.attribute(attributes, "Exceptions"), false);
        byte[] annotations = file.copyOfAttribute(attributes, ANNOTATIONS);
        byte[] ofParameters = file.copyOfAttribute(attributes, "RuntimeVisibleParameterAnnotations");
        ExecutablePatch executable = name.equals("<init>")
                ? new ConstructorPatch(type, parameters, exceptions, modifiers, 0,
                        signatureIn(attributes), annotations, ofParameters)
                : new MethodPatch(type, name.intern(), parameters, result, exceptions, modifiers, 0,
                        signatureIn(attributes), annotations, ofParameters,
                        file.copyOfAttribute(attributes, "AnnotationDefault"));
        executable.typeAnnotations = file.copyOfAttribute(attributes, TYPE_ANNOTATIONS);
        int names = file.attribute(attributes, "MethodParameters");
        if (names != 0) {
            executable.parameterNames = new String[file.u1(names)];
            executable.parameterModifiers = new int[file.u1(names)];
            for (int index = 0; index < file.u1(names); index++) {
                executable.parameterNames[index] = file.textAt(names + 1 + 4 * index);
                executable.parameterModifiers[index] = file.u2(names + 3 + 4 * index);
            }
        }
        return executable;
    }

    /** Calls the code that the linker generates for one method. */
    private static final class Generated extends Invoker {
        private final Class<?> type;
        private final int index;
        private final int[] entries = new int[2];

        Generated(Class<?> type, int index) {
            this.type = type;
            this.index = index;
        }

        @Override
        public Object call(Object[] arguments) {
            return call(arguments, 0);
        }

        @Override
        public Object callDirectly(Object[] arguments) {
            return call(arguments, 1);
        }

        private Object call(Object[] arguments, int kind) {
            if (entries[kind] == 0) {
                entries[kind] = Loaded.invoker(type, index, kind == 1);
            }
            Object result = callCode(arguments, 0, entries[kind]);
            Reference.reachabilityFence(type);
            return result;
        }
    }

    @Override
    public RecordComponent[] recordComponents() {
        ArrayList<Object> components = new ArrayList<>();
        int list = attribute("Record");
        for (int at = list + 2; components.size() < file.u2(list); at = file.endOfAttributes(at + 4)) {
            components.add(new RecordComponentPatch(type, file.textAt(at).intern(),
                    typesIn(file.textAt(at + 2)).get(0), signatureIn(at + 4),
                    file.copyOfAttribute(at + 4, ANNOTATIONS),
                    file.copyOfAttribute(at + 4, TYPE_ANNOTATIONS)));
        }
        return components.toArray(new RecordComponent[0]);
    }

    @Override
    public Object[] enclosingMethod() {
        int at = attribute("EnclosingMethod");
        return at == 0 ? null : new Object[] {classAt(at), file.nameAt(at + 2, 0), file.nameAt(at + 2, 1)};
    }

    /** For each entry of {@code InnerClasses} that has this class in one column, the other. */
    private ArrayList<Class<?>> nesting(int ownColumn) {
        ArrayList<Class<?>> others = new ArrayList<>();
        String own = type.getName().replace('.', '/');
        int list = attribute("InnerClasses");
        for (int index = 0; list != 0 && index < file.u2(list); index++) {
            int entry = list + 2 + 8 * index;
            if (own.equals(file.nameAt(entry + 2 * ownColumn, 0))) {
                others.add(classAt(entry + 2 - 2 * ownColumn));
            }
        }
        return others;
    }

    @Override
    public Class<?>[] memberClasses() {
        return nesting(1).toArray(new Class<?>[0]);
    }

    public Class<?> declaringClass() {
        ArrayList<Class<?>> outer = nesting(0);
        return outer.isEmpty() ? null : outer.get(0);
    }

    /** Null unless the class is sealed. */
    public Class<?>[] permittedSubclasses() {
        int list = attribute("PermittedSubclasses");
        return list == 0 ? null : classesAt(list, true);
    }

    @Override
    public Class<?>[] nestMembers() {
        ArrayList<Class<?>> members = new ArrayList<>();
        for (Class<?> member : classesAt(attribute("NestMembers"), true)) {
            if (member.getNestHost() == type) {
                members.add(member);
            }
        }
        return members.toArray(new Class<?>[0]);
    }

    @Override
    public String signature() {
        return bytes == null ? null : signatureIn(file().attributes);
    }

    @Override
    public byte[] annotations() {
        return bytes == null ? null : file().copyOfAttribute(file.attributes, ANNOTATIONS);
    }

    @Override
    public byte[] typeAnnotations() {
        return bytes == null ? null : file().copyOfAttribute(file.attributes, TYPE_ANNOTATIONS);
    }

    @Override
    public int intAt(int index) {
        return file().u4(file.constant(index, ClassBytes.INTEGER, ClassBytes.FLOAT));
    }

    @Override
    public long longAt(int index) {
        int at = file().constant(index, ClassBytes.LONG, ClassBytes.DOUBLE);
        return (long) file.u4(at) << 32 | file.u4(at + 4) & 0xffffffffL;
    }

    @Override
    public String textAt(int index) {
        return file().text(index);
    }

    @Override
    public Class<?> resolve(String name) {
        try {
            return Loaded.forName(type.getClassLoader(), name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    @Override
    public boolean hasInitializer() {
        for (int method : members(false)) {
            if (file.textAt(method + 2).equals("<clinit>")) {
                return true;
            }
        }
        return false;
    }

    /** Only a built-in loader's proxies ask. */
    @Override
    public void requireProxyable() {
        throw LoadedProxies.invisible(type);
    }
}
