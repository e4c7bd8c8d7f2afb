import static org.junit.jupiter.api.Assertions.assertTrue;

import ibrik.harness.FirmwareTest;
import ibrik.harness.Harness;
import ibrik.harness.devices.Led;
import org.junit.jupiter.api.Test;

/** All of these fail, and what is tested is how. */
@FirmwareTest(Subject.class)
class FailingTest {
    @Test
    void anAssertion(Harness harness) {
        Led led = new Led(harness.pin("led"));
        harness.setArguments("blink");
        harness.powerOn();
        assertTrue(led.isOn());
    }

    @Test
    void aCrashThatNothingAwaits(Harness harness) {
        harness.setArguments("missing");
        harness.powerOn();
    }

    @Test
    void anEndlessLoop(Harness harness) {
        harness.setArguments("spin");
        harness.powerOn();
    }
}
