import ibrik.hal.*;

/** Reads a TMP105 and an SPI flash. */
public class Buses {
    public static void main(String[] arguments) {
        try (I2cBus bus = I2cBus.open("i2c")) {
            I2cDevice sensor = bus.device(0x48);
            // Its limits are 75 and 80 degrees from reset, in 256ths.
            System.out.println(hex(sensor.readRegisters(2, 2)) + " " + hex(sensor.readRegisters(3, 2)));
            sensor.writeRegisters(2, (byte) 0xe7, (byte) 0x80);
            System.out.println(hex(sensor.readRegisters(2, 2)) + " " + hex(sensor.readRegisters(0, 2)));
            System.out.println(sensor.isPresent() + " " + bus.device(0x23).isPresent());
        }
        try (SpiBus bus = SpiBus.open("spi")) {
            SpiDevice flash = bus.device(0, SpiBus.Mode.MODE_0, 1_000_000);
            // QEMU's chip is always selected, so each command has to be read to its end, and data has none.
            System.out.println(answer(flash, 6, (byte) 0x9f));
            System.out.println(answer(flash, 4, new byte[] {3, 0, 0x10, 0}));
        }
    }

    static String answer(SpiDevice device, int length, byte... command) {
        byte[] answer = new byte[length];
        device.writeRead(command, answer);
        return hex(answer);
    }

    static String hex(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte each : bytes) {
            text.append(Integer.toHexString(0x100 | each & 0xff).substring(1));
        }
        return text.toString();
    }
}
