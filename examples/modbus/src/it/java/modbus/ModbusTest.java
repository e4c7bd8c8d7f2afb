package modbus;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ibrik.hal.HardwareException.Reason;
import ibrik.harness.FirmwareTest;
import ibrik.harness.Harness;
import ibrik.harness.RoutedPin;
import ibrik.harness.devices.Led;
import ibrik.harness.devices.SerialPeer;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@FirmwareTest(Main.class)
class ModbusTest {
    private static final HexFormat HEX = HexFormat.ofDelimiter(" ");
    private static final String READ_FIRST = "11 03 00 00 00 01 86 9a";

    private Harness harness;
    private SerialPeer client;
    private Led led;

    @BeforeEach
    void wireUp(Harness harness) {
        this.harness = harness;
        client = new SerialPeer(harness.uart("serial"));
        led = new Led(harness.pin("led"));
        harness.pwmOutput("pwm0");
        harness.analogInput("level").setVolts(3.3);
        RoutedPin transmit = harness.pin("transmit");
        harness.uart("serial").onWrite(bytes -> assertTrue(transmit.isHigh(), "the driver is enabled"));
        harness.setProperty("modbus.address", "17");
        harness.powerOn();
    }

    @Test
    void writesReachTheMachineAndReadBack() {
        assertEquals("11 05 00 00 ff 00 8e aa", ask("11 05 00 00 ff 00 8e aa"));
        assertTrue(led.isOn());
        assertEquals("11 01 02 01 00 79 af", ask("11 01 00 00 00 09 fe 9c"));

        assertEquals("11 10 00 00 00 02 43 58", ask("11 10 00 00 00 02 04 00 fa be ef b7 72"));
        assertEquals(0.25, harness.pwmOutput("pwm0").dutyCycle());
        assertEquals("11 03 04 00 fa be ef fb ef", ask("11 03 00 00 00 02 c6 9b"));

        harness.advance(ofSeconds(300));
        assertEquals("11 04 04 01 2c 0f ff 6f c0", ask("11 04 00 00 00 02 73 5b"));
        assertFalse(harness.pin("transmit").isHigh());
    }

    @Test
    void wrongRequestsAreRefusedAndThoseForOthersIgnored() {
        assertEquals("11 ab 01 9f 35", ask("11 2b 0e 01 00 b1 b4"), "no such function");
        assertEquals("11 83 02 c1 34", ask("11 03 00 0f 00 02 f6 98"), "no such register");
        assertEquals("11 85 03 03 54", ask("11 05 00 00 12 34 c2 2d"), "neither on nor off");
        assertEquals("", ask("12 06 00 00 00 09 4b 6f"), "another device");
        assertEquals("", ask("00 06 00 01 00 07 98 19"), "a broadcast");
        assertEquals("11 03 04 00 00 00 07 aa 30", ask("11 03 00 00 00 02 c6 9b"));
    }

    @Test
    void damagedFramesGetNoReply() {
        assertEquals("", ask(READ_FIRST.replace("01", "02")), "a wrong CRC");

        client.send(HEX.parseHex(READ_FIRST.substring(0, 8)));
        harness.advance(ofMillis(2));
        assertEquals("", ask(READ_FIRST.substring(9)), "a pause");

        harness.uart("serial").sendError(Reason.PARITY);
        assertEquals("", ask(READ_FIRST), "a damaged byte before it");

        harness.uart("serial").send(new byte[256]);
        assertEquals("", ask(READ_FIRST), "too many bytes");

        assertEquals("11 03 02 00 00 79 87", ask(READ_FIRST));
    }

    private String ask(String request) {
        client.send(HEX.parseHex(request));
        harness.advance(ofMillis(10));
        return HEX.formatHex(client.take());
    }
}
