import ibrik.hal.AnalogInput;
import ibrik.hal.Board;
import ibrik.hal.DeviceKind;
import ibrik.hal.DigitalInput;
import ibrik.hal.DigitalOutput;
import ibrik.hal.Edge;
import ibrik.hal.HardwareException;
import ibrik.hal.I2cBus;
import ibrik.hal.I2cDevice;
import ibrik.hal.Pull;
import ibrik.hal.PwmOutput;
import ibrik.hal.SpiBus;
import ibrik.hal.Uart;
import ibrik.hal.WallClock;
import ibrik.hal.Watchdog;
import ibrik.storage.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Does what its argument names, for a test to watch. */
public final class Subject {
    private static volatile boolean isStopped;

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "waits" -> waits();
            case "threads" -> threads();
            case "poll" -> poll();
            case "blink" -> blink();
            case "pins" -> pins();
            case "buses" -> buses();
            case "serial" -> serial();
            case "clock" -> clock();
            case "starve" -> starve();
            case "echo" -> {
                System.out.print(System.getProperty("prompt") + arguments[1] + arguments[2]);
                System.in.transferTo(System.out);
                System.exit(3);
            }
            case "store" -> {
                Store.open().putString("boots", Store.open().getString("boots", "") + "x");
                say(Store.open().getString("boots", null));
            }
            case "spin" -> spin();
            default -> DigitalOutput.open(arguments[0]);
        }
    }

    private static void say(String what) {
        System.out.println(System.nanoTime() / 1000 + " " + what);
    }

    private static void waits() throws Exception {
        Thread.sleep(3_600_000);
        say("sleep");
        Object monitor = new Object();
        synchronized (monitor) {
            monitor.wait(7);
        }
        say("wait");
        LockSupport.parkNanos(5_000);
        say("park");
        new ArrayBlockingQueue<String>(1).poll(1, TimeUnit.SECONDS);
        say("poll");
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
        executor.schedule(() -> say("executor"), 2, TimeUnit.SECONDS).get();
        executor.shutdown();
    }

    private static void threads() throws Exception {
        Object held = new Object();
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
        Thread worker = new Thread() {
            @Override
            public void run() {
                try {
                    synchronized (held) {
                        sleep(10);
                    }
                    long sum = 0;
                    for (int count = 0; count < 200; count++) {
                        sum += queue.take();
                    }
                    for (int count = 0; count < 3_000_000; count++) {
                        sum = sum * 31 % 1_000_003;
                    }
                    say("computed " + (sum > 0));
                    sleep(1_000_000);
                } catch (InterruptedException interrupt) {
                    say("interrupted");
                }
            }
        };
        worker.setPriority(Thread.MIN_PRIORITY);
        worker.start();
        Thread.sleep(1);
        synchronized (held) {
            say("locked");
        }
        for (int count = 0; count < 200; count++) {
            queue.put(count);
        }
        worker.join(5);
        worker.interrupt();
        worker.join();
        say("joined");
    }

    private static void poll() {
        DigitalInput button = DigitalInput.open("button", Pull.UP);
        while (button.isHigh()) {
            Thread.onSpinWait();
        }
        System.out.println("pressed");
        for (long end = System.nanoTime() + 50_000; System.nanoTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    private static void blink() throws InterruptedException {
        for (DigitalOutput led = DigitalOutput.open("led"); ; led.toggle()) {
            Thread.sleep(500);
        }
    }

    private static void pins() throws InterruptedException {
        DigitalOutput row = DigitalOutput.open("row");
        DigitalInput column = DigitalInput.open("column");
        row.set(true);
        say("column " + column.isHigh());
        column.watch(Edge.FALLING);
        column.onEdge(edge -> say(edge.edge() + " at " + edge.nanoTime()));
        Thread.sleep(1000);
    }

    private static void buses() {
        SpiBus spi = SpiBus.open("spi");
        for (var chip : Arrays.asList(
                spi.device(1, SpiBus.Mode.MODE_0, 1000),
                spi.device(2, SpiBus.Mode.MODE_0, 1000),
                spi.device(DigitalOutput.open("select", true), SpiBus.Mode.MODE_3, 1000))) {
            byte[] bytes = {1, 2};
            chip.exchange(bytes);
            say(Arrays.toString(bytes));
        }
        I2cBus i2c = I2cBus.open("i2c");
        i2c.device(0x20).writeRegisters(0xff, (byte) 5, (byte) 6);
        say(Arrays.toString(i2c.device(0x20).readRegisters(0, 2)));
        I2cDevice eeprom = i2c.device(0x50);
        eeprom.writeRegisters(7, (byte) 1, (byte) 2);
        say("busy " + !eeprom.isPresent());
        PwmOutput.open("servo", 50).setPulseWidth(Duration.ofMillis(2));
        say("sample " + AnalogInput.open("level").read());
        while (!eeprom.isPresent()) {
            Thread.onSpinWait();
        }
    }

    private static void serial() throws InterruptedException {
        Uart uart = Uart.open("serial", 10_000);
        byte[] bytes = new byte[8];
        say("read " + uart.read(bytes, 0, 8, Duration.ofNanos(250_000)));
        while (true) {
            try {
                uart.write(bytes, 0, uart.read(bytes, 0, 8));
            } catch (HardwareException failure) {
                say(failure.reason().toString());
            }
        }
    }

    private static void clock() throws InterruptedException {
        say(System.currentTimeMillis() + " " + Instant.now().toEpochMilli() + " " + WallClock.now().isPresent());
        WallClock.set(Instant.ofEpochSecond(1000));
        Thread.sleep(5);
        say(System.currentTimeMillis() + " " + Board.has(DeviceKind.CLOCK, "clock"));
    }

    private static void starve() throws InterruptedException {
        Watchdog watchdog = Watchdog.open();
        say("after a reset " + watchdog.causedLastReset());
        watchdog.start(Duration.ofSeconds(1));
        Thread.sleep(600);
        watchdog.feed();
        Thread.sleep(60_000);
    }

    private static void spin() {
        while (!isStopped) {
            Thread.onSpinWait();
        }
    }
}
