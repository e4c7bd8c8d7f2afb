package ibrik.platform;

import ibrik.patch.ReadOnly;
import java.lang.module.ModuleDescriptor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;

/**
 * What a module of the JDK declares. Each kind of declaration is one string, with a line for each,
 * so that the builder drops the kinds that the program never asks about.
 */
public final class JdkModule {
    @ReadOnly
    private static final JdkModule[] ALL = new JdkModule[Inputs.modules().length];
    private static final Module[] OBJECTS = new Module[ALL.length];

    static {
        String[] names = Inputs.modules();
        for (int index = 0; index < ALL.length; index++) {
            ALL[index] = new JdkModule(names[index]);
        }
    }

    public final String name;
    private final String requires;
    private final String exports;
    private final String opens;
    private final String uses;
    private final String provides;
    private final String packages;

    private JdkModule(String name) {
        this.name = name;
        requires = join(Inputs.requires(name));
        exports = join(Inputs.exports(name));
        opens = join(Inputs.opens(name));
        uses = join(Inputs.uses(name));
        provides = join(Inputs.provides(name));
        packages = join(Inputs.packages(name));
    }

    /** Apart, since far more programs ask a class for its loader than for its module. */
    private static final class Loaders {
        @ReadOnly
        static final boolean[] IS_BOOT = new boolean[Inputs.modules().length];
        static final String VERSION = Inputs.jdkVersion();

        static {
            String[] names = Inputs.modules();
            Set<String> boot = ibrik.jdk.loading.ModulePatches.bootModules();
            for (int index = 0; index < names.length; index++) {
                IS_BOOT[index] = boot.contains(names[index]);
            }
        }
    }

    /** Every name has a space after it, and every line a line feed before it. */
    private static String join(String[] lines) {
        return lines.length == 0 ? "" : "\n" + String.join(" \n", lines) + " ";
    }

    public static ClassLoader loader(int index) {
        return Loaders.IS_BOOT[index] ? null : BuiltInLoader.PLATFORM;
    }

    public static int count() {
        return ALL.length;
    }

    public static synchronized Module object(int index) {
        if (OBJECTS[index] == null) {
            OBJECTS[index] = ibrik.jdk.loading.ModulePatches.named(loader(index), ALL[index]);
        }
        return OBJECTS[index];
    }

    /** The index of the module that has the package, or -1. */
    static int ofPackage(String name) {
        int index = ALL.length - 1;
        while (index >= 0 && !ALL[index].has(name)) {
            index--;
        }
        return index;
    }

    /** Going by the exports, which any program with modules has, and else the base module. */
    static String nameOfPackage(String name) {
        for (JdkModule module : ALL) {
            if (targets(module.exports, name) != null) {
                return module.name;
            }
        }
        return "java.base";
    }

    public boolean has(String packageName) {
        return targets(packages, packageName) != null;
    }

    /** A target of null stands for every module. */
    public boolean exports(String packageName, String target) {
        return admits(targets(exports, packageName), target) || opens(packageName, target);
    }

    public boolean opens(String packageName, String target) {
        return admits(targets(opens, packageName), target);
    }

    public boolean uses(String service) {
        return targets(uses, service) != null;
    }

    public boolean reads(String other) {
        return reads(other, false);
    }

    private boolean reads(String other, boolean onlyTransitively) {
        for (JdkModule required : ALL) {
            String modifier = targets(requires, required.name);
            if (modifier != null && (!onlyTransitively || modifier.length() > 1)
                    && (required.name.equals(other) || required.reads(other, true))) {
                return true;
            }
        }
        return false;
    }

    private static boolean admits(String targets, String target) {
        return targets != null
                && (targets.length() == 1
                || (target != null && targets.contains(" " + target + " ")));
    }

    /** The rest of the subject's line, from its first space. Null if it has none. */
    private static String targets(String lines, String subject) {
        int line = lines.indexOf("\n" + subject + " ");
        if (line < 0) {
            return null;
        }
        int end = lines.indexOf('\n', line + 1);
        return lines.substring(line + 1 + subject.length(), end < 0 ? lines.length() : end);
    }

    private static List<String> parts(String text, String separators) {
        List<String> parts = new ArrayList<>();
        for (StringTokenizer all = new StringTokenizer(text, separators); all.hasMoreTokens(); ) {
            parts.add(all.nextToken());
        }
        return parts;
    }

    public Set<String> packages() {
        return Set.copyOf(parts(packages, "\n "));
    }

    public ModuleDescriptor describe() {
        ModuleDescriptor.Builder builder =
                ModuleDescriptor.newModule(name).version(Loaders.VERSION);
        for (String line : parts(requires, "\n")) {
            List<String> words = parts(line, " ");
            if (words.size() > 1) {
                builder.requires(
                        Set.of(ModuleDescriptor.Requires.Modifier.TRANSITIVE), words.get(0));
            } else if (!words.get(0).equals("java.base")) {
                builder.requires(words.get(0));
            }
        }
        for (String line : parts(exports, "\n")) {
            List<String> words = parts(line, " ");
            String subject = words.remove(0);
            builder = words.isEmpty()
                    ? builder.exports(subject) : builder.exports(subject, Set.copyOf(words));
        }
        for (String line : parts(opens, "\n")) {
            List<String> words = parts(line, " ");
            String subject = words.remove(0);
            builder = words.isEmpty()
                    ? builder.opens(subject) : builder.opens(subject, Set.copyOf(words));
        }
        for (String service : parts(uses, "\n ")) {
            builder.uses(service);
        }
        for (String line : parts(provides, "\n")) {
            List<String> words = parts(line, " ");
            builder.provides(words.remove(0), words);
        }
        return builder.packages(packages()).build();
    }
}
