//! The SMBus controller of Intel's PIIX4.
//!
//! It runs whole commands, so it is an I2C bus only for the transactions that look like one of them
//! on the wire: up to three bytes written, one read, or one written and then one or two read.

use super::{Block, Progress, poll, write_then_read};
use crate::Error;
use crate::channels::I2cSetup;
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::{ErrorType, I2c, Operation};

const STATUS: usize = 0;
const CONTROL: usize = 2;
const COMMAND: usize = 3;
const ADDRESS: usize = 4;
const DATA: [usize; 2] = [5, 6];

const BUSY: u8 = 1 << 0;
const FINISHED: u8 = 1 << 1;
const DEVICE_ERROR: u8 = 1 << 2;
const COLLISION: u8 = 1 << 3;
const KILLED: u8 = 1 << 4;
const OUTCOMES: u8 = FINISHED | DEVICE_ERROR | COLLISION | KILLED;

const KILL: u8 = 1 << 1;
const START: u8 = 1 << 6;

/// Its clock cannot be set.
const HIGHEST_HZ: u32 = 100_000;
const BYTE_NS: u32 = 90_000;

enum Protocol {
    Quick,
    Byte,
    ByteData,
    WordData,
}

pub struct Piix4Smbus<B, D> {
    pub block: B,
    pub delay: D,
}

impl<B, D> ErrorType for Piix4Smbus<B, D> {
    type Error = Error;
}

impl<B: Block, D: DelayNs> I2c for Piix4Smbus<B, D> {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), Error> {
        let (block, (written, read)) = (&self.block, write_then_read(operations)?);
        let protocol = match (written.len(), read.len()) {
            (0, 0) => Protocol::Quick,
            (1, 0) | (0, 1) => Protocol::Byte,
            (2, 0) | (1, 1) => Protocol::ByteData,
            (3, 0) | (1, 2) => Protocol::WordData,
            _ => return Err(Error::Unsupported),
        };
        block.write_byte(STATUS, OUTCOMES);
        block.write_byte(ADDRESS, address << 1 | u8::from(!read.is_empty()));
        for (register, &byte) in [COMMAND, DATA[0], DATA[1]].into_iter().zip(written) {
            block.write_byte(register, byte);
        }
        block.write_byte(CONTROL, START | (protocol as u8) << 2);
        let result = poll(&mut self.delay, BYTE_NS, || match block.read_byte(STATUS) {
            status if status & BUSY != 0 || status & OUTCOMES == 0 => Ok(Progress::None),
            status if status & COLLISION != 0 => Err(Error::ArbitrationLost),
            status if status & DEVICE_ERROR != 0 => Err(Error::NoAcknowledge),
            status if status & KILLED != 0 => Err(Error::Fault),
            _ => Ok(Progress::Done),
        });
        if result == Err(Error::TimedOut) {
            block.write_byte(CONTROL, KILL);
            self.delay.delay_ns(BYTE_NS);
            block.write_byte(CONTROL, 0);
        }
        result?;
        read.iter_mut().zip(DATA).for_each(|(byte, register)| *byte = block.read_byte(register));
        Ok(())
    }
}

impl<B: Block, D: DelayNs + Send> I2cSetup for Piix4Smbus<B, D> {
    fn set_frequency(&mut self, hz: u32) -> Result<(), Error> {
        if hz >= HIGHEST_HZ { Ok(()) } else { Err(Error::Unsupported) }
    }
}
