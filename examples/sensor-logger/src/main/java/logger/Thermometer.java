package logger;

import ibrik.hal.I2cDevice;

/** A TMP105, TMP75 or the like. */
final class Thermometer {
    private static final int TEMPERATURE = 0;
    private static final int CONFIGURATION = 1;
    private static final int TWELVE_BITS = 0x60;
    private static final int CONVERSION_MILLISECONDS = 300;

    private final I2cDevice chip;

    Thermometer(I2cDevice chip) {
        this.chip = chip;
    }

    /** In hundredths of a degree Celsius. */
    int readHundredths() throws InterruptedException {
        // It may have been unplugged since the last time.
        if (chip.readRegister(CONFIGURATION) != TWELVE_BITS) {
            chip.writeRegister(CONFIGURATION, TWELVE_BITS);
            Thread.sleep(CONVERSION_MILLISECONDS);
        }
        byte[] bytes = chip.readRegisters(TEMPERATURE, 2);
        return (bytes[0] << 8 | bytes[1] & 0xff) * 100 / 256;
    }
}
