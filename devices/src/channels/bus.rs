//! I2C and SPI. Both are slow: a driver waits through its `DelayNs`, which lets other threads run.

use super::{Channel, Outcome, UNSUPPORTED, done};
use crate::{Error, Operation};
use alloc::vec::Vec;
use embedded_hal::digital::OutputPin;
use embedded_hal::i2c::I2c;
use embedded_hal::spi::{self, Mode, SpiBus};

pub trait I2cSetup: I2c<Error: 'static> + Send {
    /// The clock runs no faster than this.
    fn set_frequency(&mut self, hz: u32) -> Result<(), Error>;
}

pub struct I2cChannel<B>(pub B);

impl<B: I2cSetup> Channel for I2cChannel<B> {
    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Outcome {
        match operation {
            Operation::I2cConfigure => done(self.0.set_frequency((argument as u32).max(1))),
            Operation::I2cTransfer => {
                let (address, written) = (argument as u8, (argument >> 16) as usize);
                let result = match data.split_at_mut_checked(written) {
                    None => return UNSUPPORTED,
                    Some((written, [])) => self.0.write(address, written),
                    Some(([], read)) => self.0.read(address, read),
                    Some((written, read)) => self.0.write_read(address, written, read),
                };
                done(result.map_err(Error::of_i2c))
            }
            _ => UNSUPPORTED,
        }
    }
}

pub trait SpiSetup: SpiBus<Error: 'static> + Send {
    /// The clock rests at the mode's level from now on, and runs no faster than `hz`.
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<(), Error>;
}

pub struct SpiChannel<B, P> {
    pub bus: B,
    /// Outputs that are high.
    pub selects: Vec<P>,
}

impl<B: SpiSetup, P: OutputPin<Error: 'static> + Send> Channel for SpiChannel<B, P> {
    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Outcome {
        const MODES: [Mode; 4] = [spi::MODE_0, spi::MODE_1, spi::MODE_2, spi::MODE_3];
        let [.., mode, select, _, _] = argument.to_le_bytes();
        let mut pin = self.selects.get_mut(usize::from(select));
        if operation != Operation::SpiTransfer || pin.is_none() && select != u8::MAX {
            return UNSUPPORTED;
        }
        let mut drive = |is_high: bool| {
            pin.as_mut().map_or(Ok(()), |pin| pin.set_state(is_high.into()).map_err(Error::of))
        };
        self.bus.configure(MODES[usize::from(mode & 3)], (argument as u32).max(1))?;
        drive(false)?;
        let result = self.bus.transfer_in_place(data).and_then(|()| self.bus.flush());
        done(drive(true).and(result.map_err(Error::of)))
    }
}
