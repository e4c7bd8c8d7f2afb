package agreed;

import static org.junit.jupiter.api.Assertions.*;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** JUnit 5. Lines that start with a bar are compared with those of the real engine, in order. */
@DisplayName("The fifth")
class Jupiter extends JupiterBase implements Contract {
    @BeforeAll static void open(TestInfo info) { say("open " + info.getDisplayName()); }
    @AfterAll static void close() { say("close"); }
    @BeforeEach void first(TestInfo info) { say("first " + info.getDisplayName() + info.getTags()); }
    @BeforeEach void second() { say("second"); }
    @AfterEach void third() { say("third"); }
    @AfterEach void fourth() { say("fourth"); }
    @Override void overridden() { say("no fixture any more"); }

    @Test @DisplayName("two and two") void numbers() { assertEquals(4, 2 + 3, "sum"); }
    @Test void types() { assertEquals((Object) 1, (Object) 2L); }
    @Test void arrays() { assertArrayEquals(new Object[] {new int[] {1}}, new Object[] {new int[] {2}}); }
    @Test void lists() { assertIterableEquals(List.of(1, 2), List.of(1, 3)); }
    @Test void lines() { assertLinesMatch(List.of("a\\d+", ">> skip >>"), List.of("a12", "b")); }
    @Test void all() { assertAll("both", () -> assertTrue(false), () -> assertNull("x")); }
    @Test void thrown() { assertThrows(ArithmeticException.class, () -> Integer.parseInt("x")); }
    @Test void notThrown() { assertThrows(ArithmeticException.class, () -> {}); }
    @Test void instance() { assertInstanceOf(String.class, 1); }
    @Test void assumes() { Assumptions.assumeTrue(false, "no sensor"); }
    @Test @Disabled("later") void disabled() { fail(); }
    @Test void inTime() { assertTimeout(Duration.ofMinutes(1), () -> {}); }
    @Test void preempted() { assertTimeoutPreemptively(Duration.ofMillis(50), () -> Thread.sleep(600_000)); }
    @Test @Timeout(value = 50, unit = TimeUnit.MILLISECONDS) void sleeps() throws Exception { Thread.sleep(600_000); }
    @Quick void composed() {}

    @RepeatedTest(2) void repeats(RepetitionInfo info) { assertEquals(1, info.getCurrentRepetition()); }
    @ParameterizedTest @ValueSource(ints = {1, -2}) void widens(long value) { assertTrue(value > 0); }
    @ParameterizedTest @NullAndEmptySource @ValueSource(strings = "é") void texts(String text) { say(text); }
    @ParameterizedTest @EnumSource(names = "RED", mode = EnumSource.Mode.EXCLUDE) void colours(Colour colour) {}

    @ParameterizedTest(name = "''{0}'' is {1}")
    @CsvSource({"'a, b', 0x10, true, GREEN, 1.5", ", -3, false, RED, 2"})
    void table(String text, int number, boolean flag, Colour colour, double real) {
        say(text + number + flag + colour + real);
    }

    @ParameterizedTest @MethodSource void pairs(String name, int[] values) { say(name + values.length); }
    @ParameterizedTest @MethodSource("range") void counts(int value, TestInfo info) { say("" + value); }

    private static Stream<Arguments> pairs() {
        return Stream.of(Arguments.of("a", new int[] {1, 2}), Arguments.of(Named.of("bee", "b"), new int[0]));
    }

    static IntStream range() { return IntStream.range(0, 2); }

    @Nested
    @Tag("inner")
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
    class Shared {
        private int runs;

        @BeforeAll void openInner() { say("open inner " + runs++); }
        @BeforeEach void beforeInner() { say("before inner"); }
        @AfterEach void afterInner() { say("after inner"); }
        @Test @Order(2) void a() { say("a " + runs++); }
        @Test @Order(1) void b() { say("b " + runs++); }
    }

    enum Colour { RED, GREEN }

    @Test
    @Tag("quick")
    @Retention(RetentionPolicy.RUNTIME)
    @interface Quick {}
}

abstract class JupiterBase {
    static void say(String what) { System.out.println("| " + what); }

    @BeforeAll static void openBase() { say("open base"); }
    @AfterAll static void closeBase() { say("close base"); }
    @BeforeEach void beforeBase() { say("before base"); }
    @BeforeEach void overridden() { say("overridden"); }
    @AfterEach void afterBase() { say("after base"); }
    @Test void inherited() {}
}

interface Contract {
    @BeforeEach default void beforeContract() { JupiterBase.say("before contract"); }
    @AfterEach default void afterContract() { JupiterBase.say("after contract"); }
    @Test default void promised() {}
}
