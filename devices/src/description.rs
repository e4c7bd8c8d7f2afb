//! A board's devices as data.
//!
//! The host turns each [`Device`] into an [`Entry`] of a table in the image, and the kernel knows
//! names only from that table. So a name, a pin or a block of registers is added with no new kernel.

use bytemuck::{Contiguous, Pod, Zeroable};
use core::ops::Range;

/// An input of the board's interrupt controller.
pub type Line = u16;

const NAME_BYTES: usize = 24;
const MOST_PINS: usize = 8;
const NO_PIN: u8 = u8::MAX;
const NO_LINE: Line = Line::MAX;

/// `ibrik.hal.DeviceKind`, by ordinal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Contiguous)]
#[repr(u8)]
pub enum Kind {
    Pin,
    Uart,
    I2c,
    Spi,
    Adc,
    Pwm,
    Watchdog,
    Clock,
    Registers,
    Memory,
}

impl Kind {
    /// Whether its calls may take long. They then run with no lock, and let other threads in.
    pub fn is_slow(self) -> bool {
        matches!(self, Kind::I2c | Kind::Spi | Kind::Adc | Kind::Memory)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device<'a> {
    pub name: &'a str,
    pub summary: &'a str,
    pub kind: Kind,
    /// Which of the board's devices of that kind; for a pin, its number. UART 0 is the console's.
    pub unit: u8,
    /// The pins that it takes, in the order that the board's page gives.
    pub pins: &'a [u8],
    pub interrupt: Option<Line>,
    /// Of a block of registers: its physical address and its size.
    pub span: (u32, u32),
    pub emulated: Emulated,
}

/// How the far end of a UART is given to QEMU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulated {
    No,
    /// By this `-serial` option, counted from 0.
    Serial(u8),
    /// As the `chardev` of the one device of this type.
    Device(&'static str),
}

/// Why a [`Device`] cannot be an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Name,
    Pins,
}

impl core::fmt::Display for Misfit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Misfit::Name => write!(f, "a name is 1 to {NAME_BYTES} visible ASCII characters"),
            Misfit::Pins => write!(f, "a device has at most {MOST_PINS} pins, below {NO_PIN}"),
        }
    }
}

impl<'a> Device<'a> {
    /// Every board has these two. The first is there even with no real-time clock behind it.
    pub const fn clock(summary: &'a str) -> Self {
        Device::new(Kind::Clock, 0, "clock", summary)
    }
    pub const DMA: Self = Device::new(Kind::Memory, 0, "dma", "buffers that never move");

    pub const fn new(kind: Kind, unit: u8, name: &'a str, summary: &'a str) -> Self {
        let (interrupt, span, emulated) = (None, (0, 0), Emulated::No);
        Device { name, summary, kind, unit, pins: &[], interrupt, span, emulated }
    }

    pub const fn pin(number: u8, name: &'a str, summary: &'a str) -> Self {
        Device::new(Kind::Pin, number, name, summary)
    }

    pub const fn uart(unit: u8, name: &'a str, summary: &'a str, emulated: Emulated) -> Self {
        Device { emulated, ..Device::new(Kind::Uart, unit, name, summary) }
    }

    pub const fn registers(address: u32, bytes: u32, name: &'a str, summary: &'a str) -> Self {
        Device { span: (address, bytes), ..Device::new(Kind::Registers, 0, name, summary) }
    }

    pub const fn on(self, pins: &'a [u8]) -> Self {
        Device { pins, ..self }
    }

    /// A pin's interrupt is its controller's, and is not given here.
    pub const fn interrupting(self, line: Line) -> Self {
        Device { interrupt: Some(line), ..self }
    }

    pub fn entry(&self) -> Result<Entry, Misfit> {
        let (mut name, mut pins) = ([0; NAME_BYTES], [NO_PIN; MOST_PINS]);
        let taken = if self.kind == Kind::Pin { &[self.unit] } else { self.pins };
        if self.name.is_empty() || !self.name.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Misfit::Name);
        }
        if taken.contains(&NO_PIN) {
            return Err(Misfit::Pins);
        }
        name.get_mut(..self.name.len()).ok_or(Misfit::Name)?.copy_from_slice(self.name.as_bytes());
        pins.get_mut(..taken.len()).ok_or(Misfit::Pins)?.copy_from_slice(taken);
        let ((address, bytes), line) = (self.span, self.interrupt.unwrap_or(NO_LINE));
        Ok(Entry { name, pins, kind: self.kind as u8, unit: self.unit, line, address, bytes })
    }
}

/// A [`Device`] in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    name: [u8; NAME_BYTES],
    pins: [u8; MOST_PINS],
    kind: u8,
    pub unit: u8,
    line: Line,
    pub address: u32,
    pub bytes: u32,
}

impl Entry {
    pub fn name(&self) -> &[u8] {
        self.name.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    pub fn pins(&self) -> &[u8] {
        self.pins.split(|&pin| pin == NO_PIN).next().unwrap_or_default()
    }

    pub fn kind(&self) -> Kind {
        Kind::from_integer(self.kind).expect("the table was made by `Device::entry`")
    }

    pub fn interrupt(&self) -> Option<Line> {
        (self.line != NO_LINE).then_some(self.line)
    }

    /// Whether its registers start at a whole word, and are all among these addresses.
    pub fn lies_in(&self, addresses: Range<u32>) -> bool {
        let is_inside =
            addresses.contains(&self.address) && self.bytes <= addresses.end - self.address;
        is_inside && self.address.is_multiple_of(4)
    }

    /// Whether the two cannot be open together.
    pub fn excludes(&self, other: &Entry) -> bool {
        let end = |entry: &Entry| u64::from(entry.address) + u64::from(entry.bytes);
        let is_same = match self.kind() {
            Kind::Memory => false,
            Kind::Registers => {
                u64::from(self.address) < end(other) && u64::from(other.address) < end(self)
            }
            _ => (self.kind, self.unit) == (other.kind, other.unit),
        };
        is_same || self.pins().iter().any(|pin| other.pins().contains(pin))
    }
}
