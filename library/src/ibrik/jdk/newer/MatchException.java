package ibrik.jdk.newer;

import ibrik.patch.Name;

/** What javac, from Java 21 on, has a pattern match throw. */
@Name("java.lang.MatchException")
public final class MatchException extends RuntimeException {
    private static final long serialVersionUID = 0;

    public MatchException(String message, Throwable cause) {
        super(message, cause);
    }
}
