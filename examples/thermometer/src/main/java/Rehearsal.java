import ibrik.hal.HardwareException;
import ibrik.hal.I2cBus;
import java.util.Arrays;

/**
 * Runs the driver under QEMU, whose Malta has no LM75. An EEPROM on the same bus answers a read of
 * register 0 as the sensor would, with the two bytes that were last written there.
 */
public class Rehearsal {
    private static final int EEPROM = 0x57;

    public static void main(String[] arguments) {
        for (int halfDegrees : new int[] {43, 161, -25}) {
            try (I2cBus bus = I2cBus.open("sensors")) {
                bus.device(EEPROM).writeRegisters(0, (byte) (halfDegrees >> 1), (byte) (halfDegrees << 7));
            }
            Thermometer.report(EEPROM);
        }
        byte[] degrees = new byte[3];
        Sensor.sample(EEPROM, degrees, 10);
        System.out.println(Arrays.toString(degrees));

        for (int address : new int[] {0x48, 300}) {
            try {
                Thermometer.report(address);
            } catch (HardwareException | IllegalArgumentException failure) {
                System.out.println(failure);
            }
        }
    }
}
