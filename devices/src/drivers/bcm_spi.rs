//! SPI0 of the BCM2835 family, polled. *BCM2835 ARM Peripherals*, chapter 10.
//!
//! Chips are selected by plain outputs, so its own select lines are connected to no pin.

use super::{Block, Progress, poll};
use crate::Error;
use crate::channels::SpiSetup;
use core::cell::Cell;
use embedded_hal::delay::DelayNs;
use embedded_hal::spi::{ErrorType, Mode, Phase, Polarity, SpiBus};

const CONTROL: usize = 0x00;
const FIFO: usize = 0x04;
const DIVIDER: usize = 0x08;

const LATE_PHASE: u32 = 1 << 2;
const IDLE_HIGH: u32 = 1 << 3;
const CLEAR_FIFOS: u32 = 3 << 4;
const ACTIVE: u32 = 1 << 7;
const DONE: u32 = 1 << 16;
const HAS_DATA: u32 = 1 << 17;
const HAS_ROOM: u32 = 1 << 18;

/// How far sending may be ahead of receiving: no more than the smallest FIFO that the manual names.
const WINDOW: usize = 16;

pub struct BcmSpi<B, D> {
    block: B,
    clock_hz: u32,
    mode: u32,
    byte_ns: u32,
    delay: D,
}

impl<B: Block, D: DelayNs> BcmSpi<B, D> {
    pub fn new(block: B, clock_hz: u32, delay: D) -> Self {
        BcmSpi { block, clock_hz, mode: 0, byte_ns: 8_000, delay }
    }

    fn exchange(
        &mut self,
        bytes: usize,
        outgoing: impl Fn(usize) -> u8,
        mut incoming: impl FnMut(usize, u8),
    ) -> Result<(), Error> {
        let (block, mut sent, mut received) = (&self.block, 0, 0);
        block.write(CONTROL, self.mode | CLEAR_FIFOS | ACTIVE);
        let step_ns = self.byte_ns.saturating_mul(bytes.clamp(1, WINDOW / 2) as u32);
        let result = poll(&mut self.delay, step_ns, || {
            let before = received;
            while received < sent && block.read(CONTROL) & HAS_DATA != 0 {
                incoming(received, block.read(FIFO) as u8);
                received += 1;
            }
            while sent < bytes.min(received + WINDOW) && block.read(CONTROL) & HAS_ROOM != 0 {
                block.write(FIFO, outgoing(sent).into());
                sent += 1;
            }
            Ok(if received == bytes && (bytes == 0 || block.read(CONTROL) & DONE != 0) {
                Progress::Done
            } else if received > before {
                Progress::Some
            } else {
                Progress::None
            })
        });
        block.write(CONTROL, self.mode | CLEAR_FIFOS);
        result
    }
}

impl<B, D> ErrorType for BcmSpi<B, D> {
    type Error = Error;
}

impl<B: Block, D: DelayNs> SpiBus for BcmSpi<B, D> {
    fn read(&mut self, read: &mut [u8]) -> Result<(), Error> {
        self.transfer(read, &[])
    }

    fn write(&mut self, written: &[u8]) -> Result<(), Error> {
        self.transfer(&mut [], written)
    }

    fn transfer(&mut self, read: &mut [u8], written: &[u8]) -> Result<(), Error> {
        let outgoing = |at| written.get(at).copied().unwrap_or(0);
        self.exchange(read.len().max(written.len()), outgoing, |at, byte| {
            if let Some(place) = read.get_mut(at) {
                *place = byte;
            }
        })
    }

    fn transfer_in_place(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        let bytes = Cell::from_mut(bytes).as_slice_of_cells();
        self.exchange(bytes.len(), |at| bytes[at].get(), |at, byte| bytes[at].set(byte))
    }

    /// Each transfer waits for its own end.
    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl<B: Block, D: DelayNs + Send> SpiSetup for BcmSpi<B, D> {
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<(), Error> {
        // Any even divider works, though the manual asks for a power of two. Zero stands for 65,536.
        let divider = self.clock_hz.div_ceil(hz).next_multiple_of(2);
        if divider > 0x1_0000 {
            return Err(Error::Unsupported);
        }
        self.mode = if mode.polarity == Polarity::IdleHigh { IDLE_HIGH } else { 0 }
            | if mode.phase == Phase::CaptureOnSecondTransition { LATE_PHASE } else { 0 };
        // It rests for one cycle after each byte.
        self.byte_ns = (1_000_000_000 / (self.clock_hz / divider)).saturating_mul(9);
        self.block.write(DIVIDER, divider & 0xffff);
        self.block.write(CONTROL, self.mode);
        Ok(())
    }
}
