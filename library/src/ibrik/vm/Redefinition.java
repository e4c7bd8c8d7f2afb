package ibrik.vm;

import java.util.List;

/** Swaps the bodies of loaded methods: {@code open-world/src/linker/redefine.rs}. */
public final class Redefinition {
    private Redefinition() {}

    /** It must come before the loader defines a class. Its methods are then never inlined. */
    public static void allow(ClassLoader loader) {
        Linker.ask(Linker.ALLOW_REDEFINITION, Loaded.wordOf(loader), 0, loader);
    }

    /**
     * Gives classes that the loader has defined the code in these files.
     *
     * @throws LinkageError if any is damaged, is unverifiable or has another shape; then none changes
     */
    public static void apply(ClassLoader loader, List<byte[]> files) {
        int word = Loaded.wordOf(loader);
        int[] tokens = new int[files.size()];
        try {
            for (int index = 0; index < tokens.length; index++) {
                tokens[index] = Linker.ask(Linker.PARSE, word, 0, files.get(index)).word();
            }
            Linker.ask(Linker.REDEFINE, word, 0, tokens);
        } finally {
            for (int token : tokens) {
                Linker.ask(Linker.DISCARD, word, token, loader);
            }
        }
    }
}
