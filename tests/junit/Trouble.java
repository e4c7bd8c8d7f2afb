package trouble;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that take the board down, between some that must still run. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class Trouble {
    static final List<long[]> HOARD = new ArrayList<>();
    static boolean isOpen;
    static volatile boolean never;

    @BeforeAll static void open() { isOpen = true; }

    @Test void a_exits() { System.out.println("last words"); System.exit(0); }
    @Test void b_hangs() { while (!never) {} }
    @Test void c_hoards() { while (true) { HOARD.add(new long[100]); } }
    @Test void d_hasRoom() { Assertions.assertTrue(isOpen && new byte[500_000].length > HOARD.size()); }
    @Test @Timeout(value = 50, unit = TimeUnit.MILLISECONDS) void e_ignoresItsInterrupt() { while (!never) {} }
    @Test void f_recurses() { f_recurses(); }
    @Test void g_closesTheConsole() { System.out.close(); }
    @ParameterizedTest @ValueSource(ints = {0, 3, 0}) void h_halts(int status) { if (status > 0) { System.exit(status); } }
    @Test void i_asserts() { assert never; }

    static class InFixtures {
        @AfterAll static void close() { System.exit(4); }
        @Test void passes() {}
    }
}

class Unsupported {
    @TestFactory List<DynamicTest> factory() { return List.of(); }
    @Test @org.junit.jupiter.api.condition.EnabledOnOs(org.junit.jupiter.api.condition.OS.LINUX) void conditional() {}
    @Test private void hidden() {}
    @Test void injected(TestReporter reporter) {}

    public static class Ruled {
        @org.junit.Rule public org.junit.rules.TestName name = new org.junit.rules.TestName();
        @org.junit.Test public void ruled() {}
    }

    @org.junit.runner.RunWith(org.junit.runners.Suite.class)
    public static class Listed {}
}
