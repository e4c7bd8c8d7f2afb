//! What `ibrik.hal` can open on `loongson3`.

use ibrik_devices::{Device, Emulated, Kind};

pub const DEVICES: &[Device] = &[
    Device::uart(0, "uart0", "16550, the console's", Emulated::Serial(0)).interrupting(0),
    Device::uart(1, "serial", "16550 in PCI slot 2", Emulated::Device("pci-serial"))
        .interrupting(4),
    Device::new(Kind::Watchdog, 0, "watchdog", "6300ESB in PCI slot 1"),
    Device::clock("Goldfish"),
    Device::DMA,
];
