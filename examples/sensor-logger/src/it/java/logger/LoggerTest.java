package logger;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ibrik.hal.HardwareException.Reason;
import ibrik.harness.Console;
import ibrik.harness.FirmwareTest;
import ibrik.harness.Harness;
import ibrik.harness.RoutedI2cBus;
import ibrik.harness.devices.Eeprom;
import ibrik.harness.devices.Tmp105;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@FirmwareTest(Logger.class)
class LoggerTest {
    private RoutedI2cBus bus;
    private Tmp105 sensor;
    private Eeprom eeprom;
    private Console console;

    @BeforeEach
    void wireUp(Harness harness) {
        bus = harness.i2c("i2c");
        sensor = bus.attach(Tmp105.ADDRESS, new Tmp105());
        eeprom = bus.attach(Eeprom.ADDRESS, new Eeprom(harness, 4096, 32));
        console = harness.console();
    }

    @Test
    void logsAnHour(Harness harness) {
        sensor.setCelsius(21.25);
        harness.powerOn();
        console.awaitLine("sample 1: 21.25 C", ofSeconds(1));

        sensor.setCelsius(-0.5);
        harness.advance(ofHours(1));
        assertEquals("sample 61: -0.50 C", console.lines().get(61));
        assertEquals(-50, ByteBuffer.wrap(eeprom.contents()).getShort(60 * 8 + 4));
        assertEquals(0, harness.watchdog().resets());
    }

    @Test
    void goesOnAfterTheSensorOrTheBusFails(Harness harness) {
        bus.detach(Tmp105.ADDRESS);
        harness.powerOn();
        console.awaitLine("no sample: device 0x48 on I2C bus \"i2c\" does not answer", ofSeconds(1));

        bus.attach(Tmp105.ADDRESS, sensor);
        bus.fail(Reason.TIMED_OUT);
        console.awaitLine(Pattern.compile("no sample: I2C bus \"i2c\" is stuck"), ofMinutes(1));

        bus.repair();
        console.awaitLine("sample 1: 25.00 C", ofSeconds(61));
    }

    @Test
    void aPowerCutLosesOnlyTheSampleBeingWritten(Harness harness) {
        harness.powerOn();
        console.awaitLine("sample 3: 25.00 C", ofMinutes(3));
        harness.await("the next write begins", ofMinutes(1), eeprom::isWriting);
        harness.advance(ofMillis(4));
        harness.cutPower();

        harness.powerOn();
        console.awaitLine("samples so far: 3", ofSeconds(1));
        console.awaitLine("sample 4: 25.00 C", ofSeconds(1));
    }

    @Test
    void theWatchdogGivesAFailedStartAnotherTry(Harness harness) {
        bus.failNext(1, Reason.TIMED_OUT);
        harness.powerOn();
        assertEquals(1, harness.awaitExit(ofSeconds(1)));

        console.awaitLine("sample 1: 25.00 C", ofSeconds(16));
        assertEquals(1, harness.watchdog().resets());
    }
}
