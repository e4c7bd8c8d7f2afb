package ibrik.vm.reflect;

import ibrik.jdk.reflect.ConstructorPatch;
import ibrik.jdk.reflect.ExecutablePatch;
import ibrik.jdk.reflect.FieldPatch;
import ibrik.jdk.reflect.MethodPatch;
import ibrik.jdk.reflect.RecordComponentPatch;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;

/** Decodes, when it is asked, what {@code builder/src/catalog/describe.rs} wrote of a class. */
final class ImageDescription extends Description {
    private static final int FIELDS = 1;
    private static final int METHODS = 2;
    private static final int CONSTRUCTORS = 3;
    private static final int RECORD_COMPONENTS = 4;
    private static final int ENCLOSING_METHOD = 5;
    private static final int NESTED_CLASSES = 6;
    private static final int CONSTANTS = 7;
    private static final int SIGNATURE = 8;
    private static final int ANNOTATIONS = 9;
    private static final int TYPE_ANNOTATIONS = 10;
    private static final int PARAMETER_ANNOTATIONS = 11;
    private static final int DEFAULT_VALUE = 12;
    private static final int PARAMETERS = 13;

    private final Class<?> type;
    private final int entry;

    ImageDescription(Class<?> type) {
        this.type = type;
        entry = Catalog.entry(type);
    }

    private Cursor parts() {
        if (entry == 0) {
            throw Catalog.leftOut("The description of ", type.getName(), "#");
        }
        return new Cursor(Catalog.descriptions, entry >>> Catalog.FLAG_BITS);
    }

    private Cursor required(int tag, String what) {
        Cursor part = entry == 0 ? null : parts().part(tag);
        if (part == null) {
            throw Catalog.leftOut(what, type.getName(), "");
        }
        return part;
    }

    @Override
    public Field[] fields(boolean publicOnly) {
        Uses.listsFields();
        ArrayList<Object> fields = new ArrayList<>();
        for (Cursor all = required(FIELDS, "The list of the fields of "); all.hasMore(); ) {
            Cursor one = all.section();
            int modifiers = one.number();
            if (!publicOnly || Modifier.isPublic(modifiers)) {
                fields.add(field(one, modifiers));
            }
        }
        return fields.toArray(new Field[0]);
    }

    private FieldPatch field(Cursor one, int modifiers) {
        String name = one.name();
        Class<?> declared = one.type();
        int place = one.number();
        boolean isStatic = Modifier.isStatic(modifiers);
        boolean isFixed =
                Modifier.isFinal(modifiers) && (isStatic || type.isRecord() || type.isHidden());
        FieldPatch field = new FieldPatch(type, name, declared, modifiers, isFixed, 0,
                one.textOf(SIGNATURE), one.bytesOf(ANNOTATIONS));
        field.offset =
                isStatic && place != 0 ? Catalog.addresses[place] - Catalog.addresses[0] : place;
        field.typeAnnotations = one.bytesOf(TYPE_ANNOTATIONS);
        return field;
    }

    @Override
    public Method[] methods(boolean publicOnly) {
        Uses.listsMethods();
        ArrayList<Object> methods = new ArrayList<>();
        for (Cursor all = required(METHODS, "The list of the methods of "); all.hasMore(); ) {
            Cursor one = all.section();
            int modifiers = one.number();
            if (!publicOnly || Modifier.isPublic(modifiers)) {
                methods.add(method(one, modifiers));
            }
        }
        return methods.toArray(new Method[0]);
    }

    private Object method(Cursor one, int modifiers) {
        String name = one.name();
        Class<?> result = one.type();
        Class<?>[] parameters = one.types();
        Class<?>[] exceptions = one.types();
        Invoker invoker = invoker(one);
        return complete(one, invoker, new MethodPatch(type, name, parameters, result, exceptions,
                modifiers, 0, one.textOf(SIGNATURE), one.bytesOf(ANNOTATIONS),
                one.bytesOf(PARAMETER_ANNOTATIONS), one.bytesOf(DEFAULT_VALUE)));
    }

    @Override
    public Constructor<?>[] constructors(boolean publicOnly) {
        Uses.listsConstructors();
        ArrayList<Object> constructors = new ArrayList<>();
        Cursor all = required(CONSTRUCTORS, "The list of the constructors of ");
        while (all.hasMore()) {
            Cursor one = all.section();
            int modifiers = one.number();
            if (!publicOnly || Modifier.isPublic(modifiers)) {
                constructors.add(constructor(one, modifiers));
            }
        }
        return constructors.toArray(new Constructor<?>[0]);
    }

    private Object constructor(Cursor one, int modifiers) {
        Class<?>[] parameters = one.types();
        Class<?>[] exceptions = one.types();
        Invoker invoker = invoker(one);
        return complete(one, invoker, new ConstructorPatch(type, parameters, exceptions, modifiers,
                0, one.textOf(SIGNATURE), one.bytesOf(ANNOTATIONS),
                one.bytesOf(PARAMETER_ANNOTATIONS)));
    }

    private static Invoker invoker(Cursor one) {
        int shape = one.number();
        return shape == 0 ? null : new Invoker.Compiled(shape, one.number(), one.number());
    }

    private static Object complete(Cursor one, Invoker invoker, ExecutablePatch executable) {
        executable.invoker = invoker;
        executable.typeAnnotations = one.bytesOf(TYPE_ANNOTATIONS);
        Cursor parameters = one.part(PARAMETERS);
        if (parameters != null) {
            int count = parameters.number();
            executable.parameterNames = new String[count];
            executable.parameterModifiers = new int[count];
            for (int index = 0; index < count; index++) {
                String name = parameters.text();
                executable.parameterNames[index] = name.isEmpty() ? null : name;
                executable.parameterModifiers[index] = parameters.number();
            }
        }
        return executable;
    }

    @Override
    public RecordComponent[] recordComponents() {
        Uses.listsRecordComponents();
        ArrayList<Object> components = new ArrayList<>();
        Cursor all = required(RECORD_COMPONENTS, "The list of the components of ");
        while (all.hasMore()) {
            Cursor one = all.section();
            components.add(new RecordComponentPatch(type, one.name(), one.type(),
                    one.textOf(SIGNATURE), one.bytesOf(ANNOTATIONS),
                    one.bytesOf(TYPE_ANNOTATIONS)));
        }
        return components.toArray(new RecordComponent[0]);
    }

    @Override
    public Object[] enclosingMethod() {
        Uses.findsEnclosingMethods();
        Cursor part = parts().part(ENCLOSING_METHOD);
        if (part == null) {
            return null;
        }
        Class<?> enclosing = part.type();
        return part.hasMore()
                ? new Object[] {enclosing, part.text(), part.text()}
                : new Object[] {enclosing, null, null};
    }

    @Override
    public Class<?>[] memberClasses() {
        return nestedClasses().section().types();
    }

    @Override
    public Class<?>[] nestMembers() {
        Cursor part = nestedClasses();
        part.section();
        return part.types();
    }

    private Cursor nestedClasses() {
        Uses.listsNestedClasses();
        return required(NESTED_CLASSES, "The list of the classes nested in ");
    }

    @Override
    public String signature() {
        return parts().textOf(SIGNATURE);
    }

    @Override
    public byte[] annotations() {
        return parts().bytesOf(ANNOTATIONS);
    }

    @Override
    public byte[] typeAnnotations() {
        return parts().bytesOf(TYPE_ANNOTATIONS);
    }

    @Override
    public int intAt(int index) {
        return parts().part(CONSTANTS).word(index);
    }

    @Override
    public boolean hasInitializer() {
        return (entry & Catalog.HAS_INITIALIZER) != 0;
    }

    @Override
    public void requireAllocatable() {
        if ((entry & Catalog.ALLOCATABLE) == 0) {
            Catalog.throwIfBroken(type.getName());
            throw Catalog.leftOut("What it takes to instantiate ", type.getName(), "");
        }
    }

    @Override
    public void requireProxyable() {
        if ((entry & Catalog.PROXYABLE) == 0) {
            throw Catalog.leftOut("What it takes to make a proxy for ", type.getName(), "");
        }
    }
}
