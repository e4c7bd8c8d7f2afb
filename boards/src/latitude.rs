//! How far a board file may take a board, and what one has made of it.

use crate::{Description, Facts};
use ibrik_devices::{Kind, Line};

/// What the board's prebuilt kernels can follow. A board file that asks for more is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latitude {
    /// As the kernel sees it.
    pub ram_start: u32,
    pub most_ram_bytes: u32,
    /// Whether QEMU's machine takes any size for `-m`.
    pub qemu_takes_ram: bool,
    /// The rate of the timer under QEMU, if the kernel cannot ask the processor for it.
    pub timer_hz: Option<u32>,
    /// Whether the kernel cannot ask the board for the first UART's clock.
    pub takes_uart_hz: bool,
    /// They are numbered from 0.
    pub pins: u8,
    /// For each kind and unit of device that can move, the choices for each of its pins.
    pub routes: &'static [(Kind, u8, &'static [&'static [u8]])],
    /// The first and the last of each range of physical addresses that can hold registers.
    pub registers: &'static [(u32, u32)],
    /// The first and the last.
    pub interrupts: (Line, Line),
    /// A slot is a whole number of these.
    pub slot_unit_bytes: u32,
}

/// What a user's board has beyond its [`Description`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Own {
    pub base: &'static Description,
    pub facts: Facts,
    /// What `--console` is, unless it is given.
    pub console: Option<&'static str>,
    /// The board file without its comments and layout, as a firmware carries it.
    pub text: &'static str,
    /// What `--board` was given. It is empty if the board came out of a firmware.
    pub path: &'static str,
    /// Whether that is the folder of a board crate.
    pub is_crate: bool,
}
