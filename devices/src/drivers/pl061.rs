//! Arm's PL061: eight pins with one interrupt. It has no resistors.

use super::{Block, digital_pin};
use crate::Error;
use crate::channels::{Edges, Pin, Pull};

const DIRECTION: usize = 0x400;
const SENSE_LEVEL: usize = 0x404;
const BOTH_EDGES: usize = 0x408;
const RISING_EDGE: usize = 0x40c;
const INTERRUPT_ENABLE: usize = 0x410;
const MASKED_STATUS: usize = 0x418;
const INTERRUPT_CLEAR: usize = 0x41c;

pub struct Pl061Pin<B> {
    block: B,
    mask: u32,
}

impl<B: Block> Pl061Pin<B> {
    pub fn new(block: B, number: u8) -> Result<Self, Error> {
        (number < 8).then(|| Pl061Pin { block, mask: 1 << number }).ok_or(Error::NoSuchDevice)
    }

    /// The address of an access to the data says which bits it is for.
    fn data(&self) -> usize {
        (self.mask as usize) << 2
    }

    fn level(&self) -> bool {
        self.block.read(self.data()) != 0
    }

    fn drive(&self, is_high: bool) {
        self.block.write(self.data(), if is_high { self.mask } else { 0 });
    }
}

digital_pin!(Pl061Pin<B: Block>);

impl<B: Block> Pin for Pl061Pin<B> {
    fn make_input(&mut self, pull: Pull) -> Result<(), Error> {
        if pull != Pull::None {
            return Err(Error::Unsupported);
        }
        self.block.change(DIRECTION, self.mask, false);
        Ok(())
    }

    /// Some PL061s ignore data for an input, so it is written both before and after.
    fn make_output(&mut self, is_high: bool) -> Result<(), Error> {
        self.drive(is_high);
        self.block.change(DIRECTION, self.mask, true);
        self.drive(is_high);
        Ok(())
    }

    /// Changing the sense can raise the interrupt, so it is masked meanwhile and cleared after.
    fn watch(&mut self, Edges { rising, falling }: Edges) -> Result<(), Error> {
        self.block.change(INTERRUPT_ENABLE, self.mask, false);
        self.block.change(SENSE_LEVEL, self.mask, false);
        self.block.change(BOTH_EDGES, self.mask, rising && falling);
        self.block.change(RISING_EDGE, self.mask, rising);
        self.block.write(INTERRUPT_CLEAR, self.mask);
        self.block.change(INTERRUPT_ENABLE, self.mask, rising || falling);
        Ok(())
    }

    fn take_edge(&mut self) -> bool {
        let raised = self.block.read(MASKED_STATUS) & self.mask;
        self.block.write(INTERRUPT_CLEAR, raised);
        raised != 0
    }
}
