//! One of the two PWM channels of the BCM2835 family. *BCM2835 ARM Peripherals*, chapter 9.
//!
//! Both count the same clock, which is always half the crystal's, so neither disturbs the other.

use super::Block;
use crate::Error;
use crate::channels::Pwm;
use embedded_hal::pwm::{ErrorType, SetDutyCycle};

const CONTROL: usize = 0x00;
/// The second channel's are 0x10 further on, and its control bits 8 higher.
const RANGE: usize = 0x10;
const DATA: usize = 0x14;

const ENABLE: u32 = 1 << 0;
/// One pulse in each period, where the default spreads the high cycles evenly.
const MARK_AND_SPACE: u32 = 1 << 7;

// The clock manager's pair of registers, laid out as in section 6.3.
const CLOCK_CONTROL: usize = 0;
const CLOCK_DIVISOR: usize = 4;
const PASSWORD: u32 = 0x5a << 24;
const SOURCE: u32 = 0xf;
const FROM_CRYSTAL: u32 = 1;
const CLOCK_ENABLE: u32 = 1 << 4;
const CLOCK_BUSY: u32 = 1 << 7;
/// With twelve bits of fraction.
const BY_TWO: u32 = 2 << 12;

/// A clock stops at the end of its cycle, which even the slowest reaches within so many reads.
const PATIENCE: u32 = 100_000;

pub struct BcmPwm<B> {
    block: B,
    channel: usize,
    clock_hz: u32,
    range: u32,
}

impl<B: Block> BcmPwm<B> {
    pub fn new(block: B, clock: B, crystal_hz: u32, channel: u8) -> Result<Self, Error> {
        if channel > 1 {
            return Err(Error::NoSuchDevice);
        }
        let control = clock.read(CLOCK_CONTROL) & (SOURCE | CLOCK_ENABLE);
        if control != FROM_CRYSTAL | CLOCK_ENABLE || clock.read(CLOCK_DIVISOR) & 0xff_ffff != BY_TWO
        {
            // Nothing may change while it runs, nor in the write that enables it.
            clock.write(CLOCK_CONTROL, PASSWORD | control & SOURCE);
            let is_stopped = |_: &u32| clock.read(CLOCK_CONTROL) & CLOCK_BUSY == 0;
            (0..PATIENCE).find(is_stopped).ok_or(Error::TimedOut)?;
            clock.write(CLOCK_DIVISOR, PASSWORD | BY_TWO);
            clock.write(CLOCK_CONTROL, PASSWORD | FROM_CRYSTAL);
            clock.write(CLOCK_CONTROL, PASSWORD | FROM_CRYSTAL | CLOCK_ENABLE);
        }
        let channel = usize::from(channel);
        block.write(DATA + 0x10 * channel, 0);
        Ok(BcmPwm { block, channel, clock_hz: crystal_hz / 2, range: 0 })
    }
}

impl<B> ErrorType for BcmPwm<B> {
    type Error = Error;
}

impl<B: Block> SetDutyCycle for BcmPwm<B> {
    fn max_duty_cycle(&self) -> u16 {
        u16::MAX
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Error> {
        let high = (u64::from(self.range) * u64::from(duty) + 0x7fff) / 0xffff;
        self.block.write(DATA + 0x10 * self.channel, high as u32);
        Ok(())
    }
}

impl<B: Block> Pwm for BcmPwm<B> {
    fn set_period(&mut self, ns: u32) -> Result<(), Error> {
        let range = (u64::from(ns) * u64::from(self.clock_hz) + 500_000_000) / 1_000_000_000;
        if range < 2 {
            return Err(Error::Unsupported);
        }
        self.range = range as u32;
        self.block.write(RANGE + 0x10 * self.channel, self.range);
        let shift = 8 * self.channel;
        let other = self.block.read(CONTROL) & !(0xff << shift);
        self.block.write(CONTROL, other | (ENABLE | MARK_AND_SPACE) << shift);
        Ok(())
    }
}
