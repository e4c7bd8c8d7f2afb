package ibrik.patch;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names a static method {@code (Class<?> user, Object[] arguments)} that the builder runs for each
 * live call of this one. The receiver is the first argument, and what is not a constant is null.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface OnUse {
    String value();
}
