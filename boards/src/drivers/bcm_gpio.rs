//! The pins of the BCM2835 family: which device each belongs to, and its resistor.

use crate::registers::Registers;
use embedded_hal::delay::DelayNs;

const FUNCTION_SELECT: usize = 0x00;
const PULL: usize = 0x94;
const PULL_CLOCK: usize = 0x98;

/// The data sheet asks for 150 cycles around the strobe, and does not say of which clock. This is
/// enough for the slowest, the crystal.
const PULL_HOLD_NS: u32 = 8_000;

#[derive(Clone, Copy)]
pub enum Function {
    Input = 0,
    Output = 1,
    Alternate0 = 4,
    Alternate3 = 7,
}

#[derive(Clone, Copy)]
pub enum Pull {
    None = 0,
    Down = 1,
    Up = 2,
}

pub struct BcmGpio(pub Registers<u32>);

impl BcmGpio {
    pub fn select(&self, pin: usize, function: Function) {
        let shift = pin % 10 * 3;
        let register = self.0.at(FUNCTION_SELECT + pin / 10 * 4);
        register.update(|all| all & !(7 << shift) | (function as u32) << shift);
    }

    pub fn pull(&self, pin: usize, pull: Pull, delay: &mut impl DelayNs) {
        let strobe = self.0.at(PULL_CLOCK + pin / 32 * 4);
        self.0.at(PULL).write(pull as u32);
        delay.delay_ns(PULL_HOLD_NS);
        strobe.write(1 << (pin % 32));
        delay.delay_ns(PULL_HOLD_NS);
        self.0.at(PULL).write(0);
        strobe.write(0);
    }
}
