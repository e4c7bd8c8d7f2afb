//! One channel of a general-purpose timer. It has the timer to itself, and so its own period.

use crate::Error;
use crate::channels::Pwm;
use crate::drivers::Block;
use embedded_hal::pwm::{ErrorType, SetDutyCycle};

const CR1: usize = 0x00;
const EGR: usize = 0x14;
const CCMR: usize = 0x18;
const CCER: usize = 0x20;
const PSC: usize = 0x28;
const ARR: usize = 0x2c;
const CCR: usize = 0x34;

/// `CEN` and `ARPE`.
const RUN: u32 = 1 << 0 | 1 << 7;
const UG: u32 = 1 << 0;
/// High while the count is below `CCR`, which changes only between periods.
const PWM_MODE_1_PRELOADED: u32 = 0b110 << 4 | 1 << 3;

/// One less than the counter has, so that `CCR` can lie beyond them: always high.
const MOST_STEPS: u64 = 0xffff;

pub struct Stm32Pwm<B> {
    block: B,
    clock_hz: u32,
    channel: usize,
    steps: u16,
    /// A new period and its first duty cycle start together, at once.
    has_new_period: bool,
}

impl<B: Block> Stm32Pwm<B> {
    /// The output is low until it is set.
    pub fn new(block: B, clock_hz: u32, channel: u8) -> Self {
        let channel = usize::from(channel);
        block.write(CCR + 4 * channel, 0);
        block.write(CCMR + 4 * (channel / 2), PWM_MODE_1_PRELOADED << (8 * (channel % 2)));
        block.write(EGR, UG);
        block.write(CCER, 1 << (4 * channel));
        Stm32Pwm { block, clock_hz, channel, steps: 1, has_new_period: false }
    }
}

impl<B> ErrorType for Stm32Pwm<B> {
    type Error = Error;
}

impl<B: Block> SetDutyCycle for Stm32Pwm<B> {
    fn max_duty_cycle(&self) -> u16 {
        self.steps
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Error> {
        self.block.write(CCR + 4 * self.channel, duty.into());
        if core::mem::take(&mut self.has_new_period) {
            self.block.write(EGR, UG);
            self.block.write(CR1, RUN);
        }
        Ok(())
    }
}

impl<B: Block> Pwm for Stm32Pwm<B> {
    fn set_period(&mut self, ns: u32) -> Result<(), Error> {
        let cycles = (u64::from(ns) * u64::from(self.clock_hz) + 500_000_000) / 1_000_000_000;
        if cycles < 2 {
            return Err(Error::Unsupported);
        }
        let prescaler = cycles.div_ceil(MOST_STEPS);
        (self.steps, self.has_new_period) = (((cycles + prescaler / 2) / prescaler) as u16, true);
        self.block.write(PSC, prescaler as u32 - 1);
        self.block.write(ARR, u32::from(self.steps) - 1);
        Ok(())
    }
}
