//! Arm's PL031 clock: 32 bits of seconds, which last until 2106.

use super::Block;
use crate::Error;
use crate::channels::Calendar;

const DATA: usize = 0x00;
const LOAD: usize = 0x08;
const CONTROL: usize = 0x0c;

const STARTED: u32 = 1;

pub struct Pl031<B>(pub B);

impl<B: Block> Calendar for Pl031<B> {
    fn now(&mut self) -> Option<u64> {
        (self.0.read(CONTROL) & STARTED != 0).then(|| u64::from(self.0.read(DATA)) * 1000)
    }

    fn set(&mut self, ms: u64) -> Result<(), Error> {
        let seconds = u32::try_from(ms / 1000).map_err(|_| Error::Unsupported)?;
        // Starting it again would clear it.
        if self.0.read(CONTROL) & STARTED == 0 {
            self.0.write(CONTROL, STARTED);
        }
        self.0.write(LOAD, seconds);
        Ok(())
    }
}
