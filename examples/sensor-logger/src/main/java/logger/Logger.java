package logger;

import ibrik.hal.Board;
import ibrik.hal.DeviceKind;
import ibrik.hal.HardwareException;
import ibrik.hal.I2cBus;
import ibrik.hal.Ticker;
import ibrik.hal.Watchdog;
import java.time.Duration;

/** Prints and stores the temperature each minute. A sample that fails is reported, and the next is tried. */
public final class Logger {
    private static final Duration TICK = Duration.ofSeconds(10);
    private static final int TICKS_PER_SAMPLE = 6;
    private static final Duration WATCHDOG_TIME = Duration.ofSeconds(15);

    private Logger() {}

    public static void main(String[] arguments) throws InterruptedException {
        // It also gives a board whose EEPROM fails at the start another try.
        Watchdog watchdog = Board.has(DeviceKind.WATCHDOG, "watchdog") ? Watchdog.open() : null;
        if (watchdog != null) {
            watchdog.start(WATCHDOG_TIME);
        }
        I2cBus bus = I2cBus.open("i2c");
        Thermometer thermometer = new Thermometer(bus.device(0x48));
        Journal journal = new Journal(bus.device(0x50));
        System.out.println("samples so far: " + journal.count());

        Ticker ticker = Ticker.every(TICK);
        for (long tick = 0; ; tick++) {
            if (tick % TICKS_PER_SAMPLE == 0) {
                sample(thermometer, journal);
            }
            if (watchdog != null) {
                watchdog.feed();
            }
            ticker.await();
        }
    }

    private static void sample(Thermometer thermometer, Journal journal) throws InterruptedException {
        try {
            int hundredths = thermometer.readHundredths();
            journal.append(hundredths);
            System.out.println("sample " + journal.count() + ": " + degrees(hundredths) + " C");
        } catch (HardwareException failure) {
            System.out.println("no sample: " + failure.getMessage());
        }
    }

    /** {@code String.format} would be larger than the whole program. */
    private static String degrees(int hundredths) {
        int size = Math.abs(hundredths);
        return (hundredths < 0 ? "-" : "") + size / 100 + "." + size / 10 % 10 + size % 10;
    }
}
