package ibrik.jdk.lang;

import ibrik.patch.Add;
import ibrik.patch.Inline;
import ibrik.patch.LooksUp;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.platform.BuiltInLoader;
import ibrik.vm.ArrayClasses;
import ibrik.vm.Build;
import ibrik.vm.Callers;
import ibrik.vm.Classes;
import ibrik.vm.Layout;
import ibrik.vm.Loaded;
import ibrik.vm.reflect.Description;
import ibrik.vm.reflect.LoadedDescription;
import java.util.Objects;

/**
 * A mirror keeps what it knows in fields. {@code builder/src/snapshot/mirror.rs} fills each when it
 * is first read, so a program carries only those that it asks for.
 */
@Patch("java.lang.Class")
public final class ClassPatch {
    @Add private static final int VISIBILITY = 0x0007;
    @Add private static final int FINAL_AND_ABSTRACT = 0x0410;

    /** The address of the class record. Zero at build time. */
    @Add public int record;
    /** The class of arrays of this, once there is one. */
    @Add public ClassPatch arrayType;
    /** Whether the class is declared to implement {@code Comparable} of itself. */
    @Add public boolean isComparableToItself;

    /** Null until reflection asks. */
    @Add public Description description;
    /** Whether the class is the JDK's or the overlay's, and whether the application may not name it. */
    @Add public boolean isPlatform;
    @Add public boolean isInternal;

    @Shadow private String name;
    @Shadow private final ClassLoader classLoader;
    @Shadow private Class<?> componentType;
    @Add private final int traits;
    @Add private final int modifiers;
    @Add private final Class<?> superclass;
    @Add private Class<?>[] interfaces;
    @Add private Class<?> declaringClass;
    /** For a local or anonymous class, the class whose code declares it. */
    @Add private Class<?> surroundingClass;
    @Add private Class<?> nestHost;
    @Add private Class<?>[] permittedSubclasses;
    /** Null for an array. */
    @Add private String simpleName;
    @Add private boolean isLocalOrAnonymous;
    @Add private boolean hasRecordComponents;
    @Add private boolean isGenerated;
    @Add private boolean hasAssertionsEnabled;

    /** An enum's constants by ordinal, then nulls. Their constructor enters them. */
    @Add private Enum<?>[] madeConstants;
    @Shadow private Object[] enumConstants;

    /** The mirror of an array class that is made on the board. */
    @Add
    public ClassPatch(int record, int traits, String name, ClassPatch component) {
        this.record = record;
        this.traits = traits;
        this.name = name;
        this.componentType = component.self();
        this.modifiers = component.modifiers & VISIBILITY | FINAL_AND_ABSTRACT;
        this.superclass = Object.class;
        this.classLoader = null;
    }

    /** The mirror of a proxy class or of a loaded one. */
    @Add
    public ClassPatch(int record, int traits, String name, String simpleName, int modifiers,
            Class<?> superclass, Class<?>[] interfaces, ClassLoader loader) {
        this.record = record;
        this.traits = traits;
        this.name = name;
        this.simpleName = simpleName;
        this.modifiers = modifiers;
        this.superclass = superclass;
        this.interfaces = interfaces;
        this.nestHost = self();
        this.classLoader = loader;
    }

    @Add
    public void qualify(
            boolean isLocalOrAnonymous, boolean isRecord, boolean isGenerated, boolean hasAssertions) {
        this.isLocalOrAnonymous = isLocalOrAnonymous;
        this.hasRecordComponents = isRecord;
        this.isGenerated = isGenerated;
        this.hasAssertionsEnabled = hasAssertions;
    }

    /** Whether a loader of the program's defined this class, or the element of this array class. */
    @Add
    @Inline
    public boolean isLoaded() {
        return Build.isOpenWorld() && (traits & Layout.TRAIT_LOADED) != 0;
    }

    /** A loaded class names other classes only when asked, for that loads them. Otherwise null. */
    @Add
    @Inline
    private LoadedDescription lazyPart() {
        return isLoaded() && description instanceof LoadedDescription loaded ? loaded : null;
    }

    /** The loader of a class that was made on the board. Null for a class of the image. */
    @Add
    public ClassLoader definer() {
        return classLoader;
    }

    @Add
    @Inline
    public static ClassPatch of(Class<?> type) {
        return (ClassPatch) (Object) type;
    }

    @Add
    @Inline
    private Class<?> self() {
        return (Class<?>) (Object) this;
    }

    @Replace
    private static void registerNatives() {}

    @Replace
    public String getName() {
        return name;
    }

    @Replace
    public String getSimpleName() {
        return isArray() ? componentType.getSimpleName().concat("[]") : simpleName;
    }

    @Replace
    public String getCanonicalName() {
        if (isGenerated || isLocalOrAnonymous) {
            return null;
        }
        Class<?> prefix = isArray() ? componentType : getDeclaringClass0();
        if (prefix == null) {
            return name;
        }
        String start = prefix.getCanonicalName();
        return start == null ? null : isArray() ? start + "[]" : start + "." + simpleName;
    }

    @Replace
    public String getPackageName() {
        if (isArray()) {
            return componentType.getPackageName();
        }
        return isPrimitive() ? "java.lang" : name.substring(0, Math.max(name.lastIndexOf('.'), 0));
    }

    @Replace
    public boolean isArray() {
        return (traits & Layout.TRAIT_ARRAY) != 0;
    }

    @Replace
    public boolean isInterface() {
        return (traits & Layout.TRAIT_INTERFACE) != 0;
    }

    @Replace
    public boolean isPrimitive() {
        return (traits & Layout.TRAIT_PRIMITIVE) != 0;
    }

    @Replace
    public boolean isHidden() {
        return isGenerated;
    }

    /** The JDK's expects the name of a hidden class to have a slash in it. */
    @Replace
    public String descriptorString() {
        if (isPrimitive()) {
            return Classes.letterOf(self());
        }
        return (isArray() ? name : "L" + name + ";").replace('.', '/');
    }

    @Replace
    private boolean isRecord0() {
        return hasRecordComponents;
    }

    @Replace
    public int getModifiers() {
        return modifiers;
    }

    @Replace
    public Class<?> getSuperclass() {
        return superclass;
    }

    @Replace
    private Class<?>[] getInterfaces(boolean copy) {
        return isArray()
                ? new Class<?>[] {Cloneable.class, java.io.Serializable.class}
                : interfaces.clone();
    }

    @Replace
    public Class<?>[] getPermittedSubclasses() {
        if (lazyPart() != null) {
            return lazyPart().permittedSubclasses();
        }
        return permittedSubclasses == null ? null : permittedSubclasses.clone();
    }

    @Replace
    private Class<?> getDeclaringClass0() {
        return lazyPart() != null ? lazyPart().declaringClass() : declaringClass;
    }

    @Replace
    public Class<?> getEnclosingClass() {
        if (!isLocalOrAnonymous) {
            return getDeclaringClass0();
        }
        return lazyPart() != null ? (Class<?>) lazyPart().enclosingMethod()[0] : surroundingClass;
    }

    @Replace
    private boolean hasEnclosingMethodInfo() {
        return isLocalOrAnonymous;
    }

    @Replace
    private String getSimpleBinaryName0() {
        return simpleName == null || simpleName.isEmpty() ? null : simpleName;
    }

    @Replace
    private Class<?> getNestHost0() {
        return lazyPart() != null ? Loaded.nestHost(self()) : nestHost;
    }

    @Replace
    public boolean isInstance(Object object) {
        return object != null && !isPrimitive() && Classes.isInstance(object, self());
    }

    @Replace
    public boolean isAssignableFrom(Class<?> other) {
        if (other.isPrimitive() || isPrimitive()) {
            return other == self();
        }
        return Classes.isSubtype(other, self());
    }

    @Replace
    public boolean desiredAssertionStatus() {
        return hasAssertionsEnabled;
    }

    @Replace
    static Class<?> getPrimitiveClass(String name) {
        return Classes.primitive(name);
    }

    @Replace
    @LooksUp(LooksUp.CLASSES)
    public static Class<?> forName(String name) throws ClassNotFoundException {
        if (Build.isOpenWorld()) {
            ClassPatch caller = of(Callers.ofAsker());
            if (caller.isLoaded()) {
                return forName0(name, true, caller.classLoader, null);
            }
        }
        Class<?> type = Classes.load(Objects.requireNonNull(name));
        Classes.initializeFound(type);
        return type;
    }

    @Replace
    private static Class<?> forName0(
            String name, boolean initialize, ClassLoader loader, Class<?> caller)
            throws ClassNotFoundException {
        boolean isBuiltIn = loader == null || loader instanceof BuiltInLoader;
        Class<?> type = Build.isOpenWorld() && !isBuiltIn ? Loaded.forName(loader, name)
                : name.startsWith("[") || isBuiltIn ? Classes.load(name)
                : loader.loadClass(name);
        if (type == null || loader == null && !type.isArray() && !of(type).isPlatform) {
            throw new ClassNotFoundException(name.replace('.', '/'));
        }
        if (initialize) {
            Classes.initializeFound(type);
        }
        return type;
    }

    @Add
    void enterConstant(Enum<?> constant) {
        Enum<?>[] made = madeConstants;
        int ordinal = constant.ordinal();
        if (made == null || ordinal >= made.length) {
            Enum<?>[] larger = new Enum<?>[2 * ordinal + 4];
            for (int index = 0; made != null && index < made.length; index++) {
                larger[index] = made[index];
            }
            madeConstants = made = larger;
        }
        made[ordinal] = constant;
        enumConstants = null;
    }

    @Replace
    Object[] getEnumConstantsShared() {
        if (enumConstants == null && self().isEnum()) {
            Classes.ensureInitialized(self());
            Enum<?>[] made = madeConstants;
            int count = 0;
            while (made != null && count < made.length && made[count] != null) {
                count++;
            }
            Object[] constants = (Object[]) ArrayClasses.newArray(self(), count);
            for (int ordinal = 0; ordinal < count; ordinal++) {
                constants[ordinal] = made[ordinal];
            }
            enumConstants = constants;
        }
        return enumConstants;
    }
}
