//! The mini UART of the BCM2835 family. *BCM2835 ARM Peripherals*, chapter 2, whose table has the two
//! interrupt bits the wrong way round. It has no parity, one stop bit, and notices only overruns.

use super::{Block, byte_stream};
use crate::Error;
use crate::channels::{Frame, Parity, Serial};

const ENABLES: usize = 0x04;
const DATA: usize = 0x40;
const INTERRUPT_ENABLE: usize = 0x44;
const LINE_CONTROL: usize = 0x4c;
const LINE_STATUS: usize = 0x54;
const CONTROL: usize = 0x60;
const DIVISOR: usize = 0x68;

const MINI_UART: u32 = 1;
const RECEIVE_AND_TRANSMIT: u32 = 3;

const HAS_DATA: u32 = 1 << 0;
const OVERRUN: u32 = 1 << 1;
const HAS_ROOM: u32 = 1 << 5;
const IDLE: u32 = 1 << 6;

pub struct MiniUart<B> {
    block: B,
    clock_hz: u32,
    /// Reading the status clears its bit.
    has_overrun: bool,
}

impl<B: Block> MiniUart<B> {
    /// The block is that of all auxiliary devices, and the clock the VideoCore's.
    pub fn new(block: B, clock_hz: u32) -> Self {
        MiniUart { block, clock_hz, has_overrun: false }
    }

    fn is(&mut self, bit: u32) -> bool {
        let status = self.block.read(LINE_STATUS);
        self.has_overrun |= status & OVERRUN != 0;
        status & bit != 0
    }

    fn has_input(&mut self) -> bool {
        self.is(HAS_DATA) || self.has_overrun
    }

    fn has_room(&mut self) -> bool {
        self.is(HAS_ROOM)
    }

    /// The lost bytes came after those in the FIFO.
    fn take(&mut self) -> Result<u8, Error> {
        if self.is(HAS_DATA) {
            return Ok(self.block.read(DATA) as u8);
        }
        self.has_overrun = false;
        Err(Error::Overrun)
    }

    fn put(&mut self, byte: u8) {
        self.block.write(DATA, byte.into());
    }
}

byte_stream!(MiniUart);

impl<B: Block> Serial for MiniUart<B> {
    fn configure(&mut self, frame: Frame) -> Result<(), Error> {
        let line = match frame {
            Frame { data_bits: 7, parity: Parity::None, stop_bits: 1, .. } => 0,
            Frame { data_bits: 8, parity: Parity::None, stop_bits: 1, .. } => 3,
            _ => return Err(Error::Unsupported),
        };
        let divisor = frame.divisor(self.clock_hz / 8, 0x1_0000)?;
        self.block.change(ENABLES, MINI_UART, true);
        self.block.write(CONTROL, 0);
        self.block.write(INTERRUPT_ENABLE, 0);
        self.block.write(LINE_CONTROL, line);
        self.block.write(DIVISOR, divisor - 1);
        self.block.write(CONTROL, RECEIVE_AND_TRANSMIT);
        Ok(())
    }

    fn listen(&mut self, for_input: bool, for_room: bool) {
        self.block.write(INTERRUPT_ENABLE, u32::from(for_input) | u32::from(for_room) << 1);
    }

    fn is_idle(&mut self) -> bool {
        self.is(IDLE)
    }
}
