package ibrik.patch;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names a static method {@code (Class<?> user, Object[] constants)}. Once a call of this one is
 * live,
 * the builder gives it the strings and classes that live code names, class by class. For the
 * application it adds the values of the JDK's static final fields.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface OnConstants {
    String value();
}
