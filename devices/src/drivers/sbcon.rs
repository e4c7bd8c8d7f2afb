//! I2C on Arm's SBCon, which is only two open-drain lines: the driver makes every edge itself.
//!
//! It is the only master. Between two calls here the clock is low, unless the bus is idle.

use super::{Block, Progress, poll, write_then_read};
use crate::Error;
use crate::channels::I2cSetup;
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::{ErrorType, I2c, Operation};

/// It reads as the two levels, and a store lets lines go.
const RELEASE: usize = 0x00;
const PULL_LOW: usize = 0x04;

const SCL: u32 = 1 << 0;
const SDA: u32 = 1 << 1;

const STANDARD_HALF_BIT_NS: u32 = 5000;

pub struct Sbcon<B, D> {
    block: B,
    delay: D,
    half_bit_ns: u32,
}

impl<B: Block, D: DelayNs> Sbcon<B, D> {
    pub fn new(block: B, delay: D) -> Self {
        block.write(RELEASE, SCL | SDA);
        Sbcon { block, delay, half_bit_ns: STANDARD_HALF_BIT_NS }
    }

    fn set_data(&mut self, is_high: bool) {
        self.block.write(if is_high { RELEASE } else { PULL_LOW }, SDA);
        self.delay.delay_ns(self.half_bit_ns);
    }

    /// A device may hold the clock low for a while. Returns the level of the data.
    fn raise_clock(&mut self) -> Result<bool, Error> {
        self.block.write(RELEASE, SCL);
        poll(&mut self.delay, self.half_bit_ns, || {
            Ok(if self.block.read(RELEASE) & SCL != 0 { Progress::Done } else { Progress::None })
        })?;
        self.delay.delay_ns(self.half_bit_ns);
        Ok(self.block.read(RELEASE) & SDA != 0)
    }

    /// Sending a one is how to listen.
    fn exchange_bit(&mut self, is_high: bool) -> Result<bool, Error> {
        self.set_data(is_high);
        let level = self.raise_clock()?;
        self.block.write(PULL_LOW, SCL);
        Ok(level)
    }

    fn exchange(&mut self, byte: u8) -> Result<u8, Error> {
        let mut bits = (0..8).rev().map(|place| byte >> place & 1 != 0);
        bits.try_fold(0, |received, bit| Ok(received << 1 | u8::from(self.exchange_bit(bit)?)))
    }

    fn send(&mut self, byte: u8) -> Result<(), Error> {
        self.exchange(byte)?;
        if self.exchange_bit(true)? { Err(Error::NoAcknowledge) } else { Ok(()) }
    }

    fn start(&mut self, address_and_direction: u8) -> Result<(), Error> {
        self.set_data(true);
        // Data that is held low would read as an acknowledgement of everything.
        if !self.raise_clock()? {
            return Err(Error::TimedOut);
        }
        self.set_data(false);
        self.block.write(PULL_LOW, SCL);
        self.send(address_and_direction)
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.set_data(false);
        let result = self.raise_clock().map(drop);
        self.set_data(true);
        result
    }

    fn transfer(&mut self, address: u8, written: &[u8], read: &mut [u8]) -> Result<(), Error> {
        if !written.is_empty() || read.is_empty() {
            self.start(address << 1)?;
            written.iter().try_for_each(|&byte| self.send(byte))?;
        }
        if !read.is_empty() {
            self.start(address << 1 | 1)?;
        }
        let count = read.len();
        for (at, place) in read.iter_mut().enumerate() {
            *place = self.exchange(u8::MAX)?;
            self.exchange_bit(at + 1 == count)?;
        }
        Ok(())
    }
}

impl<B, D> ErrorType for Sbcon<B, D> {
    type Error = Error;
}

impl<B: Block, D: DelayNs> I2c for Sbcon<B, D> {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Error> {
        let (written, read) = write_then_read(operations)?;
        let result = self.transfer(address, written, read);
        result.and(self.stop())
    }
}

impl<B: Block, D: DelayNs + Send> I2cSetup for Sbcon<B, D> {
    fn set_frequency(&mut self, hz: u32) -> Result<(), Error> {
        self.half_bit_ns = 500_000_000u32.div_ceil(hz);
        Ok(())
    }
}
