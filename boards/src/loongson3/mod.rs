//! QEMU's generic Loongson-3 machine. Its UART and interrupt controller are those in the processor.

mod devices;
#[cfg(feature = "loongson3")]
pub mod hardware;
#[cfg(feature = "loongson3")]
pub mod peripherals;

use crate::{Description, Latitude};
use ibrik_image::Isa;

pub const LOONGSON3: Description = Description {
    name: "loongson3",
    summary: "QEMU's generic Loongson machine with a Loongson-3A1000",
    isa: Isa::Mips64,
    rust_target: "arch/targets/mips64el-none.json",
    qemu_program: "qemu-system-mips64el",
    // `hardware` needs the clock's alarm to run on the processor's time.
    #[rustfmt::skip]
    qemu_machine: &[
        "-M", "loongson3-virt", "-m", "512", "-rtc", "clock=vm",
        "-device", "i6300esb,addr=1", "-device", "pci-serial,addr=2",
    ],
    fixed_cores: 1,
    // QEMU does not model the mailboxes that start the others.
    max_cores: 1,
    ram_bytes: 240 << 20,
    default_stack_bytes: 1 << 20,
    devices: devices::DEVICES,
    u_boot: None,
    card: None,
    storage: None,
    chip: None,
    latitude: Latitude {
        ram_start: 0x8000_0000,
        most_ram_bytes: 256 << 20,
        qemu_takes_ram: false,
        timer_hz: Some(500_000_000),
        takes_uart_hz: true,
        pins: 0,
        routes: &[],
        registers: &[(0x1000_0000, 0x7fff_ffff)],
        interrupts: (0, 31),
        slot_unit_bytes: 0,
    },
    own: None,
};
