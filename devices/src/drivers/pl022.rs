//! Arm's PL022, as an SPI master.

use super::Block;
use super::bytewise::Shifter;
use crate::Error;
use embedded_hal::spi::{Mode, Phase, Polarity};

const CONTROL_0: usize = 0x00;
const CONTROL_1: usize = 0x04;
const DATA: usize = 0x08;
const STATUS: usize = 0x0c;
const PRESCALER: usize = 0x10;

const EIGHT_BITS: u32 = 7;
const IDLE_HIGH: u32 = 1 << 6;
const LATE_PHASE: u32 = 1 << 7;
const ENABLE: u32 = 1 << 1;

const HAS_INPUT: u32 = 1 << 2;
const BUSY: u32 = 1 << 4;

pub struct Pl022<B> {
    pub block: B,
    pub clock_hz: u32,
}

impl<B: Block> Shifter for Pl022<B> {
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<u32, Error> {
        // An even prescaler of up to 254, and then a divider of up to 256.
        let total = self.clock_hz.div_ceil(hz);
        let prescaler = total.div_ceil(256).next_multiple_of(2);
        if prescaler > 254 {
            return Err(Error::Unsupported);
        }
        let divider = total.div_ceil(prescaler);
        let polarity = if mode.polarity == Polarity::IdleHigh { IDLE_HIGH } else { 0 };
        let phase = if mode.phase == Phase::CaptureOnSecondTransition { LATE_PHASE } else { 0 };
        self.block.write(CONTROL_1, 0);
        self.block.write(PRESCALER, prescaler);
        self.block.write(CONTROL_0, (divider - 1) << 8 | phase | polarity | EIGHT_BITS);
        self.block.write(CONTROL_1, ENABLE);
        Ok(self.clock_hz / (prescaler * divider))
    }

    fn put(&mut self, byte: u8) {
        self.block.write(DATA, byte.into());
    }

    fn take(&mut self) -> Option<u8> {
        let is_done = self.block.read(STATUS) & (HAS_INPUT | BUSY) == HAS_INPUT;
        is_done.then(|| self.block.read(DATA) as u8)
    }
}
