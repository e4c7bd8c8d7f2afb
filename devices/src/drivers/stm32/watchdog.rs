//! The independent watchdog. Nothing but a reset stops it.

use super::settles;
use crate::Error;
use crate::channels::Watchdog;
use crate::drivers::Block;

const KR: usize = 0x00;
const PR: usize = 0x04;
const RLR: usize = 0x08;
const SR: usize = 0x0c;

const START: u32 = 0xcccc;
const UNLOCK: u32 = 0x5555;
const RELOAD: u32 = 0xaaaa;
/// `PVU` and `RVU`: a new value is on its way to the watchdog's slow clock.
const UPDATING: u32 = 0b11;

/// Its oscillator runs at 17 to 47 kHz, and it must never bite early.
const FASTEST_HZ: u64 = 47_000;
const MOST_COUNTS: u64 = 0x1000;
/// An update takes five cycles of that oscillator, divided: up to 76 ms.
const LOOKS: u32 = 4_000_000;

pub struct Iwdg<B> {
    pub block: B,
    pub has_caused_reset: bool,
}

impl<B: Block> Watchdog for Iwdg<B> {
    fn start(&mut self, ns: u64) -> Result<(), Error> {
        let cycles = ns.saturating_mul(FASTEST_HZ).div_ceil(1_000_000_000);
        let counts = |choice: u32| cycles.div_ceil(4 << choice).max(2);
        let choice = (0..=6).find(|&it| counts(it) <= MOST_COUNTS).ok_or(Error::Unsupported)?;
        self.block.write(KR, START);
        self.block.write(KR, UNLOCK);
        self.block.write(PR, choice);
        self.block.write(RLR, counts(choice) as u32 - 1);
        let is_set = settles(&self.block, SR, (UPDATING, 0), LOOKS);
        self.feed();
        is_set.then_some(()).ok_or(Error::TimedOut)
    }

    fn feed(&mut self) {
        self.block.write(KR, RELOAD);
    }

    fn stop(&mut self) -> Result<(), Error> {
        Err(Error::Unsupported)
    }

    fn caused_reset(&mut self) -> Result<bool, Error> {
        Ok(self.has_caused_reset)
    }
}
