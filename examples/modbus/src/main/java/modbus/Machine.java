package modbus;

import ibrik.hal.AnalogInput;
import ibrik.hal.Board;
import ibrik.hal.DeviceKind;
import ibrik.hal.DigitalOutput;
import ibrik.hal.PwmOutput;

/**
 * What the coils and registers mean: the class to change. Each device is used if the board has it.
 *
 * <pre>
 * coil 0        the pin `led`           input 0    seconds since the start
 * holding 0     the PWM `pwm0`, in      input 1    the analog input `level`
 *               thousandths
 * </pre>
 *
 * The other coils and holding registers only keep what is written.
 */
final class Machine {
    static final int COILS = 16;
    static final int HOLDINGS = 16;
    static final int INPUTS = 2;

    private final DigitalOutput led = Board.has(DeviceKind.PIN, "led") ? DigitalOutput.open("led") : null;
    private final PwmOutput motor = Board.has(DeviceKind.PWM, "pwm0") ? PwmOutput.open("pwm0", 1000) : null;
    private final AnalogInput level = Board.has(DeviceKind.ADC, "level") ? AnalogInput.open("level") : null;
    private final boolean[] coils = new boolean[COILS];
    private final char[] holdings = new char[HOLDINGS];
    private final long start = System.nanoTime();

    boolean coil(int number) {
        return coils[number];
    }

    void setCoil(int number, boolean on) {
        coils[number] = on;
        if (number == 0 && led != null) {
            led.set(on);
        }
    }

    int holding(int number) {
        return holdings[number];
    }

    void setHolding(int number, int value) {
        holdings[number] = (char) value;
        if (number == 0 && motor != null) {
            motor.setDutyCycle(Math.min(value, 1000) / 1000.0);
        }
    }

    int input(int number) {
        if (number == 0) {
            return (int) ((System.nanoTime() - start) / 1_000_000_000);
        }
        return level == null ? 0 : level.read();
    }
}
