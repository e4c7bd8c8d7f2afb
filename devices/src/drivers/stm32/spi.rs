//! An SPI controller, as the master.

use crate::Error;
use crate::drivers::Block;
use crate::drivers::bytewise::Shifter;
use embedded_hal::spi::{Mode, Phase, Polarity};

const CR1: usize = 0x00;
const SR: usize = 0x08;
const DR: usize = 0x0c;

const CPHA: u32 = 1 << 0;
const CPOL: u32 = 1 << 1;
/// `MSTR`, and `SSM` with `SSI`: no pin can take the bus from it.
const MASTER: u32 = 1 << 2 | 1 << 9 | 1 << 8;
const SPE: u32 = 1 << 6;

const RXNE: u32 = 1 << 0;
const BSY: u32 = 1 << 7;

pub struct Stm32Spi<B> {
    pub block: B,
    pub clock_hz: u32,
}

impl<B: Block> Shifter for Stm32Spi<B> {
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<u32, Error> {
        let rate = |choice: u32| self.clock_hz.div_ceil(2 << choice);
        let choice = (0..8).find(|&choice| rate(choice) <= hz).ok_or(Error::Unsupported)?;
        let polarity = if mode.polarity == Polarity::IdleHigh { CPOL } else { 0 };
        let phase = if mode.phase == Phase::CaptureOnSecondTransition { CPHA } else { 0 };
        let control = MASTER | choice << 3 | polarity | phase;
        // These bits may change only while it is off.
        if self.block.read(CR1) != control | SPE {
            self.block.change(CR1, SPE, false);
            self.block.write(CR1, control);
            self.block.write(CR1, control | SPE);
        }
        Ok(rate(choice))
    }

    fn put(&mut self, byte: u8) {
        self.block.write(DR, byte.into());
    }

    fn take(&mut self) -> Option<u8> {
        (self.block.read(SR) & (RXNE | BSY) == RXNE).then(|| self.block.read(DR) as u8)
    }
}
