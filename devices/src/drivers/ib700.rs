//! The watchdog of the IB700 card: two ports that can only be written, and steps of two seconds.

use super::Block;
use crate::Error;
use crate::channels::Watchdog;

const STOP: usize = 0;
/// 0 is 30 seconds, and 15 none.
const START: usize = 2;

const STEP_NS: u64 = 2_000_000_000;
const MOST_STEPS: u64 = 15;

pub struct Ib700<B> {
    block: B,
    code: Option<u8>,
}

impl<B: Block> Ib700<B> {
    /// The block starts at port 0x441.
    pub fn new(block: B) -> Self {
        Ib700 { block, code: None }
    }
}

impl<B: Block> Watchdog for Ib700<B> {
    fn start(&mut self, ns: u64) -> Result<(), Error> {
        let code = MOST_STEPS.checked_sub(ns.div_ceil(STEP_NS)).ok_or(Error::Unsupported)?;
        self.code = Some(code as u8);
        self.feed();
        Ok(())
    }

    fn feed(&mut self) {
        if let Some(code) = self.code {
            self.block.write_byte(START, code);
        }
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.code = None;
        self.block.write_byte(STOP, 0);
        Ok(())
    }
}
