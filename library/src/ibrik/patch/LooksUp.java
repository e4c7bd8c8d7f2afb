package ibrik.patch;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The method finds things by reflection for its caller, so each call of it tells the builder what to
 * keep. The first {@code Class} among receiver and arguments is the class, and the first
 * {@code String} the name.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface LooksUp {
    int FIELDS = 1;
    int METHODS = 2;
    int CONSTRUCTORS = 4;
    /** Finds the class of that name or, given no name, initializes the class. */
    int CLASSES = 8;
    /** Makes an instance without running a constructor of its class. */
    int INSTANCES = 16;
    int PROXIES = 32;
    /** Not those of supertypes. */
    int DECLARED = 64;
    int WITHOUT_PARAMETERS = 128;

    int value();
}
