package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import ibrik.jdk.loading.DefinerPatch;
import ibrik.platform.BuiltInLoader;
import ibrik.vm.reflect.LoadedDescription;
import java.lang.ref.Reference;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;

/** The classes that the program's own loaders define. Only an open world may call any of this. */
public final class Loaded {
    private Loaded() {}

    /** What is kept for a loader that the linker knows. Its lock guards the collections. */
    private static final class Linkage {
        /** The loader's name in requests. */
        final int word;
        /** By token, until their mirrors have them. */
        final HashMap<Integer, Definition> definitions = new HashMap<>();
        /** A thread and a name, for each class that waits for its supertypes. */
        final ArrayList<List<Object>> defining = new ArrayList<>();
        ProtectionDomain defaultDomain;
        volatile boolean hasCode;

        Linkage(ClassLoader loader) {
            word = Linker.ask(Linker.NEW_LOADER, 0, 0, loader).word();
        }
    }

    private static Linkage linkage(ClassLoader loader) {
        DefinerPatch definer = DefinerPatch.definer(loader);
        if (definer.linkage == null) {
            synchronized (Linkage.class) {
                if (definer.linkage == null) {
                    definer.linkage = new Linkage(loader);
                }
            }
        }
        return (Linkage) definer.linkage;
    }

    static int wordOf(ClassLoader loader) {
        return linkage(loader).word;
    }

    /** Gives the loader the code section of its app image. */
    static void attach(ClassLoader loader, byte[] section) {
        linkage(loader).hasCode = true;
        Linker.ask(Linker.ATTACH, wordOf(loader), 0, section);
        Reference.reachabilityFence(loader);
    }

    static boolean hasCode(ClassLoader loader) {
        return linkage(loader).hasCode;
    }

    public static Class<?> define(
            ClassLoader loader, String wanted, byte[] bytes, int start, int length) {
        return define(loader, wanted, bytes, start, length, null);
    }

    /** {@code ClassLoader.defineClass}. */
    public static Class<?> define(ClassLoader loader, String wanted, byte[] bytes, int start,
            int length, ProtectionDomain domain) {
        if (wanted != null) {
            if (wanted.indexOf('/') >= 0 || wanted.startsWith("[")) {
                throw new NoClassDefFoundError("IllegalName: " + wanted);
            }
            checkPackage(wanted);
        }
        if (start < 0 || length < 0 || length > bytes.length - start) {
            throw new ArrayIndexOutOfBoundsException(
                    "Array region " + start + ".." + ((long) start + length)
                            + " out of bounds for length " + bytes.length);
        }
        byte[] file = Arrays.copyOfRange(bytes, start, start + length);
        return define(loader, wanted, new Definition(file, domain));
    }

    static Class<?> define(ClassLoader loader, String wanted, Definition definition) {
        Linkage linkage = linkage(loader);
        Linker.Reply parsed = Linker.ask(Linker.PARSE, linkage.word, 0, definition.bytes);
        int token = parsed.word();
        String internalName = parsed.text();
        String name = internalName.replace('/', '.');
        try {
            if (wanted != null && !wanted.equals(name)) {
                throw new NoClassDefFoundError(
                        wanted.replace('.', '/') + " (wrong name: " + internalName + ")");
            }
            checkPackage(name);
            synchronized (linkage) {
                linkage.definitions.put(token, definition);
            }
            defineOnce(loader, internalName, token);
        } catch (Throwable failure) {
            dropDefinition(loader, token);
            Linker.ask(Linker.DISCARD, linkage.word, token, loader);
            throw failure;
        }
        return find(loader, name);
    }

    /** The name of the class in a file, if that is well formed. */
    static String nameIn(ClassLoader loader, byte[] file) {
        Linker.Reply parsed = Linker.ask(Linker.PARSE, wordOf(loader), 0, file);
        Linker.ask(Linker.DISCARD, wordOf(loader), parsed.word(), loader);
        return parsed.text().replace('/', '.');
    }

    private static void checkPackage(String name) {
        if (name.startsWith("java.") || name.startsWith("ibrik.vm.")) {
            throw new SecurityException(
                    "Prohibited package name: " + name.substring(0, name.lastIndexOf('.')));
        }
    }

    /** Loading the supertypes must not come back to the class itself. */
    private static void defineOnce(ClassLoader loader, String internalName, int token) {
        Linkage linkage = linkage(loader);
        List<Object> mark = List.of(Thread.currentThread(), internalName);
        synchronized (linkage) {
            if (linkage.defining.contains(mark)) {
                throw new ClassCircularityError(internalName);
            }
            linkage.defining.add(mark);
        }
        try {
            Linker.ask(Linker.DEFINE, linkage.word, token, loader);
        } finally {
            synchronized (linkage) {
                linkage.defining.remove(mark);
            }
        }
    }

    /** It is kept only until the class has its mirror. */
    static Definition pendingDefinition(ClassLoader loader, int token) {
        Linkage linkage = linkage(loader);
        synchronized (linkage) {
            return linkage.definitions.getOrDefault(token, Definition.GENERATED);
        }
    }

    static void dropDefinition(ClassLoader loader, int token) {
        Linkage linkage = linkage(loader);
        synchronized (linkage) {
            linkage.definitions.remove(token);
        }
    }

    public static Definition definitionOf(Class<?> type) {
        return ClassPatch.of(type).description instanceof LoadedDescription loaded
                ? loaded.definition : Definition.GENERATED;
    }

    /** Of a class that a loader of the program's has defined. */
    public static ProtectionDomain domainOf(Class<?> type) {
        ProtectionDomain given = definitionOf(type).domain;
        if (given != null) {
            return given;
        }
        ClassLoader loader = type.getClassLoader();
        Linkage linkage = linkage(loader);
        synchronized (linkage) {
            if (linkage.defaultDomain == null) {
                CodeSource nowhere = new CodeSource(null, (Certificate[]) null);
                linkage.defaultDomain = new ProtectionDomain(nowhere, null, loader, null);
            }
            return linkage.defaultDomain;
        }
    }

    private static Linker.Reply lookUp(int loaderWord, String name) {
        return Linker.ask(Linker.FIND, loaderWord, 0, Utf8.encode(name.replace('.', '/'), false));
    }

    /** The class of which {@code loader} is an initiating loader, or null. */
    public static Class<?> find(ClassLoader loader, String name) {
        Linkage linkage = (Linkage) DefinerPatch.definer(loader).linkage;
        if (linkage == null || name.indexOf('/') >= 0 || name.startsWith("[")) {
            return null;
        }
        Class<?> type = lookUp(linkage.word, name).type();
        Reference.reachabilityFence(loader);
        return type;
    }

    /** A class of the image, or null. */
    static Class<?> findBuiltIn(String name) {
        return name.indexOf('/') >= 0 ? null : lookUp(0, name).type();
    }

    /** Returns unless the name is in a package of the JDK that the build has not opened. */
    static void requireAbsent(String name) {
        if (!absence(name).isEmpty()) {
            throw new LeftOutError("The class " + name,
                    "--open-packages default," + name.substring(0, name.lastIndexOf('.')));
        }
    }

    private static String absence(String name) {
        Linker.Reply reply = lookUp(0, name);
        return reply.word() == 0 ? reply.text() : "";
    }

    public static boolean isCustom(ClassLoader loader) {
        return loader != null && !(loader instanceof BuiltInLoader);
    }

    /** What {@code Class.forName} finds, for a loader of the program's. */
    public static Class<?> forName(ClassLoader loader, String name) throws ClassNotFoundException {
        int dimensions = name.lastIndexOf('[') + 1;
        if (name.indexOf('/') >= 0 || dimensions > 0 && !name.startsWith("[".repeat(dimensions))) {
            throw new ClassNotFoundException(name);
        }
        if (dimensions == 0) {
            return load(loader, name);
        }
        if (!name.startsWith("L", dimensions) || !name.endsWith(";")
                || dimensions > ArrayClasses.MAX_DIMENSIONS) {
            return Classes.load(name);
        }
        Class<?> type = load(loader, name.substring(dimensions + 1, name.length() - 1));
        while (dimensions-- > 0) {
            type = type.arrayType();
        }
        return type;
    }

    /** JVMS 5.3.2. Like HotSpot, it asks a loader for one class at a time. */
    private static Class<?> load(ClassLoader loader, String name) throws ClassNotFoundException {
        synchronized (loader) {
            Class<?> type = find(loader, name);
            if (type == null) {
                type = ask(loader, name);
                if (type == null || type.isPrimitive() || !type.getName().equals(name)) {
                    throw new ClassNotFoundException(name);
                }
                Linker.ask(Linker.INITIATE, linkage(loader).word, ClassPatch.of(type).record, type);
            }
            return type;
        }
    }

    /** To loaded code a package that is not open is absent, and libraries probe for that. */
    private static Class<?> ask(ClassLoader loader, String name) throws ClassNotFoundException {
        try {
            return loader.loadClass(name);
        } catch (LeftOutError error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    /** As for a symbolic reference in a class of {@code loader}. */
    public static Class<?> resolve(ClassLoader loader, String internalName) {
        String name = internalName.replace('/', '.');
        try {
            return forName(loader, name);
        } catch (ClassNotFoundException cause) {
            String absence = absence(name);
            LinkageError error = new NoClassDefFoundError(
                    absence.isEmpty() ? internalName : internalName + " " + absence);
            error.initCause(absence.isEmpty() ? cause : null);
            throw error;
        }
    }

    /** Verifies a loaded class, which must come before its initialization. */
    public static void link(Class<?> type) {
        Linker.ask(Linker.PREPARE, ClassPatch.of(type).record, 0, type);
    }

    public static Class<?> nestHost(Class<?> type) {
        return Linker.ask(Linker.NEST_HOST, ClassPatch.of(type).record, 0, type).type();
    }

    /** A static's address or a field's offset, by its index in the class file. */
    public static int placeOfField(Class<?> type, int index) {
        return Linker.ask(Linker.PLACE_OF_FIELD, ClassPatch.of(type).record, index, type).word();
    }

    /** The code of a static method that takes the arguments in an array, and boxes the result. */
    public static int invoker(Class<?> type, int index, boolean isDirect) {
        int method = 2 * index + (isDirect ? 1 : 0);
        return Linker.ask(Linker.INVOKER, ClassPatch.of(type).record, method, type).word();
    }

    /** Zeroed memory that is freed with the loader of a loaded class. */
    static int allocate(Class<?> owner, int bytes) {
        return Linker.ask(Linker.ALLOCATE, linkage(owner.getClassLoader()).word, bytes, owner).word();
    }

    /** Makes a word of such memory a root. */
    static void addRoot(Class<?> owner, int word) {
        Linker.ask(Linker.ADD_ROOT, linkage(owner.getClassLoader()).word, word, owner);
    }

    /** The class of the method with this record, or null if that is the image's. */
    static Class<?> classOfMethod(int method) {
        return Raw.isBelow(Kernel.launchRecord(), method) ? Records.mirror(Raw.peekInt(method - 4)) : null;
    }

    /**
     * What a throwable keeps of its stack: the positions, or a chain of arrays that each have them
     * and a loader whose memory they lie in.
     */
    public static Object withLoaders(int[] positions) {
        if (positions == null || positions.length == 0) {
            return positions;
        }
        Object kept = positions;
        ClassLoader last = null;
        int imageEnd = Kernel.launchRecord();
        for (int frame = 0; frame < positions.length; frame++) {
            if (Raw.isBelow(imageEnd, positions[frame])) {
                ClassLoader loader = Records.mirror(Raw.peekInt(positions[frame] - 4)).getClassLoader();
                kept = loader == last ? kept : new Object[] {positions, loader, kept};
                last = loader;
            }
        }
        return kept;
    }
}
