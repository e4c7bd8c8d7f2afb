//! A pin of the BCM2835 family. *BCM2835 ARM Peripherals*, chapter 6.

use super::{Block, digital_pin};
use crate::Error;
use crate::channels::{Edges, Pin, Pull};
use embedded_hal::delay::DelayNs;

const PINS: u8 = 54;

const FUNCTION_SELECT: usize = 0x00;
const PULL: usize = 0x94;
// Two words each, with a bit for each pin.
const SET: usize = 0x1c;
const CLEAR: usize = 0x28;
const LEVEL: usize = 0x34;
const EVENT: usize = 0x40;
const DETECT_RISING: usize = 0x4c;
const DETECT_FALLING: usize = 0x58;
const PULL_CLOCK: usize = 0x98;

/// 150 cycles of the crystal, on each side of the strobe.
const PULL_HOLD_NS: u32 = 8_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Input = 0,
    Output = 1,
    Alternate0 = 4,
    Alternate2 = 6,
    Alternate3 = 7,
    Alternate5 = 2,
}

/// The delay must spin, since a pin is set up with interrupts masked.
pub struct BcmPin<B, D> {
    block: B,
    number: u8,
    delay: D,
}

impl<B: Block, D: DelayNs> BcmPin<B, D> {
    pub fn new(block: B, number: u8, delay: D) -> Result<Self, Error> {
        (number < PINS).then_some(BcmPin { block, number, delay }).ok_or(Error::NoSuchDevice)
    }

    pub fn select(&self, function: Function) {
        let (word, shift) = (usize::from(self.number / 10), self.number % 10 * 3);
        let others = self.block.read(FUNCTION_SELECT + 4 * word) & !(7 << shift);
        self.block.write(FUNCTION_SELECT + 4 * word, others | (function as u32) << shift);
    }

    pub fn pull(&mut self, pull: Pull) {
        let code = match pull {
            Pull::None => 0,
            Pull::Down => 1,
            Pull::Up => 2,
        };
        self.block.write(PULL, code);
        self.delay.delay_ns(PULL_HOLD_NS);
        self.block.write(self.word(PULL_CLOCK), self.mask());
        self.delay.delay_ns(PULL_HOLD_NS);
        self.block.write(PULL, 0);
        self.block.write(self.word(PULL_CLOCK), 0);
    }

    fn word(&self, register: usize) -> usize {
        register + usize::from(self.number / 32) * 4
    }

    fn mask(&self) -> u32 {
        1 << (self.number % 32)
    }

    fn level(&self) -> bool {
        self.block.read(self.word(LEVEL)) & self.mask() != 0
    }

    fn drive(&self, is_high: bool) {
        self.block.write(self.word(if is_high { SET } else { CLEAR }), self.mask());
    }
}

digital_pin!(BcmPin<B: Block, D: DelayNs>);

impl<B: Block, D: DelayNs + Send> Pin for BcmPin<B, D> {
    fn make_input(&mut self, pull: Pull) -> Result<(), Error> {
        self.pull(pull);
        self.select(Function::Input);
        Ok(())
    }

    fn make_output(&mut self, is_high: bool) -> Result<(), Error> {
        self.drive(is_high);
        self.select(Function::Output);
        Ok(())
    }

    fn watch(&mut self, Edges { rising, falling }: Edges) -> Result<(), Error> {
        self.block.change(self.word(DETECT_RISING), self.mask(), rising);
        self.block.change(self.word(DETECT_FALLING), self.mask(), falling);
        self.block.write(self.word(EVENT), self.mask());
        Ok(())
    }

    fn take_edge(&mut self) -> bool {
        let raised = self.block.read(self.word(EVENT)) & self.mask();
        self.block.write(self.word(EVENT), raised);
        raised != 0
    }
}
