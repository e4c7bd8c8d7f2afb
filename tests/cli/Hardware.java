import ibrik.hal.*;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;

/** Drives the board's own devices. The first argument names what to do. */
public class Hardware {
    static final Duration SHORT = Duration.ofMillis(20);

    interface Action {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "open-all" -> openAll();
            case "pins" -> pins();
            case "button" -> button();
            case "waits" -> waits();
            case "echo" -> echo(arguments[1], Integer.parseInt(arguments[2]));
            case "eeprom" -> eeprom();
            case "stuck" -> stuck();
            case "watchdog" -> watchdog();
            case "reboot" -> reboot();
            case "clock" -> clock();
            case "alarm" -> alarm();
            case "dma" -> dma();
            case "ticker" -> ticker();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    static void fails(Action action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (Exception expected) {
            System.out.println(expected.getMessage());
        }
    }

    static void openAll() throws Exception {
        for (String name : Board.names(DeviceKind.PIN)) {
            try {
                DigitalOutput.open(name).close();
            } catch (HardwareException taken) {
                System.out.println(taken.getMessage());
            }
        }
        Board.names(DeviceKind.I2C).forEach(name -> I2cBus.open(name).close());
        Board.names(DeviceKind.SPI).forEach(name -> SpiBus.open(name).close());
        Board.names(DeviceKind.PWM).forEach(name -> PwmOutput.open(name, 50).close());
        Board.names(DeviceKind.REGISTERS).forEach(name -> Registers.open(name).close());
        Watchdog.open().close();
        try (DmaBuffer buffer = DmaBuffer.allocate(5000)) {
            buffer.putInt(4996, -2);
            buffer.handToDevice();
            buffer.takeFromDevice();
            System.out.println(buffer.getInt(0) + " " + buffer.getInt(4996) + " " + buffer.address() % 64);
        }
        fails(() -> DmaBuffer.allocate(Integer.MAX_VALUE));
        fails(() -> Uart.open("uart0", 9600));
        fails(() -> Uart.open("serial", 50_000_000));
        fails(() -> AnalogInput.open("battery"));
    }

    static void pins() {
        String other = Board.names(DeviceKind.PIN).get(4);
        try (DigitalOutput led = DigitalOutput.open("led", true);
                DigitalOutput neighbour = DigitalOutput.open(other)) {
            for (int round = 0; round < 3; round++) {
                System.out.println(led.isHigh() + " " + neighbour.isHigh());
                (round == 0 ? led : neighbour).toggle();
            }
            fails(() -> DigitalInput.open("led"));
            led.close();
            fails(led::toggle);
        }
        DigitalOutput.open("led").close();
    }

    /** A less urgent thread spins meanwhile. */
    static void button() throws Exception {
        Thread busy = new Thread(() -> {
            while (!Thread.interrupted()) {}
        });
        busy.setPriority(Thread.MIN_PRIORITY);
        busy.start();
        try (DigitalInput button = DigitalInput.open("button")) {
            fails(() -> DigitalOutput.open("gpio3"));
            button.watch(Edge.BOTH);
            System.out.println(button.awaitEdge(SHORT).isPresent() + " " + button.isHigh());
            EdgeEvent press = button.awaitEdge();
            EdgeEvent release = button.awaitEdge();
            System.out.println(press.edge() + " " + release.edge() + " " + (release.nanoTime() >= press.nanoTime()));
        }
        busy.interrupt();
    }

    static void waits() throws Exception {
        Uart uart = Uart.open("serial", 9600);
        long start = System.nanoTime();
        int count = uart.read(new byte[4], 0, 4, SHORT);
        System.out.println(count + " " + (System.nanoTime() - start >= SHORT.toNanos()));
        fails(() -> uart.inputStream(SHORT).read());
        for (boolean closes : new boolean[] {false, true}) {
            Thread reader = new Thread(() -> fails(() -> uart.inputStream().read()));
            reader.start();
            while (reader.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            if (closes) {
                uart.close();
            } else {
                reader.interrupt();
            }
            reader.join();
        }
    }

    /** Sends each byte back with its bits inverted. */
    static void echo(String name, int total) throws Exception {
        Uart.Settings settings = Uart.Settings.of(115_200);
        if (Board.has(DeviceKind.PIN, "led")) {
            settings = settings.withDirectionPin("led");
        }
        try (Uart uart = Uart.open(name, settings)) {
            System.out.println("ready");
            byte[] bytes = new byte[300];
            for (int left = total; left > 0; ) {
                int count = uart.read(bytes, 0, bytes.length);
                for (int at = 0; at < count; at++) {
                    bytes[at] ^= -1;
                }
                uart.write(bytes, 0, count);
                left -= count;
            }
            uart.drain();
            uart.read(bytes, 0, 1);
        }
    }

    static void eeprom() {
        try (I2cBus bus = I2cBus.open("i2c")) {
            I2cDevice eeprom = bus.device(0x50);
            // By JEDEC's layout, byte 63 is the sum of those before it.
            int sum = 0;
            for (int register = 0; register < 63; register++) {
                sum += eeprom.readRegister(register);
            }
            System.out.println(eeprom.readRegister(0) + " " + (sum % 256 == eeprom.readRegister(63)));
            eeprom.writeRegisters(0xf0, (byte) 12, (byte) -34);
            System.out.println(Arrays.toString(eeprom.readRegisters(0xf0, 2)));
            System.out.println(eeprom.isPresent() + " " + bus.device(0x23).isPresent());
            fails(() -> bus.device(0x23).readRegister(0));
            fails(() -> eeprom.readRegisters(0, 16));
        }
    }

    /** On controllers that never finish. A less urgent thread runs and collects meanwhile. */
    static void stuck() throws Exception {
        Thread collector = new Thread(() -> {
            System.gc();
            System.out.println("collected");
        });
        collector.setPriority(Thread.MIN_PRIORITY);
        try (I2cBus i2c = I2cBus.open("i2c"); SpiBus spi = SpiBus.open("spi")) {
            collector.start();
            fails(() -> i2c.device(0x48).readRegisters(0, 2));
            fails(() -> spi.device(1, SpiBus.Mode.MODE_3, 1_000_000).exchange(new byte[3]));
            fails(() -> DigitalInput.open("gpio2"));
        }
    }

    static void watchdog() throws Exception {
        Watchdog watchdog = Watchdog.open();
        fails(() -> watchdog.start(Duration.ofDays(1)));
        watchdog.start(Duration.ofSeconds(2));
        for (int second = 0; second < 10; second++) {
            Thread.sleep(1000);
            watchdog.feed();
        }
        watchdog.stop();
        Thread.sleep(10_000);
        watchdog.start(Duration.ofSeconds(2));
        watchdog.close();
        System.out.println("starving");
        Thread.sleep(1995);
        System.out.println("not yet");
        // QEMU takes a moment of the host's time to reset, so this cannot be a sleep.
        for (long start = System.nanoTime(); System.nanoTime() - start < 2_000_000_000L; ) {}
        System.out.println("survived");
    }

    static void reboot() throws Exception {
        Watchdog watchdog = Watchdog.open();
        System.out.println("by the watchdog: " + watchdog.causedLastReset());
        if (!watchdog.causedLastReset()) {
            watchdog.start(SHORT);
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void clock() throws Exception {
        System.out.println(WallClock.now().map(now -> now.getEpochSecond() / 3600).orElse(-1L));
        Instant time = Instant.ofEpochSecond(2_000_000_000);
        WallClock.set(time);
        Thread.sleep(5000);
        System.out.println(System.currentTimeMillis() / 1000 + " " + Instant.now().getEpochSecond());
    }

    /** A driver in Java for the PL031's alarm. */
    static void alarm() throws Exception {
        try (Registers rtc = Registers.open("rtc")) {
            System.out.println(rtc.read32(0xfe0) + " " + rtc.awaitInterrupt(SHORT));
            rtc.write32(0x04, rtc.read32(0) + 1);
            rtc.modify32(0x10, 1, 1);
            rtc.awaitInterrupt();
            System.out.println(rtc.read32(0x18));
            rtc.write32(0x1c, 1);
            System.out.println(rtc.awaitInterrupt(SHORT));
            fails(() -> rtc.read32(0x1000));
            fails(() -> rtc.write16(3, 0));
        }
    }

    /** Has QEMU's configuration device write its signature. Its words are big-endian. */
    static void dma() {
        try (Registers device = Registers.open("fw-cfg"); DmaBuffer buffer = DmaBuffer.allocate(20)) {
            int address = (int) buffer.address();
            buffer.putInt(0, Integer.reverseBytes(0x0a));
            buffer.putInt(4, Integer.reverseBytes(4));
            buffer.putInt(12, Integer.reverseBytes(address + 16));
            buffer.handToDevice();
            System.gc();
            device.write32(0x10, 0);
            device.write32(0x14, Integer.reverseBytes(address));
            buffer.takeFromDevice();
            byte[] signature = new byte[4];
            buffer.get(16, signature, 0, 4);
            System.out.println(new String(signature));
            fails(() -> buffer.getInt(17));
        }
    }

    static void ticker() throws Exception {
        long start = Ticker.nanoTime();
        Ticker ticker = Ticker.every(Duration.ofMillis(10));
        long ticks = 0;
        while (ticks < 1000) {
            Ticker.sleep(Duration.ofMillis(ticks == 500 ? 35 : 3));
            long due = ticker.await();
            ticks += due;
            if (due != 1) {
                System.out.println(due + " ticks at once");
            }
        }
        System.out.println((Ticker.nanoTime() - start) / 1_000_000);
    }
}
