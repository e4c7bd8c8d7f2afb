//! Any board with an STM32F405. Under QEMU it is the Netduino Plus 2.

mod devices;
#[cfg(feature = "stm32f405")]
pub mod hardware;
#[cfg(feature = "stm32f405")]
pub mod peripherals;

use crate::{Chip, Description, Latitude};
use ibrik_devices::drivers::stm32::functions::ROUTES;
use ibrik_image::{Address, Isa, Span};

const FLASH: Span = Span::new(Address(0x0800_0000), 1 << 20);

pub const STM32F405: Description = Description {
    name: "stm32f405",
    summary: "An STM32F405: a Cortex-M4F with 1 MiB of flash",
    isa: Isa::Thumb2Single,
    rust_target: "thumbv7em-none-eabi",
    qemu_program: "qemu-system-arm",
    qemu_machine: &["-M", "netduinoplus2"],
    fixed_cores: 1,
    max_cores: 1,
    ram_bytes: 128 << 10,
    default_stack_bytes: 12 << 10,
    devices: devices::DEVICES,
    u_boot: None,
    card: None,
    storage: None,
    chip: Some(Chip {
        flash: FLASH,
        has_pll: true,
        probe_rs_name: Some("STM32F405RGTx"),
        dfu_id: Some((0x0483, 0xdf11)),
    }),
    latitude: Latitude {
        ram_start: 0x2000_0000,
        most_ram_bytes: 128 << 10,
        qemu_takes_ram: false,
        timer_hz: None,
        takes_uart_hz: false,
        pins: 9 * 16,
        routes: ROUTES,
        registers: &[(0x4000_0000, 0x5006_0bff)],
        interrupts: (0, 81),
        slot_unit_bytes: 0,
    },
    own: None,
};
