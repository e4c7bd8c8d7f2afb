//! The UART, the pins and the watchdog of Arm's Cortex-M System Design Kit.

use super::{Block, Raise, byte_stream, digital_pin};
use crate::Error;
use crate::channels::{Edges, Frame, Pin, Pull, Serial, Watchdog};

mod uart {
    pub const DATA: usize = 0x00;
    pub const STATE: usize = 0x04;
    pub const CONTROL: usize = 0x08;
    pub const INTERRUPTS: usize = 0x0c;
    pub const DIVISOR: usize = 0x10;

    pub const TRANSMITTER_FULL: u32 = 1 << 0;
    pub const RECEIVER_FULL: u32 = 1 << 1;
    pub const OVERRUN: u32 = 1 << 3;

    pub const BOTH_WAYS: u32 = 0b11;
    pub const ON_ROOM: u32 = 1 << 2;
    pub const ON_INPUT: u32 = 1 << 3;

    pub const SMALLEST_DIVISOR: u32 = 16;
}

/// It holds one byte each way, knows only 8N1, and interrupts at a change, not at a level.
pub struct CmsdkUart<B> {
    pub block: B,
    pub clock_hz: u32,
    pub raise: Raise,
}

impl<B: Block> CmsdkUart<B> {
    fn has_input(&mut self) -> bool {
        self.block.read(uart::STATE) & uart::RECEIVER_FULL != 0
    }

    fn has_room(&mut self) -> bool {
        self.block.read(uart::STATE) & uart::TRANSMITTER_FULL == 0
    }

    fn take(&mut self) -> Result<u8, Error> {
        if self.block.read(uart::STATE) & uart::OVERRUN != 0 {
            self.block.write(uart::STATE, uart::OVERRUN);
            return Err(Error::Overrun);
        }
        Ok(self.block.read(uart::DATA) as u8)
    }

    fn put(&mut self, byte: u8) {
        self.block.write(uart::DATA, byte.into());
    }
}

byte_stream!(CmsdkUart);

impl<B: Block> Serial for CmsdkUart<B> {
    fn configure(&mut self, frame: Frame) -> Result<(), Error> {
        let divisor = frame.divisor(self.clock_hz, 0xf_ffff)?;
        if frame != Frame::plain(frame.baud) || divisor < uart::SMALLEST_DIVISOR {
            return Err(Error::Unsupported);
        }
        self.block.write(uart::CONTROL, 0);
        self.block.write(uart::DIVISOR, divisor);
        self.block.write(uart::CONTROL, uart::BOTH_WAYS);
        // QEMU offers input only after a read.
        if !self.has_input() {
            self.block.read(uart::DATA);
        }
        Ok(())
    }

    fn listen(&mut self, for_input: bool, for_room: bool) {
        let input = if for_input { uart::ON_INPUT } else { 0 };
        let room = if for_room { uart::ON_ROOM } else { 0 };
        self.block.write(uart::CONTROL, uart::BOTH_WAYS | input | room);
        self.block.write(uart::INTERRUPTS, uart::BOTH_WAYS);
        if for_input && self.has_input() || for_room && self.has_room() {
            self.raise.now();
        }
    }

    /// It tells only that the last byte has begun to leave.
    fn is_idle(&mut self) -> bool {
        self.has_room()
    }
}

/// From `DRIVEN` to `WHEN_HIGH` each sets bits, and the register after it clears them.
mod gpio {
    pub const LEVELS: usize = 0x00;
    pub const OUTPUTS: usize = 0x04;
    pub const DRIVEN: usize = 0x10;
    pub const ALTERNATE: usize = 0x18;
    pub const INTERRUPTING: usize = 0x20;
    pub const BY_EDGE: usize = 0x28;
    pub const WHEN_HIGH: usize = 0x30;
    /// A store of a bit withdraws it.
    pub const PENDING: usize = 0x38;
}

/// It has no resistors, and looks for one kind of edge at a time.
pub struct CmsdkPin<B> {
    block: B,
    mask: u32,
    watches_both: bool,
}

impl<B: Block> CmsdkPin<B> {
    pub fn new(block: B, place: u8) -> Self {
        CmsdkPin { block, mask: 1 << place, watches_both: false }
    }

    fn set(&self, pair: usize, is_set: bool) {
        self.block.write(if is_set { pair } else { pair + 4 }, self.mask);
    }

    /// Gives the pin to the one device that can have it.
    pub fn connect(&self) {
        self.set(gpio::ALTERNATE, true);
    }

    fn level(&self) -> bool {
        self.block.read(gpio::LEVELS) & self.mask != 0
    }

    fn drive(&self, is_high: bool) {
        self.block.change(gpio::OUTPUTS, self.mask, is_high);
    }

    /// The level may change between the look and the store.
    fn await_other_level(&self) {
        for _ in 0..4 {
            let level = self.level();
            self.set(gpio::WHEN_HIGH, !level);
            if self.level() == level {
                break;
            }
        }
    }
}

digital_pin!(CmsdkPin<B: Block>);

impl<B: Block> Pin for CmsdkPin<B> {
    fn make_input(&mut self, pull: Pull) -> Result<(), Error> {
        if pull != Pull::None {
            return Err(Error::Unsupported);
        }
        self.set(gpio::DRIVEN, false);
        self.set(gpio::ALTERNATE, false);
        Ok(())
    }

    fn make_output(&mut self, is_high: bool) -> Result<(), Error> {
        self.drive(is_high);
        self.set(gpio::DRIVEN, true);
        self.set(gpio::ALTERNATE, false);
        Ok(())
    }

    fn watch(&mut self, edges: Edges) -> Result<(), Error> {
        self.watches_both = edges.rising && edges.falling;
        self.set(gpio::INTERRUPTING, false);
        self.set(gpio::BY_EDGE, true);
        match self.watches_both {
            true => self.await_other_level(),
            false => self.set(gpio::WHEN_HIGH, edges.rising),
        }
        self.block.write(gpio::PENDING, self.mask);
        self.set(gpio::INTERRUPTING, edges != Edges::default());
        Ok(())
    }

    fn take_edge(&mut self) -> bool {
        let has_edge = self.block.read(gpio::PENDING) & self.mask != 0;
        if has_edge {
            self.block.write(gpio::PENDING, self.mask);
        }
        if has_edge && self.watches_both {
            self.await_other_level();
        }
        has_edge
    }
}

mod watchdog {
    pub const LOAD: usize = 0x000;
    pub const CONTROL: usize = 0x008;
    /// Any store reloads the counter.
    pub const CLEAR: usize = 0x00c;
    pub const LOCK: usize = 0xc00;

    pub const KEY: u32 = 0x1acc_e551;
    pub const INTERRUPT_AND_RESET: u32 = 0b11;
}

/// It raises the non-maskable interrupt, on which the kernel resets the board. If even that fails,
/// it does so itself after as long again.
pub struct CmsdkWatchdog<B> {
    pub block: B,
    pub clock_hz: u32,
}

impl<B: Block> CmsdkWatchdog<B> {
    fn unlocked(&self, stores: &[(usize, u32)]) {
        self.block.write(watchdog::LOCK, watchdog::KEY);
        stores.iter().for_each(|&(offset, value)| self.block.write(offset, value));
        self.block.write(watchdog::LOCK, 0);
    }
}

impl<B: Block> Watchdog for CmsdkWatchdog<B> {
    fn start(&mut self, ns: u64) -> Result<(), Error> {
        let cycles = ns.saturating_mul(self.clock_hz.into()).div_ceil(1_000_000_000).max(1);
        let cycles = u32::try_from(cycles).map_err(|_| Error::Unsupported)?;
        self.unlocked(&[
            (watchdog::LOAD, cycles),
            (watchdog::CLEAR, 1),
            (watchdog::CONTROL, watchdog::INTERRUPT_AND_RESET),
        ]);
        Ok(())
    }

    fn feed(&mut self) {
        self.unlocked(&[(watchdog::CLEAR, 1)]);
    }

    fn stop(&mut self) -> Result<(), Error> {
        // QEMU's goes on counting, and would remember that it had run out.
        self.unlocked(&[(watchdog::CONTROL, 0), (watchdog::LOAD, u32::MAX)]);
        Ok(())
    }
}
