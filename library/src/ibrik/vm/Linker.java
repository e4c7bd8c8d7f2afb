package ibrik.vm;

import ibrik.jdk.lang.ClassPatch;
import ibrik.jdk.loading.DefinerPatch;
import ibrik.vm.reflect.LoadedDescription;
import java.lang.ref.Reference;

/**
 * Talks to the kernel's linker, and does for it what takes Java. The requests and the replies are
 * those of {@code open-world/src/linker/requests.rs}.
 *
 * <p>This class's lock is held only for one exchange, never while a class loader runs.
 */
final class Linker {
    static final int NEW_LOADER = 0;
    static final int PARSE = 1;
    static final int DEFINE = 2;
    static final int DISCARD = 3;
    static final int FIND = 4;
    static final int INITIATE = 5;
    static final int FAIL_TO_LOAD = 6;
    static final int SET_ARRAY_CLASS = 7;
    static final int DESCRIBE = 8;
    static final int PREPARE = 9;
    static final int LINK = 10;
    static final int TRANSLATE = 11;
    static final int ALLOCATE = 12;
    static final int ADD_ROOT = 13;
    static final int NEST_HOST = 14;
    static final int PLACE_OF_FIELD = 15;
    static final int INVOKER = 16;
    static final int ALLOW_REDEFINITION = 17;
    static final int REDEFINE = 18;
    static final int JOIN_NEST = 19;
    static final int GENERATED_FOR = 20;
    static final int ATTACH = 21;

    private static final int DONE = 0;
    private static final int FAILED = 1;
    private static final int OUT_OF_MEMORY = 2;
    private static final int NEEDS_CLASS = 3;
    private static final int NEEDS_MIRROR = 4;
    private static final int NEEDS_ARRAY_CLASS = 5;
    private static final int NEEDS_STRING = 6;
    private static final int NEEDS_COLLECTION = 7;

    private static final int INTERFACE = 1;
    private static final int LOCAL_OR_ANONYMOUS = 2;
    private static final int RECORD = 4;
    private static final int GENERATED = 8;
    private static final int COMPARABLE_TO_ITSELF = 16;

    private static final int NO_REFERRER = -1;
    private static final int ERROR_CLASSES = 14;

    private Linker() {}

    /** What is left to read of a reply. */
    static final class Reply {
        private final int[] words;
        private int next = 1;

        private Reply(int address) {
            words = new int[Raw.peekInt(address)];
            for (int index = 0; index < words.length; index++) {
                words[index] = Raw.peekInt(address + 4 * index);
            }
        }

        int word() {
            return words[next++];
        }

        String text() {
            char[] units = new char[word()];
            for (int index = 0; index < units.length; index++) {
                units[index] = (char) word();
            }
            return new String(units);
        }

        Class<?> type() {
            int record = word();
            return record >= 0 && record <= 'Z' ? Classes.ofLetter((char) record) : Records.mirror(record);
        }

        ClassLoader loader() {
            return (ClassLoader) Raw.peekReference(word());
        }
    }

    private static synchronized Reply exchange(int request, int a, int b, Object data) {
        return new Reply(Kernel.link(request, a, b, data));
    }

    /** A request that takes no data is given what must stay alive meanwhile. */
    static Reply ask(int request, int a, int b, Object data) {
        LinkageError fromLoader = null;
        boolean hasCollected = false;
        while (true) {
            Reply reply = exchange(request, a, request == PARSE && hasCollected ? 1 : b, data);
            switch (reply.word()) {
                case DONE -> {
                    Reference.reachabilityFence(data);
                    return reply;
                }
                case FAILED -> {
                    LinkageError error = newError(reply.word(), reply.text());
                    boolean isLoaders =
                            fromLoader != null && messageOf(fromLoader).equals(error.getMessage());
                    throw isLoaders ? fromLoader : error;
                }
                case OUT_OF_MEMORY, NEEDS_COLLECTION -> {
                    if (hasCollected) {
                        throw new OutOfMemoryError("Metaspace");
                    }
                    Kernel.collect();
                    hasCollected = true;
                }
                case NEEDS_CLASS -> fromLoader = supply(reply.loader(), reply.word(), reply.text());
                case NEEDS_MIRROR -> makeMirror(reply.word());
                case NEEDS_ARRAY_CLASS -> {
                    int id = reply.word();
                    ask(SET_ARRAY_CLASS, id, Raw.classRecord(ArrayClasses.newArray(reply.type(), 0)), data);
                }
                case NEEDS_STRING -> storeInterned(reply);
                default -> throw new InternalError("The linker's reply is damaged");
            }
        }
    }

    /** Gives the error, if the loader fails a class that will have to remember that. */
    private static LinkageError supply(ClassLoader loader, int referrer, String internalName) {
        try {
            Loaded.resolve(loader, internalName);
            return null;
        } catch (LinkageError error) {
            if (referrer == NO_REFERRER) {
                throw error;
            }
            byte[] text = Utf8.encode(internalName + ";" + messageOf(error), false);
            ask(FAIL_TO_LOAD, referrer, classOf(error), text);
            return error;
        }
    }

    private static String messageOf(LinkageError error) {
        return String.valueOf(error.getMessage());
    }

    /** In the order of {@code ErrorClass}. */
    private static LinkageError newError(int errorClass, String message) {
        return switch (errorClass) {
            case 0 -> new NoClassDefFoundError(message);
            case 1 -> new ClassFormatError(message);
            case 2 -> new UnsupportedClassVersionError(message);
            case 3 -> new ClassCircularityError(message);
            case 4 -> new VerifyError(message);
            case 5 -> new IncompatibleClassChangeError(message);
            case 6 -> new NoSuchFieldError(message);
            case 7 -> new NoSuchMethodError(message);
            case 8 -> new IllegalAccessError(message);
            case 9 -> new InstantiationError(message);
            case 10 -> new AbstractMethodError(message);
            case 11 -> new UnsatisfiedLinkError(message);
            case 12 -> new BootstrapMethodError(message);
            default -> new LinkageError(message);
        };
    }

    private static int classOf(LinkageError error) {
        int errorClass = 0;
        while (errorClass < ERROR_CLASSES - 1
                && newError(errorClass, null).getClass() != error.getClass()) {
            errorClass++;
        }
        return errorClass;
    }

    private static void storeInterned(Reply reply) {
        int word = reply.word();
        String string = reply.text().intern();
        Raw.releaseFence();
        Raw.pokeReference(word, string);
    }

    /** Several threads may make one. The first to finish wins. */
    private static void makeMirror(int record) {
        Reply reply = ask(DESCRIBE, record, 0, null);
        ClassLoader loader = reply.loader();
        int token = reply.word();
        int qualities = reply.word();
        int modifiers = reply.word();
        String name = reply.text();
        String simpleName = reply.text();
        Definition definition = Loaded.pendingDefinition(loader, token);
        if (definition.hiddenName != null) {
            name = definition.hiddenName;
            simpleName = name.substring(name.lastIndexOf('.') + 1);
        }
        Class<?> superclass = reply.type();
        Class<?>[] interfaces = new Class<?>[reply.word()];
        for (int index = 0; index < interfaces.length; index++) {
            interfaces[index] = reply.type();
        }
        boolean isInterface = (qualities & INTERFACE) != 0;
        int traits = Layout.TRAIT_LOADED | (isInterface ? Layout.TRAIT_INTERFACE : 0);
        ClassPatch mirror = new ClassPatch(record, traits, name, simpleName, modifiers,
                isInterface ? null : superclass, interfaces, loader);
        mirror.qualify((qualities & LOCAL_OR_ANONYMOUS) != 0, (qualities & RECORD) != 0,
                (qualities & GENERATED) != 0 || definition.hiddenName != null,
                DefinerPatch.definer(loader).enablesAssertionsIn(name));
        mirror.isComparableToItself = (qualities & COMPARABLE_TO_ITSELF) != 0;
        mirror.description = new LoadedDescription(mirror, definition);

        int[] words = new int[reply.word()];
        String[] constants = new String[words.length];
        for (int index = 0; index < words.length; index++) {
            words[index] = reply.word();
            constants[index] = reply.text().intern();
        }
        install(record, mirror, words, constants);
        Loaded.dropDefinition(loader, token);
    }

    private static synchronized void install(
            int record, ClassPatch mirror, int[] words, String[] constants) {
        if (Records.mirror(record) == null) {
            for (int index = 0; index < words.length; index++) {
                Raw.pokeReference(words[index], constants[index]);
            }
            Raw.releaseFence();
            Raw.pokeReference(record + Layout.CLASS_MIRROR, mirror);
        }
    }
}
