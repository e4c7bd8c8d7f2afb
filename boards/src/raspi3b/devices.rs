//! What `ibrik.hal` can open on the Raspberry Pi 3. Pins have Broadcom's numbers.

use ibrik_devices::{Device, Emulated, Kind};

pub const DEVICES: &[Device] = &[
    Device::pin(2, "gpio2", "pin 3 of the header"),
    Device::pin(3, "gpio3", "pin 5 of the header"),
    Device::pin(4, "gpio4", "pin 7 of the header"),
    Device::pin(5, "gpio5", "pin 29 of the header"),
    Device::pin(6, "gpio6", "pin 31 of the header"),
    Device::pin(7, "gpio7", "pin 26 of the header"),
    Device::pin(8, "gpio8", "pin 24 of the header"),
    Device::pin(9, "gpio9", "pin 21 of the header"),
    Device::pin(10, "gpio10", "pin 19 of the header"),
    Device::pin(11, "gpio11", "pin 23 of the header"),
    Device::pin(12, "gpio12", "pin 32 of the header"),
    Device::pin(13, "gpio13", "pin 33 of the header"),
    Device::pin(14, "gpio14", "pin 8 of the header"),
    Device::pin(15, "gpio15", "pin 10 of the header"),
    Device::pin(16, "gpio16", "pin 36 of the header"),
    Device::pin(17, "gpio17", "pin 11 of the header"),
    Device::pin(18, "gpio18", "pin 12 of the header"),
    Device::pin(19, "gpio19", "pin 35 of the header"),
    Device::pin(20, "gpio20", "pin 38 of the header"),
    Device::pin(21, "gpio21", "pin 40 of the header"),
    Device::pin(22, "gpio22", "pin 15 of the header"),
    Device::pin(23, "gpio23", "pin 16 of the header"),
    Device::pin(24, "gpio24", "pin 18 of the header"),
    Device::pin(25, "gpio25", "pin 22 of the header"),
    Device::pin(26, "gpio26", "pin 37 of the header"),
    Device::pin(27, "gpio27", "pin 13 of the header"),
    Device::pin(17, "led", "gpio17, for an LED of your own"),
    Device::pin(27, "button", "gpio27, for a button of your own"),
    Device::uart(0, "uart0", "PL011, the console's", Emulated::Serial(0))
        .on(&[14, 15])
        .interrupting(57),
    Device::uart(1, "uart1", "the mini UART, on the header", Emulated::Serial(1))
        .on(&[14, 15])
        .interrupting(29),
    Device::uart(1, "serial", "the mini UART, to the Bluetooth chip", Emulated::Serial(1))
        .on(&[32, 33])
        .interrupting(29),
    Device::new(Kind::I2c, 1, "i2c", "BSC1: SDA and SCL").on(&[2, 3]),
    Device::new(Kind::Spi, 0, "spi", "SPI0: SCLK, MOSI, MISO, and selects 0 and 1")
        .on(&[11, 10, 9, 8, 7]),
    Device::new(Kind::Pwm, 0, "pwm0", "the first channel").on(&[18]),
    Device::new(Kind::Pwm, 1, "pwm1", "the second channel").on(&[19]),
    Device::new(Kind::Watchdog, 0, "watchdog", "the power manager's, of up to 15 s"),
    Device::clock("no real-time clock: unknown until it is set"),
    Device::registers(0x3f00_3000, 0x1c, "system-timer", "1 MHz, with the interrupt of compare 1")
        .interrupting(1),
    Device::DMA,
];
