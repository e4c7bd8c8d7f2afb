//! What `ibrik.hal` can open on `malta`.

use ibrik_devices::{Device, Emulated, Kind};

pub const DEVICES: &[Device] = &[
    Device::pin(0, "led0", "the LED bar; an output"),
    Device::pin(1, "led1", "the LED bar; an output"),
    Device::pin(2, "led2", "the LED bar; an output"),
    Device::pin(3, "led3", "the LED bar; an output"),
    Device::pin(4, "led4", "the LED bar; an output"),
    Device::pin(5, "led5", "the LED bar; an output"),
    Device::pin(6, "led6", "the LED bar; an output"),
    Device::pin(7, "led7", "the LED bar; an output"),
    Device::pin(0, "led", "led0"),
    Device::uart(0, "uart0", "16550 (tty0), the console's", Emulated::Serial(0)).interrupting(4),
    Device::uart(1, "serial", "16550 (tty1)", Emulated::Serial(1)).interrupting(3),
    Device::uart(2, "serial2", "16550 (tty2), polled", Emulated::Serial(2)),
    Device::new(Kind::I2c, 0, "i2c", "the PIIX4's SMBus; the memory's EEPROM is at 0x50"),
    Device::new(Kind::Watchdog, 0, "watchdog", "an IB700, which only QEMU adds"),
    Device::clock("MC146818"),
    Device::registers(0x1f00_0410, 0x48, "display", "the eight characters of the display"),
    Device::DMA,
];
