//! The watchdog in the power manager of the BCM2835 family. It counts 65,536 times a second.

use super::Block;
use crate::Error;
use crate::channels::Watchdog;

const RESET_CONTROL: usize = 0x1c;
const RESET_STATUS: usize = 0x20;
const COUNTER: usize = 0x24;

/// A write without it in the top byte is ignored.
const PASSWORD: u32 = 0x5a << 24;
const RESET_KIND: u32 = 0x30;
const FULL_RESET: u32 = 0x20;
const STOP: u32 = 0x102;
const HAD_FULL_RESET: u32 = 0x20;
const MOST_TICKS: u64 = 0xf_ffff;

pub struct BcmWatchdog<B> {
    block: B,
    ticks: Option<u32>,
}

impl<B: Block> BcmWatchdog<B> {
    pub fn new(block: B) -> Self {
        BcmWatchdog { block, ticks: None }
    }
}

impl<B: Block> Watchdog for BcmWatchdog<B> {
    fn start(&mut self, ns: u64) -> Result<(), Error> {
        let ticks = ns.saturating_mul(1 << 16).div_ceil(1_000_000_000);
        if ticks > MOST_TICKS {
            return Err(Error::Unsupported);
        }
        self.ticks = Some(ticks as u32);
        self.feed();
        let control = self.block.read(RESET_CONTROL) & 0xff_ffff & !RESET_KIND;
        self.block.write(RESET_CONTROL, PASSWORD | control | FULL_RESET);
        Ok(())
    }

    fn feed(&mut self) {
        if let Some(ticks) = self.ticks {
            self.block.write(COUNTER, PASSWORD | ticks);
        }
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.ticks = None;
        self.block.write(RESET_CONTROL, PASSWORD | STOP);
        Ok(())
    }

    /// Every reset by software is one of these, since the chip has no other way.
    fn caused_reset(&mut self) -> Result<bool, Error> {
        Ok(self.block.read(RESET_STATUS) & HAD_FULL_RESET != 0)
    }
}
