//! What `ibrik.hal` can open on `mps2-an500`. Pins have the numbers of the expansion headers.

use ibrik_devices::{Device, Emulated, Kind};

/// The two LEDs are numbered after the headers' pins.
pub const FIRST_LED: u8 = 52;

pub const DEVICES: &[Device] = &[
    Device::pin(0, "gpio0", "EXP0"),
    Device::pin(1, "gpio1", "EXP1"),
    Device::pin(2, "gpio2", "EXP2"),
    Device::pin(3, "gpio3", "EXP3"),
    Device::pin(4, "gpio4", "EXP4"),
    Device::pin(5, "gpio5", "EXP5"),
    Device::pin(6, "gpio6", "EXP6"),
    Device::pin(7, "gpio7", "EXP7"),
    Device::pin(FIRST_LED, "led", "user LED 0"),
    Device::pin(FIRST_LED + 1, "led1", "user LED 1"),
    Device::uart(0, "uart0", "UART0, the console's", Emulated::Serial(0)).interrupting(0),
    Device::uart(1, "serial", "UART1", Emulated::Serial(1)).interrupting(2),
    Device::uart(2, "uart2", "UART2", Emulated::Serial(2)).interrupting(4),
    Device::new(Kind::I2c, 0, "i2c", "shield 1's SBCon: SDA and SCL").on(&[41, 31]),
    Device::new(Kind::Spi, 0, "spi", "shield 1's PL022: SCK, MOSI, MISO, and a select")
        .on(&[44, 39, 40, 38]),
    Device::new(Kind::Spi, 1, "spi-shield0", "shield 0's PL022").on(&[11, 13, 14, 12]),
    Device::new(Kind::Watchdog, 0, "watchdog", "the CMSDK's, of up to 171 s"),
    Device::clock("no real-time clock: unknown until it is set"),
    Device::registers(0x4000_1000, 0x10, "timer1", "a CMSDK timer, at 25 MHz").interrupting(9),
    Device::DMA,
];
