//! Arm's MPS2+ board with the FPGA image of Application Note 500: a Cortex-M7.

mod devices;
#[cfg(feature = "mps2-an500")]
pub mod hardware;
#[cfg(feature = "mps2-an500")]
pub mod peripherals;

use crate::{Chip, Description, Latitude};
use ibrik_image::{Address, Isa, Span};

/// It is RAM, which the board's controller fills from a card, and the MPU keeps from being written.
const FLASH: Span = Span::new(Address(0), 4 << 20);

pub const MPS2_AN500: Description = Description {
    name: "mps2-an500",
    summary: "Arm's MPS2+ with a Cortex-M7 and 4 MiB for code",
    isa: Isa::Thumb2Double,
    rust_target: "thumbv7em-none-eabi",
    qemu_program: "qemu-system-arm",
    qemu_machine: &["-M", "mps2-an500"],
    fixed_cores: 1,
    max_cores: 1,
    ram_bytes: 16 << 20,
    default_stack_bytes: 256 << 10,
    devices: devices::DEVICES,
    u_boot: None,
    card: None,
    storage: None,
    chip: Some(Chip { flash: FLASH, has_pll: false, probe_rs_name: None, dfu_id: None }),
    latitude: Latitude {
        ram_start: 0x6000_0000,
        most_ram_bytes: 16 << 20,
        qemu_takes_ram: false,
        timer_hz: None,
        takes_uart_hz: false,
        pins: devices::FIRST_LED + 2,
        routes: &[],
        registers: &[(0x4000_0000, 0x4002_ffff)],
        interrupts: (0, 31),
        slot_unit_bytes: 0,
    },
    own: None,
};
