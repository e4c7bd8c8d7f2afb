//! The 16550 UART, with any frame.
//!
//! Reading the line status clears its error bits, whoever reads it and why, so the driver keeps them.

use super::{Block, byte_stream};
use crate::Error;
use crate::channels::{Frame, Parity, Serial};

const DATA: usize = 0;
const INTERRUPT_ENABLE: usize = 1;
const FIFO_CONTROL: usize = 2;
const LINE_CONTROL: usize = 3;
const MODEM_CONTROL: usize = 4;
const LINE_STATUS: usize = 5;

/// Puts the divisor's two bytes in place of the first two registers.
const DIVISOR_LATCH: u8 = 0x80;
/// Enabled, with an interrupt at the first byte: protocols measure the pauses between bytes.
const FIFOS_ON: u8 = 0x01;
const FIFO_BYTES: u8 = 16;
/// DTR, RTS, and OUT2, which on a PC's chip set connects the interrupt line.
const READY: u8 = 0x0b;

const HAS_DATA: u8 = 1 << 0;
const OVERRUN: u8 = 1 << 1;
const BAD_PARITY: u8 = 1 << 2;
/// A missing stop bit, or a break.
const BAD_FRAME: u8 = 3 << 3;
const FIFO_EMPTY: u8 = 1 << 5;
const IDLE: u8 = 1 << 6;

pub struct Ns16550<B> {
    block: B,
    /// The bytes from one register to the next.
    stride: usize,
    clock_hz: u32,
    /// Those of the byte at the head of the FIFO.
    errors: u8,
    /// After an overrun, how many bytes come before the gap.
    before_gap: Option<u8>,
    /// The status tells only when the FIFO is empty, so what is put in after that is counted.
    room: u8,
}

impl<B: Block> Ns16550<B> {
    pub fn new(block: B, stride: usize, clock_hz: u32) -> Self {
        Ns16550 { block, stride, clock_hz, errors: 0, before_gap: None, room: 0 }
    }

    fn set(&self, register: usize, value: u8) {
        self.block.write_byte(register * self.stride, value);
    }

    fn is(&mut self, bit: u8) -> bool {
        let status = self.block.read_byte(LINE_STATUS * self.stride);
        self.errors |= status & (BAD_PARITY | BAD_FRAME);
        if status & OVERRUN != 0 {
            self.before_gap.get_or_insert(FIFO_BYTES);
        }
        status & bit != 0
    }

    fn has_input(&mut self) -> bool {
        self.is(HAS_DATA) || self.before_gap.is_some()
    }

    fn has_room(&mut self) -> bool {
        if self.room == 0 && self.is(FIFO_EMPTY) {
            self.room = FIFO_BYTES;
        }
        self.room != 0
    }

    fn take(&mut self) -> Result<u8, Error> {
        if !self.is(HAS_DATA) || self.before_gap == Some(0) {
            self.before_gap = None;
            return Err(Error::Overrun);
        }
        self.before_gap = self.before_gap.map(|bytes| bytes - 1);
        let byte = self.block.read_byte(DATA);
        match core::mem::take(&mut self.errors) {
            0 => Ok(byte),
            BAD_PARITY => Err(Error::Parity),
            _ => Err(Error::Framing),
        }
    }

    fn put(&mut self, byte: u8) {
        self.room -= 1;
        self.set(DATA, byte);
    }
}

byte_stream!(Ns16550);

impl<B: Block> Serial for Ns16550<B> {
    fn configure(&mut self, frame: Frame) -> Result<(), Error> {
        let [low, high, ..] = frame.divisor(self.clock_hz / 16, 0xffff)?.to_le_bytes();
        let parity = match frame.parity {
            Parity::None => 0,
            Parity::Odd => 0x08,
            Parity::Even => 0x18,
        };
        let line = (frame.data_bits - 5) | (frame.stop_bits - 1) << 2 | parity;
        self.set(LINE_CONTROL, line | DIVISOR_LATCH);
        self.set(DATA, low);
        self.set(INTERRUPT_ENABLE, high);
        self.set(LINE_CONTROL, line);
        self.set(INTERRUPT_ENABLE, 0);
        self.set(FIFO_CONTROL, FIFOS_ON);
        self.set(MODEM_CONTROL, READY);
        Ok(())
    }

    fn listen(&mut self, for_input: bool, for_room: bool) {
        self.set(INTERRUPT_ENABLE, u8::from(for_input) | u8::from(for_room) << 1);
    }

    fn is_idle(&mut self) -> bool {
        self.is(IDLE)
    }
}
