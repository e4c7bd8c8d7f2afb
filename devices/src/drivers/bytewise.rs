//! An SPI bus of a controller that is given one byte at a time. That leaves gaps between bytes, but
//! none is lost however long another thread runs.

use super::{Progress, poll};
use crate::Error;
use crate::channels::SpiSetup;
use embedded_hal::delay::DelayNs;
use embedded_hal::spi::{ErrorType, Mode, SpiBus};

pub trait Shifter: Send {
    /// Returns the rate that it has set, which is at most `hz`.
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<u32, Error>;

    fn put(&mut self, byte: u8);

    /// What came in meanwhile, once the last bit has left.
    fn take(&mut self) -> Option<u8>;
}

pub struct Bytewise<S, D> {
    shifter: S,
    delay: D,
    bit_ns: u32,
}

impl<S: Shifter, D: DelayNs> Bytewise<S, D> {
    pub fn new(shifter: S, delay: D) -> Self {
        Bytewise { shifter, delay, bit_ns: 0 }
    }

    fn exchange(&mut self, mut byte: u8) -> Result<u8, Error> {
        self.shifter.put(byte);
        // It lets more urgent threads in, also if the byte is over at once.
        self.delay.delay_ns(self.bit_ns);
        poll(&mut self.delay, self.bit_ns, || {
            let received = self.shifter.take().inspect(|&received| byte = received);
            Ok(received.map_or(Progress::None, |_| Progress::Done))
        })?;
        Ok(byte)
    }
}

impl<S, D> ErrorType for Bytewise<S, D> {
    type Error = Error;
}

impl<S: Shifter, D: DelayNs> SpiBus for Bytewise<S, D> {
    fn read(&mut self, read: &mut [u8]) -> Result<(), Error> {
        self.transfer(read, &[])
    }

    fn write(&mut self, written: &[u8]) -> Result<(), Error> {
        self.transfer(&mut [], written)
    }

    fn transfer(&mut self, read: &mut [u8], written: &[u8]) -> Result<(), Error> {
        for at in 0..read.len().max(written.len()) {
            let received = self.exchange(written.get(at).copied().unwrap_or(0))?;
            read.get_mut(at).into_iter().for_each(|place| *place = received);
        }
        Ok(())
    }

    fn transfer_in_place(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.iter_mut().try_for_each(|byte| self.exchange(*byte).map(|received| *byte = received))
    }

    /// Each byte waits for its own end.
    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl<S: Shifter, D: DelayNs + Send> SpiSetup for Bytewise<S, D> {
    fn configure(&mut self, mode: Mode, hz: u32) -> Result<(), Error> {
        self.bit_ns = 1_000_000_000 / self.shifter.configure(mode, hz)?;
        // A transfer that timed out may have left a byte.
        self.shifter.take();
        Ok(())
    }
}
