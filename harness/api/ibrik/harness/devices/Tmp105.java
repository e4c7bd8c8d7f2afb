package ibrik.harness.devices;

import ibrik.harness.I2cTarget;

/**
 * A temperature sensor with the registers of the TMP105, TMP75 and LM75: temperature, configuration, and the
 * low and high limits. It gives 9 bits at first, and up to 12 as bits 5 and 6 of the configuration say.
 * Conversions take no time. There is no alert pin, and no shutdown mode.
 */
public final class Tmp105 implements I2cTarget {
    /** Where it is with its address pin low. */
    public static final int ADDRESS = 0x48;

    private static final int TEMPERATURE = 0;
    private static final int CONFIGURATION = 1;
    private static final int LOW_LIMIT = 2;
    private static final int HIGH_LIMIT = 3;

    /** In 256ths of a degree. The configuration is the upper byte of its own. */
    private final int[] registers = new int[4];
    private int pointer;

    /** One at 25 °C. */
    public Tmp105() {
        setCelsius(25);
        powerCut();
    }

    /**
     * Sets the temperature around it.
     *
     * @param celsius from -128 to below 128
     */
    public void setCelsius(double celsius) {
        if (!(celsius >= -128 && celsius < 128)) {
            throw new IllegalArgumentException("the sensor's register cannot hold " + celsius + " degrees");
        }
        registers[TEMPERATURE] = (int) Math.floor(celsius * 256);
    }

    /** {@return the resolution that the program has chosen, from 9 to 12} */
    public int bits() {
        return 9 + (registers[CONFIGURATION] >> 13 & 3);
    }

    @Override
    public void write(byte[] bytes) {
        pointer = bytes[0] & 3;
        if (pointer == CONFIGURATION && bytes.length > 1) {
            registers[pointer] = (bytes[1] & 0x7f) << 8;
        } else if (pointer != TEMPERATURE && bytes.length > 2) {
            registers[pointer] = bytes[1] << 8 | bytes[2] & 0xf0;
        }
    }

    @Override
    public void read(byte[] bytes) {
        int value = registers[pointer] & (pointer == TEMPERATURE ? -1 << 16 - bits() : -1);
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) (at % 2 == 0 || pointer == CONFIGURATION ? value >> 8 : value);
        }
    }

    @Override
    public void powerCut() {
        pointer = TEMPERATURE;
        registers[CONFIGURATION] = 0;
        registers[LOW_LIMIT] = 75 << 8;
        registers[HIGH_LIMIT] = 80 << 8;
    }
}
