//! An I2C controller, as the master.
//!
//! It receives one byte ahead of the driver, so it must be told in advance where to withhold the
//! acknowledgement. How differs for reads of one byte, of two and of more. For the last two the
//! driver acts while the controller holds the clock low, so it may be late by any time.

use crate::Error;
use crate::channels::I2cSetup;
use crate::drivers::{Block, Progress, poll, write_then_read};
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::{ErrorType, I2c, Operation};

const CR1: usize = 0x00;
const CR2: usize = 0x04;
const DR: usize = 0x10;
const SR1: usize = 0x14;
const SR2: usize = 0x18;
const CCR: usize = 0x1c;
const TRISE: usize = 0x20;

const PE: u32 = 1 << 0;
const START: u32 = 1 << 8;
const STOP: u32 = 1 << 9;
const ACK: u32 = 1 << 10;
/// `ACK` is for the byte after the next.
const POS: u32 = 1 << 11;
const SWRST: u32 = 1 << 15;

const SB: u32 = 1 << 0;
const ADDR: u32 = 1 << 1;
const BTF: u32 = 1 << 2;
const RXNE: u32 = 1 << 6;
const TXE: u32 = 1 << 7;
const ARLO: u32 = 1 << 9;
const AF: u32 = 1 << 10;

const FAST_MODE: u32 = 1 << 15;
const STANDARD_HZ: u32 = 100_000;
const FAST_HZ: u32 = 400_000;

pub struct Stm32I2c<B, D> {
    block: B,
    clock_hz: u32,
    delay: D,
    /// `CCR` and `TRISE`.
    timing: (u32, u32),
    bit_ns: u32,
}

impl<B: Block, D: DelayNs + Send> Stm32I2c<B, D> {
    pub fn new(block: B, clock_hz: u32, delay: D) -> Result<Self, Error> {
        let mut bus = Stm32I2c { block, clock_hz, delay, timing: (0, 0), bit_ns: 0 };
        bus.set_frequency(STANDARD_HZ)?;
        Ok(bus)
    }
}

impl<B: Block, D: DelayNs> Stm32I2c<B, D> {
    fn reset(&self) {
        self.block.write(CR1, SWRST);
        self.block.write(CR1, 0);
        self.block.write(CR2, self.clock_hz / 1_000_000);
        self.block.write(CCR, self.timing.0);
        self.block.write(TRISE, self.timing.1);
        self.block.write(CR1, PE);
    }

    /// A bus error is not heeded: a master sees spurious ones, and its transfer goes on.
    fn wait_for(&mut self, event: u32) -> Result<(), Error> {
        poll(&mut self.delay, self.bit_ns, || match self.block.read(SR1) {
            status if status & ARLO != 0 => Err(Error::ArbitrationLost),
            status if status & AF != 0 => Err(Error::NoAcknowledge),
            status if status & event != 0 => Ok(Progress::Done),
            _ => Ok(Progress::None),
        })
    }

    /// The clock is then held low until [`Self::go_on`].
    fn address(&mut self, byte: u8) -> Result<(), Error> {
        self.block.write(CR1, PE | ACK | START);
        self.wait_for(SB)?;
        self.block.write(DR, byte.into());
        self.wait_for(ADDR)
    }

    /// This read, after that of `SR1`, clears `ADDR`.
    fn go_on(&self) {
        self.block.read(SR2);
    }

    fn send(&mut self, address: u8, bytes: &[u8]) -> Result<(), Error> {
        self.address(address << 1)?;
        self.go_on();
        for &byte in bytes {
            self.wait_for(TXE)?;
            self.block.write(DR, byte.into());
        }
        if bytes.is_empty() { Ok(()) } else { self.wait_for(BTF) }
    }

    fn take_after(&mut self, event: u32, control: Option<u32>) -> Result<u8, Error> {
        self.wait_for(event)?;
        control.into_iter().for_each(|bits| self.block.write(CR1, PE | bits));
        Ok(self.block.read(DR) as u8)
    }

    /// It ends with the stop condition.
    fn receive(&mut self, address: u8, bytes: &mut [u8]) -> Result<(), Error> {
        self.address(address << 1 | 1)?;
        let count = bytes.len();
        match count {
            1 => self.block.write(CR1, PE),
            2 => self.block.write(CR1, PE | POS),
            _ => {}
        }
        self.go_on();
        if count == 1 {
            self.block.write(CR1, PE | STOP);
        }
        for (place, left) in bytes.iter_mut().zip((1..=count).rev()) {
            *place = match left {
                3 => self.take_after(BTF, Some(0))?,
                2 => self.take_after(BTF, Some(STOP))?,
                _ => self.take_after(RXNE, None)?,
            };
        }
        Ok(())
    }

    fn transfer(&mut self, address: u8, written: &[u8], read: &mut [u8]) -> Result<(), Error> {
        if !written.is_empty() || read.is_empty() {
            self.send(address, written)?;
        }
        if !read.is_empty() {
            return self.receive(address, read);
        }
        self.block.write(CR1, PE | STOP);
        Ok(())
    }
}

impl<B, D> ErrorType for Stm32I2c<B, D> {
    type Error = Error;
}

impl<B: Block, D: DelayNs> I2c for Stm32I2c<B, D> {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Error> {
        let (written, read) = write_then_read(operations)?;
        let mut result = self.transfer(address, written, read);
        if result == Err(Error::NoAcknowledge) {
            self.block.write(CR1, PE | STOP);
        }
        if matches!(result, Ok(()) | Err(Error::NoAcknowledge)) {
            let has_stopped = || self.block.read(CR1) & STOP == 0;
            let look = || Ok(if has_stopped() { Progress::Done } else { Progress::None });
            result = result.and(poll(&mut self.delay, self.bit_ns, look));
        }
        if result.is_err() {
            self.reset();
        }
        result
    }
}

impl<B: Block, D: DelayNs + Send> I2cSetup for Stm32I2c<B, D> {
    fn set_frequency(&mut self, hz: u32) -> Result<(), Error> {
        // A bit is two or three times `CCR`, and a line may rise for 1000 or 300 ns.
        let (hz, megahertz) = (hz.min(FAST_HZ), self.clock_hz / 1_000_000);
        let (mode, parts, rise) = match hz {
            ..=STANDARD_HZ => (0, 2, megahertz),
            _ => (FAST_MODE, 3, megahertz * 3 / 10),
        };
        let count = self.clock_hz.div_ceil(parts * hz);
        if count > 0xfff {
            return Err(Error::Unsupported);
        }
        (self.timing, self.bit_ns) = ((mode | count, rise + 1), 1_000_000_000 / hz);
        self.reset();
        Ok(())
    }
}
