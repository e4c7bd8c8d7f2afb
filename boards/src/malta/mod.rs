//! The MIPS Malta development board.

mod devices;
#[cfg(feature = "malta")]
pub mod hardware;
#[cfg(feature = "malta")]
pub mod peripherals;

use crate::{Description, Latitude, Medium, Storage, UBoot};
use ibrik_image::Isa;
use ibrik_loader::Layout;

const FLASH_BYTES: u32 = 4 << 20;

pub const MALTA: Description = Description {
    name: "malta",
    summary: "MIPS Malta with a little-endian 5KEf",
    isa: Isa::Mips64,
    rust_target: "arch/targets/mips64el-none.json",
    qemu_program: "qemu-system-mips64el",
    qemu_machine: &["-M", "malta", "-cpu", "5KEf", "-m", "256", "-device", "ib700"],
    fixed_cores: 1,
    // QEMU models no device for interrupts between cores.
    max_cores: 1,
    ram_bytes: 256 << 20,
    default_stack_bytes: 1 << 20,
    devices: devices::DEVICES,
    // It does not sign-extend the 32-bit address in a uImage, and crashes on copying there.
    u_boot: Some(UBoot::RunsInPlace),
    card: None,
    // The boot monitor has the first MiB, and the last 128 KiB for its settings.
    storage: Some(Storage {
        medium: Medium::Flash {
            bytes: FLASH_BYTES,
            loader_offset: 0x10_0000,
            monitor_jumps_to: Some(0xffff_ffff_be10_0000),
        },
        layout_offset: 0x11_fe00,
        layout: Layout::new(0x12_0000, 1280 << 10, 0x3e_0000),
    }),
    chip: None,
    latitude: Latitude {
        ram_start: 0x8000_0000,
        most_ram_bytes: 256 << 20,
        qemu_takes_ram: true,
        timer_hz: Some(166_666_667),
        takes_uart_hz: true,
        pins: 8,
        routes: &[],
        registers: &[(0x1000_0000, 0x1fff_ffff)],
        interrupts: (0, 7),
        slot_unit_bytes: 128 << 10,
    },
    own: None,
};
