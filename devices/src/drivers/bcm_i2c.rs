//! The Broadcom Serial Controller, which is I2C. *BCM2835 ARM Peripherals*, chapter 3.
//!
//! It holds the clock while its FIFO is empty or full, so a late driver only slows the bus. It has no
//! command for a repeated start: it makes one if the read is started while the write is under way.
//! So the FIFO is filled only once the write is active, and the read follows with no pause.

use super::{Block, Progress, poll, write_then_read};
use crate::Error;
use crate::channels::I2cSetup;
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::{ErrorType, I2c, Operation};

const CONTROL: usize = 0x00;
const STATUS: usize = 0x04;
const LENGTH: usize = 0x08;
const ADDRESS: usize = 0x0c;
const FIFO: usize = 0x10;
const DIVIDER: usize = 0x14;
const DATA_DELAY: usize = 0x18;
const STRETCH_LIMIT: usize = 0x1c;

const READ: u32 = 1 << 0;
const CLEAR_FIFO: u32 = 1 << 4;
const START: u32 = 1 << 7;
const ENABLE: u32 = 1 << 15;

const ACTIVE: u32 = 1 << 0;
const DONE: u32 = 1 << 1;
/// A read is under way, and the FIFO is nearly full.
const NEEDS_READING: u32 = 1 << 3;
const HAS_ROOM: u32 = 1 << 4;
const HAS_DATA: u32 = 1 << 5;
const NO_ACKNOWLEDGE: u32 = 1 << 8;
const CLOCK_HELD: u32 = 1 << 9;

pub struct BcmI2c<B, D> {
    block: B,
    clock_hz: u32,
    byte_ns: u32,
    delay: D,
}

impl<B: Block, D: DelayNs> BcmI2c<B, D> {
    pub fn new(block: B, clock_hz: u32, delay: D) -> Self {
        BcmI2c { block, clock_hz, byte_ns: 90_000, delay }
    }

    /// Also gives up a transfer that is under way.
    fn reset(&self) {
        self.block.write(CONTROL, CLEAR_FIFO);
        self.block.write(STATUS, DONE | NO_ACKNOWLEDGE | CLOCK_HELD);
    }

    fn transfer(&mut self, mut written: &[u8], read: &mut [u8]) -> Result<(), Error> {
        let (block, read_bytes) = (&self.block, read.len());
        let start = |bytes: usize, direction| {
            block.write(LENGTH, bytes as u32);
            block.write(CONTROL, ENABLE | START | direction);
        };
        match written.is_empty() && read_bytes != 0 {
            true => start(read_bytes, READ),
            false => start(written.len(), 0),
        }
        let mut places = read.iter_mut();
        poll(&mut self.delay, self.byte_ns, || {
            let (status, left) = (block.read(STATUS), written.len() + places.len());
            if status & CLOCK_HELD != 0 {
                return Err(Error::TimedOut);
            } else if status & NO_ACKNOWLEDGE != 0 {
                return Err(Error::NoAcknowledge);
            }
            while let [byte, rest @ ..] = written
                && block.read(STATUS) & (ACTIVE | HAS_ROOM) == ACTIVE | HAS_ROOM
            {
                block.write(FIFO, (*byte).into());
                written = rest;
                if written.is_empty() && read_bytes != 0 {
                    start(read_bytes, READ);
                }
            }
            // There is one FIFO, so until then what it holds may be what is still to be written.
            if status & (NEEDS_READING | DONE) != 0 {
                while block.read(STATUS) & HAS_DATA != 0
                    && let Some(place) = places.next()
                {
                    *place = block.read(FIFO) as u8;
                }
            }
            match (status & DONE != 0, written.len() + places.len()) {
                (true, 0) => Ok(Progress::Done),
                (true, _) => Err(Error::Fault),
                (false, now) => Ok(if now < left { Progress::Some } else { Progress::None }),
            }
        })
    }
}

impl<B, D> ErrorType for BcmI2c<B, D> {
    type Error = Error;
}

impl<B: Block, D: DelayNs> I2c for BcmI2c<B, D> {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Error> {
        let (written, read) = write_then_read(operations)?;
        if written.len().max(read.len()) > 0xffff {
            return Err(Error::Unsupported);
        }
        self.reset();
        self.block.write(ADDRESS, address.into());
        let result = self.transfer(written, read);
        self.reset();
        result
    }
}

impl<B: Block, D: DelayNs + Send> I2cSetup for BcmI2c<B, D> {
    fn set_frequency(&mut self, hz: u32) -> Result<(), Error> {
        // The divider's lowest bit is ignored, and both delays must be below half of it.
        let divider = self.clock_hz.div_ceil(hz).next_multiple_of(2).max(4);
        if divider > 0xfffe {
            return Err(Error::Unsupported);
        }
        let hz = self.clock_hz / divider;
        self.block.write(DIVIDER, divider);
        self.block.write(DATA_DELAY, (divider / 16).max(1) << 16 | (divider / 4).max(1));
        // In cycles of the bus: the 35 ms of SMBus.
        self.block.write(STRETCH_LIMIT, (hz / 1000 * 35).clamp(1, 0xffff));
        self.byte_ns = (1_000_000_000 / hz).saturating_mul(9);
        Ok(())
    }
}
