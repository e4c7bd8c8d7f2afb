//! Arm's PL011 UART, with any frame.
//!
//! Its transmit interrupt comes when the FIFO falls through a level, and not while it is below it.
//! That is enough, since the channel asks for it only after it has filled the FIFO.

use super::{Block, byte_stream};
use crate::Error;
use crate::channels::{Frame, Parity, Serial};

const DATA: usize = 0x00;
const FLAGS: usize = 0x18;
const INTEGER_DIVISOR: usize = 0x24;
const FRACTIONAL_DIVISOR: usize = 0x28;
const LINE_CONTROL: usize = 0x2c;
const CONTROL: usize = 0x30;
const FIFO_LEVELS: usize = 0x34;
const INTERRUPT_MASK: usize = 0x38;

const BUSY: u32 = 1 << 3;
const RECEIVER_EMPTY: u32 = 1 << 4;
const TRANSMITTER_FULL: u32 = 1 << 5;

// Above each byte that is received.
const BAD_FRAME: u32 = 1 << 8 | 1 << 10;
const BAD_PARITY: u32 = 1 << 9;
const AFTER_GAP: u32 = 1 << 11;

const ENABLE_FIFOS: u32 = 1 << 4;
const RECEIVE_AND_TRANSMIT: u32 = 0x301;
/// An eighth, both ways.
const LOWEST_LEVELS: u32 = 0;
/// At the level, or when fewer bytes have waited a while.
const ON_INPUT: u32 = 1 << 4 | 1 << 6;
const ON_ROOM: u32 = 1 << 5;

pub struct Pl011<B> {
    block: B,
    clock_hz: u32,
    /// The byte that brought word of an overrun, which is reported first.
    held: Option<u32>,
}

impl<B: Block> Pl011<B> {
    pub fn new(block: B, clock_hz: u32) -> Self {
        Pl011 { block, clock_hz, held: None }
    }

    fn has_input(&mut self) -> bool {
        self.held.is_some() || self.block.read(FLAGS) & RECEIVER_EMPTY == 0
    }

    fn has_room(&mut self) -> bool {
        self.block.read(FLAGS) & TRANSMITTER_FULL == 0
    }

    fn take(&mut self) -> Result<u8, Error> {
        match self.held.take().unwrap_or_else(|| self.block.read(DATA)) {
            word if word & AFTER_GAP != 0 => {
                self.held = Some(word & !AFTER_GAP);
                Err(Error::Overrun)
            }
            word if word & BAD_FRAME != 0 => Err(Error::Framing),
            word if word & BAD_PARITY != 0 => Err(Error::Parity),
            word => Ok(word as u8),
        }
    }

    fn put(&mut self, byte: u8) {
        self.block.write(DATA, byte.into());
    }
}

byte_stream!(Pl011);

impl<B: Block> Serial for Pl011<B> {
    fn configure(&mut self, frame: Frame) -> Result<(), Error> {
        // A bit takes 16 cycles, and the divisor has 6 bits of fraction.
        let divisor = frame.divisor(self.clock_hz * 4, 0xffff << 6)?;
        if divisor < 1 << 6 {
            return Err(Error::Unsupported);
        }
        let parity = match frame.parity {
            Parity::None => 0,
            Parity::Odd => 0x02,
            Parity::Even => 0x06,
        };
        let bits = (frame.data_bits - 5) << 5 | (frame.stop_bits - 1) << 3 | parity;
        self.block.write(INTERRUPT_MASK, 0);
        self.block.write(CONTROL, 0);
        self.block.write(INTEGER_DIVISOR, divisor >> 6);
        self.block.write(FRACTIONAL_DIVISOR, divisor & 0x3f);
        self.block.write(LINE_CONTROL, u32::from(bits) | ENABLE_FIFOS);
        self.block.write(FIFO_LEVELS, LOWEST_LEVELS);
        self.block.write(CONTROL, RECEIVE_AND_TRANSMIT);
        Ok(())
    }

    fn listen(&mut self, for_input: bool, for_room: bool) {
        let mask = if for_input { ON_INPUT } else { 0 } | if for_room { ON_ROOM } else { 0 };
        self.block.write(INTERRUPT_MASK, mask);
    }

    fn is_idle(&mut self) -> bool {
        self.block.read(FLAGS) & BUSY == 0
    }
}
