//! The Raspberry Pi 3 Model B.

mod devices;
#[cfg(feature = "raspi3b")]
pub mod hardware;
#[cfg(feature = "raspi3b")]
pub mod peripherals;

use crate::{Card, Description, Latitude, Medium, Storage, UBoot};
use ibrik_devices::Kind;
use ibrik_image::Isa;
use ibrik_loader::Layout;

pub const RASPI3B: Description = Description {
    name: "raspi3b",
    summary: "Raspberry Pi 3 Model B, with four Cortex-A53s",
    isa: Isa::Aarch64,
    rust_target: "aarch64-unknown-none",
    qemu_program: "qemu-system-aarch64",
    qemu_machine: &["-M", "raspi3b"],
    fixed_cores: 4,
    max_cores: 4,
    ram_bytes: 948 << 20,
    default_stack_bytes: 1 << 20,
    devices: devices::DEVICES,
    u_boot: Some(UBoot::Copies),
    card: Some(Card {
        boot_files: &["bootcode.bin", "start.elf", "fixup.dat"],
        optional_files: &["LICENCE.broadcom", "bcm2710-rpi-3-b.dtb"],
        boot_files_source: "in the boot partition of Raspberry Pi OS, and in the folder `boot` of \
                            github.com/raspberrypi/firmware",
        configuration: ("config.txt", include_str!("config.txt")),
        kernel_file: "kernel8.img",
    }),
    // A card works in units of up to 4 MiB, so no write to one slot can disturb the other.
    storage: Some(Storage {
        medium: Medium::Card,
        layout_offset: 0,
        layout: Layout::new(4 << 20, 28 << 20, 64 << 20),
    }),
    chip: None,
    latitude: Latitude {
        ram_start: 0,
        most_ram_bytes: 1008 << 20,
        qemu_takes_ram: false,
        timer_hz: None,
        takes_uart_hz: false,
        pins: 54,
        routes: &[
            (Kind::Uart, 1, &[&[14, 32, 40], &[15, 33, 41]]),
            (Kind::I2c, 1, &[&[2, 44], &[3, 45]]),
            (Kind::Spi, 0, &[&[11, 39], &[10, 38], &[9, 37]]),
            (Kind::Pwm, 0, &[&[12, 18, 40]]),
            (Kind::Pwm, 1, &[&[13, 19, 41, 45]]),
        ],
        registers: &[(0x3f00_0000, 0x3fff_ffff)],
        interrupts: (0, 63),
        slot_unit_bytes: 4 << 20,
    },
    own: None,
};
