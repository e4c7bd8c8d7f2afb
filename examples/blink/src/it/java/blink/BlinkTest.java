package blink;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ibrik.harness.FirmwareTest;
import ibrik.harness.Harness;
import ibrik.harness.devices.Button;
import ibrik.harness.devices.Led;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@FirmwareTest(Blink.class)
class BlinkTest {
    private Led led;
    private Button button;

    @BeforeEach
    void wireUp(Harness harness) {
        led = new Led(harness.pin("led"));
        button = new Button(harness.pin("button"));
        harness.powerOn();
    }

    @Test
    void blinksOnceASecond(Harness harness) {
        assertTrue(led.isOn());
        assertEquals(ofMillis(500), harness.await("the LED is off", ofSeconds(1), led::isOff));
        harness.advance(ofMillis(9_500));
        assertEquals(11, led.timesLit());
        assertEquals(ofSeconds(5), led.timeLit());
    }

    @Test
    void aPressMakesItFastUntilThePowerGoes(Harness harness) {
        button.press();
        harness.console().awaitLine("fast", ofMillis(0));
        assertEquals(ofMillis(100), harness.await("the LED is off", ofSeconds(1), led::isOff));

        harness.cutPower();
        harness.powerOn();
        assertEquals(ofMillis(500), harness.await("the LED is off", ofSeconds(1), led::isOff));
    }

    @Test
    void aBouncingContactCountsOnce(Harness harness) {
        button.setBounce(3, ofMillis(5));
        button.click();
        harness.advance(ofSeconds(1));
        button.click();
        harness.advance(ofSeconds(1));
        assertEquals(List.of("slow", "fast", "slow"), harness.console().lines());
    }
}
