//! What `ibrik.hal` can open on `virt`.

use ibrik_devices::{Device, Emulated, Kind};

pub const DEVICES: &[Device] = &[
    Device::pin(0, "gpio0", "PL061"),
    Device::pin(1, "gpio1", "PL061"),
    Device::pin(2, "gpio2", "PL061"),
    Device::pin(3, "gpio3", "PL061"),
    Device::pin(4, "gpio4", "PL061"),
    Device::pin(5, "gpio5", "PL061"),
    Device::pin(6, "gpio6", "PL061"),
    Device::pin(7, "gpio7", "PL061"),
    Device::pin(0, "led", "gpio0, which drives nothing"),
    Device::pin(3, "button", "gpio3: high for 100 ms after QEMU's system_powerdown"),
    Device::uart(0, "uart0", "PL011, the console's", Emulated::Serial(0)).interrupting(33),
    Device::uart(1, "serial", "16550 in PCI slot 2", Emulated::Device("pci-serial"))
        .interrupting(37),
    Device::new(Kind::Watchdog, 0, "watchdog", "6300ESB in PCI slot 1"),
    Device::clock("PL031"),
    Device::registers(0x0901_0000, 0x1000, "rtc", "PL031, with its alarm").interrupting(34),
    Device::registers(0x0902_0000, 0x18, "fw-cfg", "QEMU's configuration device, which does DMA"),
    Device::DMA,
];
