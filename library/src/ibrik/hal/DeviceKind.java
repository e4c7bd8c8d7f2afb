package ibrik.hal;

/** What a name in a board's description stands for. New kinds are added at the end. */
public enum DeviceKind {
    /** For {@link DigitalInput} and {@link DigitalOutput}. */
    PIN("pin"),
    /** For {@link Uart}. */
    UART("UART"),
    /** For {@link I2cBus}. */
    I2C("I2C bus"),
    /** For {@link SpiBus}. */
    SPI("SPI bus"),
    /** For {@link AnalogInput}. */
    ADC("analog input"),
    /** For {@link PwmOutput}. */
    PWM("PWM output"),
    /** For {@link Watchdog}. */
    WATCHDOG("watchdog"),
    /** For {@link WallClock}, which opens the one named {@code clock}. */
    CLOCK("clock"),
    /** For {@link Registers}. */
    REGISTERS("register block"),
    /** For {@link DmaBuffer}. Each opens the one named {@code dma}. */
    MEMORY("memory");

    private final String noun;

    DeviceKind(String noun) {
        this.noun = noun;
    }

    /** {@return what messages call a device of this kind} */
    public String noun() {
        return noun;
    }
}
