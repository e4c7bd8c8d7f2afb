package ibrik.harness;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a JUnit 5 class whose tests drive a program. Each test, and its {@code @BeforeEach} and {@code
 * @AfterEach} methods, can take a new {@link Harness} as a parameter. The tests have the tag {@code firmware}.
 *
 * <p>The program is built once for all tests, from the tests' class path, with the options of the
 * {@code ibrik.toml} of the current folder. Where it runs is up to these system properties or JUnit
 * configuration parameters:
 *
 * <table>
 * <caption>Properties</caption>
 * <tr><td>{@code ibrik.board}<td>a board's name, or {@code desktop}; by default the project's
 * <tr><td>{@code ibrik.port}<td>the serial port of a real board; by default QEMU runs it
 * <tr><td>{@code ibrik.options}<td>more options for {@code ibrik}: one on each line, or all on one line
 * <tr><td>{@code ibrik.timeout}<td>the real seconds that a program may compute for; by default 30
 * <tr><td>{@code ibrik.command}<td>the {@code ibrik} command; by default the one on the {@code PATH}
 * </table>
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Tag("firmware")
@ExtendWith(HarnessExtension.class)
public @interface FirmwareTest {
    /** {@return the program's main class} */
    Class<?> value();
}
