package ibrik.vm.reflect;

/**
 * What the program can do by reflection. The methods are empty: the builder sees which of them are
 * live, and keeps nothing for the others. {@code builder/src/reach/reflection/uses.rs} lists them.
 */
public final class Uses {
    private Uses() {}

    public static void listsFields() {}

    public static void listsMethods() {}

    public static void listsConstructors() {}

    public static void listsRecordComponents() {}

    public static void listsNestedClasses() {}

    public static void listsParameters() {}

    public static void findsEnclosingMethods() {}

    public static void readsSignatures() {}

    public static void readsAnnotations() {}

    public static void readsFields() {}

    public static void writesFields() {}

    /** Only {@code Unsafe} can write a field that is static and final. */
    public static void writesConstants() {}

    public static void invokes() {}

    public static void invokesDirectly() {}

    public static void constructs() {}

    public static void allocates() {}

    public static void makesProxies() {}

    public static void asksForCaller() {}

    public static void asksForClassesOfFrames() {}

    public static void serializes() {}

    public static void deserializes() {}
}
