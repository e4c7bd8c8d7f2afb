//! QEMU's generic Arm machine.

mod devices;
#[cfg(feature = "virt")]
pub mod hardware;
#[cfg(feature = "virt")]
pub mod peripherals;

use crate::{Description, Latitude, Medium, Storage, UBoot};
use ibrik_image::Isa;
use ibrik_loader::Layout;

/// The first of its two banks.
const FLASH_BYTES: u32 = 64 << 20;

pub const VIRT: Description = Description {
    name: "virt",
    summary: "QEMU's generic Arm machine with a Cortex-A53",
    isa: Isa::Aarch64,
    rust_target: "aarch64-unknown-none",
    qemu_program: "qemu-system-aarch64",
    // With ACPI there are no pins, and in high memory PCI is out of the kernel's reach.
    #[rustfmt::skip]
    qemu_machine: &[
        "-M", "virt,acpi=off,highmem=off", "-cpu", "cortex-a53", "-m", "256",
        "-device", "i6300esb,addr=1", "-device", "pci-serial,addr=2",
    ],
    fixed_cores: 1,
    max_cores: 8,
    ram_bytes: 256 << 20,
    default_stack_bytes: 1 << 20,
    devices: devices::DEVICES,
    u_boot: Some(UBoot::Copies),
    card: None,
    // The kernel cannot map the first 2 MiB, since null has to trap.
    storage: Some(Storage {
        medium: Medium::Flash { bytes: FLASH_BYTES, loader_offset: 0, monitor_jumps_to: None },
        layout_offset: 0x1f_fe00,
        layout: Layout::new(2 << 20, 28 << 20, FLASH_BYTES),
    }),
    chip: None,
    latitude: Latitude {
        ram_start: 0x4000_0000,
        most_ram_bytes: 1 << 30,
        qemu_takes_ram: true,
        timer_hz: None,
        takes_uart_hz: true,
        pins: 8,
        routes: &[],
        registers: &[(0x0900_0000, 0x101f_ffff), (0x3ee0_0000, 0x3f1f_ffff)],
        interrupts: (32, 287),
        slot_unit_bytes: 256 << 10,
    },
    own: None,
};
