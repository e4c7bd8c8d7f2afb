//! The time of the Goldfish clock: 64 bits of nanoseconds.

use super::Block;
use crate::Error;
use crate::channels::Calendar;

/// Reading the low half latches the high half, and writing it sets the time.
const TIME_LOW: usize = 0x00;
const TIME_HIGH: usize = 0x04;

pub struct GoldfishTime<B>(pub B);

impl<B: Block> Calendar for GoldfishTime<B> {
    fn now(&mut self) -> Option<u64> {
        let [low, high] = [TIME_LOW, TIME_HIGH].map(|half| u64::from(self.0.read(half)));
        Some((high << 32 | low) / 1_000_000)
    }

    fn set(&mut self, ms: u64) -> Result<(), Error> {
        let ns = ms.checked_mul(1_000_000).ok_or(Error::Unsupported)?;
        self.0.write(TIME_HIGH, (ns >> 32) as u32);
        self.0.write(TIME_LOW, ns as u32);
        Ok(())
    }
}
