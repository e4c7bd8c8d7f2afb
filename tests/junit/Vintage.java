package agreed;

import static org.hamcrest.CoreMatchers.*;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.junit.Assert.*;

import java.util.List;
import org.junit.*;

/** JUnit 4. Lines that start with a bar are compared with those of the real engine, in order. */
public class Vintage extends VintageBase {
    private int runs;

    @BeforeClass public static void open() { say("open"); }
    @AfterClass public static void close() { say("close"); }
    @Before public void first() { say("first"); }
    @Before public void second() { say("second"); }
    @After public void third() { say("third"); }
    @After public void fourth() { say("fourth"); }
    @Override public void overridden() { say("override"); }

    @Test public void fresh() { assertEquals(1, ++runs); }
    @Test public void freshAgain() { assertEquals(1, ++runs); }
    @Test public void numbers() { assertEquals("sum", 4, 2 + 3); }
    @Test public void strings() { assertEquals("hello <world>", "hello & é"); }
    @Test public void arrays() { assertArrayEquals(new int[][] {{1, 2}}, new int[][] {{1, 3}}); }
    @Test public void doubles() { assertEquals(1.0, 1.5, 0.1); }
    @Test public void thrown() { assertThrows(Private.class, () -> Integer.parseInt("x")); }
    @Test public void matches() { assertThat(List.of("ab"), hasItem(startsWith("a"))); }
    @Test public void mismatches() { assertThat("abc", allOf(containsString("b"), endsWith("z"))); }
    @Test public void breaks() { throw new IllegalStateException("broken"); }
    @Test public void assumes() { Assume.assumeTrue("no sensor", false); }
    @Ignore("later") @Test public void ignored() { fail(); }
    @Test(expected = Private.class) public void expects() { throw new Private(); }
    @Test(expected = Private.class) public void expectsInVain() {}
    @Test(expected = Private.class) public void expectsAnother() { throw new ArithmeticException(); }
    @Test(timeout = 60_000) public void inTime() { say(Thread.currentThread().getName()); }
    @Test(timeout = 50) public void sleeps() throws Exception { Thread.sleep(600_000); }

    private static final class Private extends RuntimeException {}

    public static class Unready {
        @BeforeClass public static void open() { throw new IllegalStateException("no power"); }
        @AfterClass public static void close() { say("closed all the same"); }
        @Test public void never() { say("never"); }
    }
}

abstract class VintageBase {
    static void say(String what) { System.out.println("| " + what); }

    @BeforeClass public static void openBase() { say("open base"); }
    @AfterClass public static void closeBase() { say("close base"); }
    @Before public void beforeBase() { say("before base"); }
    @Before public void overridden() { say("overridden"); }
    @After public void afterBase() { say("after base"); }
    @Test public void inherited() { say("inherited"); }
}
