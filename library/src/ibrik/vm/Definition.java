package ibrik.vm;

import java.security.ProtectionDomain;

/** What a class was defined from. A generated class has none of it. */
public final class Definition {
    static final Definition GENERATED = new Definition(null, null);

    public final byte[] bytes;
    /** Null for its loader's default. */
    public final ProtectionDomain domain;
    /** What {@code Class.getName} gives for a hidden class, and null for any other. */
    final String hiddenName;
    public final Object classData;

    Definition(byte[] bytes, ProtectionDomain domain) {
        this(bytes, domain, null, null);
    }

    Definition(byte[] bytes, ProtectionDomain domain, String hiddenName, Object classData) {
        this.bytes = bytes;
        this.domain = domain;
        this.hiddenName = hiddenName;
        this.classData = classData;
    }
}
