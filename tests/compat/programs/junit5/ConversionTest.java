import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.extension.*;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

@DisplayName("Conversions")
@ExtendWith(ConversionTest.Seeded.class)
class ConversionTest {
    static class Seeded implements ParameterResolver {
        @Override public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Random.class;
        }

        @Override public Object resolveParameter(ParameterContext parameter, ExtensionContext context) { return new Random(1); }
    }

    static double fahrenheit(double celsius) { return celsius * 9 / 5 + 32; }

    @BeforeAll static void announce(TestInfo info) { System.out.println("before " + info.getDisplayName()); }

    @ParameterizedTest(name = "{0} C is {1} F")
    @CsvFileSource(resources = "/temperatures.csv", numLinesToSkip = 1)
    void fromFile(double celsius, int expected) { assertEquals(expected, fahrenheit(celsius)); }

    @ParameterizedTest
    @CsvSource({"2024-02-29, THURSDAY", "'2025-01-01', WEDNESDAY", "never, MONDAY"})
    void weekdays(LocalDate date, DayOfWeek day) { assertEquals(day, date.getDayOfWeek()); }

    @ParameterizedTest
    @EnumSource(value = TimeUnit.class, names = ".*SECONDS", mode = EnumSource.Mode.MATCH_ALL)
    void units(TimeUnit unit) { assertTrue(unit.toMinutes(1) == 0); }

    @ParameterizedTest @NullAndEmptySource @ValueSource(strings = {" ", "x"})
    void blanks(String text) { assertTrue(text == null || text.isBlank(), () -> "not blank: " + text); }

    static Stream<Arguments> lists() { return Stream.of(Arguments.of(List.of(1, 2), 3), Arguments.of(Named.of("none", List.of()), 0)); }

    @ParameterizedTest @MethodSource("lists")
    void sums(List<Integer> numbers, int sum) { assertEquals(sum, numbers.stream().mapToInt(it -> it).sum()); }

    @RepeatedTest(2) @Timeout(600)
    void repeats(Random random, RepetitionInfo info) { assumeTrue(info.getCurrentRepetition() > random.nextInt(2), "too early"); }

    @TestFactory
    Stream<DynamicTest> grows() {
        return IntStream.of(1, 2).mapToObj(it -> DynamicTest.dynamicTest("at " + it, () -> assertTrue(fahrenheit(it) > 32)));
    }

    @Test void files(@TempDir Path folder) throws Exception { assertLinesMatch(List.of("\\d+"), Files.readAllLines(Files.writeString(folder.resolve("a"), "12"))); }

    @Test @Disabled("no such scale") void kelvin() { fail(); }

    @Nested class Failures {
        @Test void together() { assertAll(() -> assertArrayEquals(new int[] {1}, new int[] {2}), () -> assertNull("x")); }
        @Test void thrown() { assertThrows(ArithmeticException.class, () -> List.of().get(0)); }
    }
}
