//! One bit of a register that drives outputs and can be read back, such as a bar of LEDs.

use super::{Block, digital_pin};
use crate::Error;
use crate::channels::{Pin, Pull};

pub struct LatchPin<B> {
    block: B,
    mask: u32,
}

impl<B: Block> LatchPin<B> {
    pub fn new(block: B, bit: u8, bits: u8) -> Result<Self, Error> {
        (bit < bits).then(|| LatchPin { block, mask: 1 << bit }).ok_or(Error::NoSuchDevice)
    }

    fn level(&self) -> bool {
        self.block.read(0) & self.mask != 0
    }

    fn drive(&self, is_high: bool) {
        self.block.change(0, self.mask, is_high);
    }
}

digital_pin!(LatchPin<B: Block>);

impl<B: Block> Pin for LatchPin<B> {
    fn make_input(&mut self, _: Pull) -> Result<(), Error> {
        Err(Error::Unsupported)
    }

    fn make_output(&mut self, is_high: bool) -> Result<(), Error> {
        self.drive(is_high);
        Ok(())
    }
}
