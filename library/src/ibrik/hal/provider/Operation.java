package ibrik.hal.provider;

import ibrik.hal.HardwareException.Reason;

/**
 * What a {@link Channel} is asked. Where no argument, data or result is named, there is none, and the
 * number is 0. Times are nanoseconds. New operations are added at the end, so ordinals stay.
 */
public enum Operation {
    /** Makes the pin an input. The argument is the ordinal of a {@link ibrik.hal.Pull}. */
    PIN_INPUT(0),
    /** Makes the pin an output. The argument is its first level, 0 or 1. */
    PIN_OUTPUT(0),
    /** The result is the level. */
    PIN_READ(0),
    /** The argument is the level. */
    PIN_WRITE(0),
    /** Empties the queue of edges, and queues from now on: bit 0 rising ones, bit 1 falling ones. */
    PIN_WATCH(0),
    /** Takes the oldest edge. The result is its {@link Provider#nanoTime} times 2, plus the new level. */
    PIN_AWAIT_EDGE(Operation.WAITS),

    /**
     * The argument's low 32 bits are the baud rate. The bytes above are the data bits, the ordinal
     * of a {@link ibrik.hal.Uart.Parity}, and the stop bits.
     */
    UART_CONFIGURE(0),
    /** Waits for one byte, and takes as many as there are. The result is their number. */
    UART_READ(Operation.WAITS | Operation.RECEIVES),
    /** Waits for room, and queues at least one byte. The result is their number. */
    UART_WRITE(Operation.WAITS | Operation.SENDS),
    /** Waits until the last stop bit has left. */
    UART_DRAIN(Operation.WAITS),
    /** The result is how many bytes can be read without waiting. */
    UART_AVAILABLE(0),

    /** The argument is the clock's frequency in hertz, at most. */
    I2C_CONFIGURE(0),
    /**
     * One transaction. The argument's low 16 bits are the address, and those above say how many
     * bytes of the data are written. The rest of the data is then read, after a repeated start. With
     * no data, only the address is sent.
     */
    I2C_TRANSFER(Operation.SENDS | Operation.RECEIVES),

    /**
     * Selects a chip, exchanges the data in place, and lets go of the chip. The argument's low 32
     * bits are the frequency in hertz, at most. The bytes above are the mode (0 to 3) and the number
     * of the chip select, which is 255 for none.
     */
    SPI_TRANSFER(Operation.SENDS | Operation.RECEIVES),

    /** The result is a sample. */
    ADC_READ(0),
    /** The result's low 32 bits are the largest sample, and those above its microvolts. */
    ADC_RANGE(0),

    /** The argument's low 32 bits are the time at the high level, and those above the period. */
    PWM_SET(0),

    /** The argument is the time-out, at least. */
    WATCHDOG_START(0),
    /** Starts the time-out again. */
    WATCHDOG_FEED(0),
    /** Switches the watchdog off. */
    WATCHDOG_STOP(0),
    /** The result is 1 if the watchdog caused the last reset. */
    WATCHDOG_CAUSED_RESET(0),

    /** The result is the milliseconds since 1970, or 0 if the clock does not know. */
    CLOCK_GET(0),
    /** The argument is the milliseconds since 1970. */
    CLOCK_SET(0),

    /** The result is how many bytes the registers span. */
    REGISTERS_SIZE(0),
    /** One load of the data's length (1, 2 or 4), little-endian. The argument is the offset. */
    REGISTERS_READ(Operation.RECEIVES),
    /** One store, likewise. */
    REGISTERS_WRITE(Operation.SENDS),
    /** Unmasks the device's interrupt, waits for it, and masks it again. */
    REGISTERS_AWAIT_INTERRUPT(Operation.WAITS),

    /** Comes first, and once. The argument is a size, and the result the address of as many zeros. */
    MEMORY_ALLOCATE(0),
    /** The argument is the offset. */
    MEMORY_READ(Operation.RECEIVES),
    /** The argument is the offset. */
    MEMORY_WRITE(Operation.SENDS),
    /** Makes what the processor wrote visible to devices. */
    MEMORY_TO_DEVICE(0),
    /** Makes what devices wrote visible to the processor. */
    MEMORY_FROM_DEVICE(0);

    private static final int WAITS = 1;
    private static final int SENDS = 2;
    private static final int RECEIVES = 4;

    private final int traits;

    Operation(int traits) {
        this.traits = traits;
    }

    /**
     * {@return whether it waits for the outside world} The argument is then a time-out, from 0 to
     * {@link Channel#FOR_EVER}, after which it fails with {@link Reason#TIMED_OUT}.
     */
    public boolean waits() {
        return (traits & WAITS) != 0;
    }

    /** {@return whether it reads the data} */
    public boolean sends() {
        return (traits & SENDS) != 0;
    }

    /** {@return whether it writes the data} */
    public boolean receives() {
        return (traits & RECEIVES) != 0;
    }
}
