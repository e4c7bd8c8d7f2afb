import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ibrik.hal.HardwareException.Reason;
import ibrik.harness.FirmwareTest;
import ibrik.harness.Harness;
import ibrik.harness.RoutedPin;
import ibrik.harness.devices.Button;
import ibrik.harness.devices.Eeprom;
import ibrik.harness.devices.Led;
import ibrik.harness.devices.RegisterFile;
import ibrik.harness.devices.SerialPeer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@FirmwareTest(Subject.class)
class HarnessTest {
    private Harness harness;

    @BeforeEach
    void keep(Harness harness) {
        this.harness = harness;
    }

    private void start(String... arguments) {
        harness.setArguments(arguments);
        harness.powerOn();
    }

    private void assertEndsWith(String... lines) {
        assertEquals(0, harness.awaitExit(ofDays(1)));
        assertEquals(List.of(lines), harness.console().lines());
    }

    private static void assertBetween(Duration least, Duration most, Duration time) {
        assertTrue(time.compareTo(least) >= 0 && time.compareTo(most) <= 0, time.toString());
    }

    @Test
    void everyKindOfWaitKeepsBoardTime() {
        start("waits");
        assertEndsWith("3600000000 sleep", "3600007000 wait", "3600007005 park", "3601007005 poll",
                "3603007005 executor");
    }

    @Test
    void timeStandsStillWhileAnyThreadCanRun() {
        start("threads");
        assertEndsWith("10000 locked", "10000 computed true", "15000 interrupted", "15000 joined");
    }

    @Test
    void aProgramThatPollsLetsTimePass() {
        Button button = Button.activeLow(harness.pin("button"));
        start("poll");
        harness.advance(ofSeconds(5));
        button.press();
        harness.console().awaitLine("pressed", ofMillis(1));
        assertEquals(0, harness.awaitExit(ofMillis(3)));
    }

    @Test
    void anHourOfBlinking() {
        Led led = new Led(harness.pin("led"));
        start("blink");
        harness.advance(ofHours(1));
        assertEquals(3600, led.timesLit());
        assertEquals(ofSeconds(1800), led.timeLit());
    }

    @Test
    void aModelAnswersOnePinOnAnother() {
        RoutedPin row = harness.pin("row");
        RoutedPin column = harness.pin("column");
        row.onChange(() -> column.drive(row.isHigh()));
        harness.schedule(ofNanos(7_001), column::release);
        start("pins");
        assertEndsWith("0 column true", "7 FALLING at 7001");
    }

    @Test
    void busesReachTheirModels() {
        harness.spi("spi").attach(1, bytes -> bytes[1] = bytes[0]);
        harness.spi("spi").attach(harness.pin("select"), bytes -> Arrays.fill(bytes, (byte) 9));
        RegisterFile registers = harness.i2c("i2c").attach(0x20, new RegisterFile());
        registers.set(1, 8);
        Eeprom eeprom = harness.i2c("i2c").attach(0x50, new Eeprom(harness, 256, 8));
        harness.pwmOutput("servo");
        harness.analogInput("level").setRange(10, 2);
        harness.analogInput("level").setVolts(0.5);
        start("buses");
        assertEndsWith("0 [1, 1]", "0 [-1, -1]", "0 [9, 9]", "0 [6, 8]", "0 busy true", "0 sample 256");
        assertBetween(ofMillis(5), ofMillis(6), harness.now());
        assertEquals(5, registers.get(0xff));
        assertEquals("[2, -1, -1, -1, -1, -1, -1, 1, -1]", Arrays.toString(Arrays.copyOf(eeprom.contents(), 9)));
        assertEquals(0.1, harness.pwmOutput("servo").dutyCycle());
    }

    @Test
    void aSerialLineHasTimeOutsAndErrors() {
        SerialPeer peer = new SerialPeer(harness.uart("serial"));
        start("serial");
        peer.send("hi\r\n");
        assertEquals("hi", peer.awaitLine(ZERO));
        harness.uart("serial").sendError(Reason.FRAMING);
        assertEquals(List.of("250 read 0", "4000 FRAMING"), harness.console().lines());
    }

    @Test
    void theClockOutlastsThePower() {
        start("clock");
        harness.awaitExit(ofSeconds(1));
        harness.cutPower();
        harness.advance(ofSeconds(1));
        assertEquals(Instant.ofEpochMilli(1_001_005), harness.clock().now().orElseThrow());
        harness.powerOn();
        assertEndsWith("0 0 0 false", "5000 1000005 true", "0 1001005 1001005 true", "5000 1000005 true");
    }

    @Test
    void theStoreOutlastsThePower() {
        start("store");
        harness.awaitExit(ofSeconds(1));
        harness.cutPower();
        harness.powerOn();
        assertEndsWith("0 x", "0 xx");
    }

    @Test
    void eachTestHasItsOwnStore() {
        start("store");
        assertEndsWith("0 x");
    }

    @Test
    void aStarvedWatchdogResets() {
        start("starve");
        harness.console().awaitLine("0 after a reset true", ofSeconds(2));
        assertEquals(ofMillis(1600), harness.now());
    }

    @Test
    void theProgramHasArgumentsPropertiesInputAndAStatus() {
        harness.setProperty("prompt", "é = ");
        start("echo", "", "> ");
        harness.console().type("x".repeat(5000) + "\nrest");
        harness.console().endInput();
        assertEquals(3, harness.awaitExit(ZERO));
        assertEquals(List.of("é = > " + "x".repeat(5000), "rest"), harness.console().lines());
    }

    @Test
    void aCrashFailsTheNextWaitAndShowsWhy() {
        start("missing");
        String message = assertThrows(AssertionError.class, () -> harness.advance(ofSeconds(1))).getMessage();
        assertTrue(message.startsWith("the program ended with status 1"), message);
        assertTrue(message.contains("pin \"missing\" is not on this board"), message);
    }

    @Test
    void aModelCanCutThePowerButCannotWait() {
        RoutedPin pin = harness.pin("led");
        pin.onChange(() -> {
            if (pin.isHigh()) {
                assertThrows(IllegalStateException.class, () -> harness.advance(ZERO));
                harness.cutPower();
            }
        });
        start("blink");
        assertThrows(IllegalStateException.class, () -> harness.pin("late"));
        String message = assertThrows(AssertionError.class, () -> harness.await("never", ofSeconds(2), () -> false)).getMessage();
        assertFalse(harness.isRunning());
        assertTrue(message.startsWith("expected within 2 s of board time: never"), message);
        assertTrue(message.contains("0.500000000  pin led write high\n"), message);
    }
}
