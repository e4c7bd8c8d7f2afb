//! A USART. It holds one byte each way.

use crate::Error;
use crate::channels::{Frame, Parity, Serial};
use crate::drivers::{Block, Raise, byte_stream};

const SR: usize = 0x00;
const DR: usize = 0x04;
const BRR: usize = 0x08;
const CR1: usize = 0x0c;
const CR2: usize = 0x10;

const PE: u32 = 1 << 0;
const FE: u32 = 1 << 1;
const ORE: u32 = 1 << 3;
/// These three are in `SR`, and their interrupts' bits at the same places in `CR1`.
const RXNE: u32 = 1 << 5;
const TC: u32 = 1 << 6;
const TXE: u32 = 1 << 7;

/// `UE`, `TE` and `RE`.
const ON: u32 = 1 << 13 | 1 << 3 | 1 << 2;
const ODD: u32 = 1 << 9;
const PCE: u32 = 1 << 10;
const NINE_BITS: u32 = 1 << 12;
const TWO_STOP_BITS: u32 = 0b10 << 12;

/// A bit is sampled so many times.
const SMALLEST_DIVISOR: u32 = 16;

pub struct Usart<B> {
    block: B,
    clock_hz: u32,
    raise: Raise,
    /// The parity bit is read along with the data.
    data_mask: u8,
    /// Bytes were lost after the one that was read last.
    has_gap: bool,
}

impl<B: Block> Usart<B> {
    pub fn new(block: B, clock_hz: u32, raise: Raise) -> Self {
        Usart { block, clock_hz, raise, data_mask: u8::MAX, has_gap: false }
    }

    fn has_input(&mut self) -> bool {
        self.has_gap || self.block.read(SR) & (RXNE | ORE) != 0
    }

    fn has_room(&mut self) -> bool {
        self.block.read(SR) & TXE != 0
    }

    /// Reading the status and then the data clears the errors.
    fn take(&mut self) -> Result<u8, Error> {
        if core::mem::take(&mut self.has_gap) {
            return Err(Error::Overrun);
        }
        let (status, byte) = (self.block.read(SR), self.block.read(DR) as u8);
        self.has_gap = status & (RXNE | ORE) == RXNE | ORE;
        match status {
            _ if status & RXNE == 0 => Err(Error::Overrun),
            _ if status & FE != 0 => Err(Error::Framing),
            _ if status & PE != 0 => Err(Error::Parity),
            _ => Ok(byte & self.data_mask),
        }
    }

    fn put(&mut self, byte: u8) {
        self.block.write(DR, byte.into());
    }
}

byte_stream!(Usart);

impl<B: Block> Serial for Usart<B> {
    fn configure(&mut self, frame: Frame) -> Result<(), Error> {
        let divisor = frame.divisor(self.clock_hz, 0xffff)?;
        let parity = match frame.parity {
            Parity::None => 0,
            Parity::Even => PCE,
            Parity::Odd => PCE | ODD,
        };
        // A word is eight or nine bits, the parity included.
        let length = match frame.data_bits + u8::from(parity != 0) {
            8 if divisor >= SMALLEST_DIVISOR => 0,
            9 if divisor >= SMALLEST_DIVISOR => NINE_BITS,
            _ => return Err(Error::Unsupported),
        };
        self.data_mask = u8::MAX >> (8 - frame.data_bits);
        self.block.write(CR1, 0);
        self.block.write(BRR, divisor);
        self.block.write(CR2, if frame.stop_bits == 2 { TWO_STOP_BITS } else { 0 });
        self.block.write(CR1, ON | length | parity);
        Ok(())
    }

    fn listen(&mut self, for_input: bool, for_room: bool) {
        let wanted = if for_input { RXNE } else { 0 } | if for_room { TXE } else { 0 };
        self.block.write(CR1, self.block.read(CR1) & !(RXNE | TXE) | wanted);
        // The chip does this itself. QEMU interrupts only as a byte arrives.
        if self.block.read(SR) & wanted != 0 {
            self.raise.now();
        }
    }

    fn is_idle(&mut self) -> bool {
        self.block.read(SR) & TC != 0
    }
}
