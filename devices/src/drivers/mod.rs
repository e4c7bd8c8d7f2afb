//! Drivers. Each is given a [`Block`] and its clock's rate, and knows no board.
//!
//! No wait is without a bound, except in `embedded_io`'s calls, which block by contract and which the
//! channels make only when the UART is ready.

pub mod bcm_gpio;
pub mod bcm_i2c;
pub mod bcm_mini_uart;
pub mod bcm_pwm;
pub mod bcm_spi;
pub mod bcm_watchdog;
pub mod bytewise;
pub mod cmsdk;
pub mod goldfish_rtc;
pub mod i6300esb;
pub mod ib700;
pub mod latch;
pub mod mc146818;
pub mod ns16550;
pub mod pci;
pub mod piix4_smbus;
pub mod pl011;
pub mod pl022;
pub mod pl031;
pub mod pl061;
pub mod sbcon;
pub mod stm32;

use crate::{Error, Line};
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::Operation;

/// A device's registers, or a model of them. A width is 1, 2 or 4 bytes.
pub trait Block: Send + 'static {
    fn load(&self, offset: usize, width: usize) -> u32;

    fn store(&self, offset: usize, width: usize, value: u32);

    fn read(&self, offset: usize) -> u32 {
        self.load(offset, 4)
    }

    fn write(&self, offset: usize, value: u32) {
        self.store(offset, 4, value);
    }

    fn read_byte(&self, offset: usize) -> u8 {
        self.load(offset, 1) as u8
    }

    fn write_byte(&self, offset: usize, value: u8) {
        self.store(offset, 1, value.into());
    }

    /// Sets or clears the bits of a mask.
    fn change(&self, offset: usize, mask: u32, set: bool) {
        self.write(offset, self.read(offset) & !mask | if set { mask } else { 0 });
    }
}

/// How a driver makes its own line pending, where its device would miss a condition that holds already.
#[derive(Clone, Copy)]
pub struct Raise {
    pub line: Option<Line>,
    pub with: fn(Line),
}

impl Raise {
    fn now(self) {
        self.line.into_iter().for_each(self.with);
    }
}

/// A bus that makes no progress for this long is stuck. SMBus allows a device 35 ms.
const PATIENCE_NS: u64 = 100_000_000;

/// What one look at a busy device found.
enum Progress {
    None,
    Some,
    Done,
}

/// Calls `look` every `step_ns` until it is done, fails, or has long made no progress.
fn poll(
    delay: &mut impl DelayNs,
    step_ns: u32,
    mut look: impl FnMut() -> Result<Progress, Error>,
) -> Result<(), Error> {
    /// More than a FIFO's worth of steps, however slow the bus.
    const LEAST_STEPS: u64 = 32;
    let step = u64::from(step_ns);
    let mut waited = 0;
    while waited <= PATIENCE_NS.max(LEAST_STEPS * step) {
        waited = match look()? {
            Progress::Done => return Ok(()),
            Progress::Some => 0,
            Progress::None => waited + step.max(1),
        };
        delay.delay_ns(step_ns);
    }
    Err(Error::TimedOut)
}

/// What is written and what is then read. No controller here can do more in one transaction.
fn write_then_read<'a>(
    operations: &'a mut [Operation<'_>],
) -> Result<(&'a [u8], &'a mut [u8]), Error> {
    match operations {
        [] => Ok((&[], &mut [])),
        [Operation::Write(written)] => Ok((written, &mut [])),
        [Operation::Read(read)] => Ok((&[], read)),
        [Operation::Write(written), Operation::Read(read)] => Ok((written, read)),
        _ => Err(Error::Unsupported),
    }
}

/// Implements `embedded_io` for a UART that has `has_input`, `has_room`, `take` and `put`.
macro_rules! byte_stream {
    ($uart:ident) => {
        impl<B: Block> embedded_io::ErrorType for $uart<B> {
            type Error = Error;
        }

        impl<B: Block> embedded_io::ReadReady for $uart<B> {
            fn read_ready(&mut self) -> Result<bool, Error> {
                Ok(self.has_input())
            }
        }

        impl<B: Block> embedded_io::WriteReady for $uart<B> {
            fn write_ready(&mut self) -> Result<bool, Error> {
                Ok(self.has_room())
            }
        }

        impl<B: Block> embedded_io::Read for $uart<B> {
            fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
                let Some(first) = bytes.first_mut() else { return Ok(0) };
                while !self.has_input() {}
                *first = self.take()?;
                Ok(1)
            }
        }

        impl<B: Block> embedded_io::Write for $uart<B> {
            fn write(&mut self, bytes: &[u8]) -> Result<usize, Error> {
                let Some(&first) = bytes.first() else { return Ok(0) };
                while !self.has_room() {}
                self.put(first);
                Ok(1)
            }

            fn flush(&mut self) -> Result<(), Error> {
                while !self.is_idle() {}
                Ok(())
            }
        }
    };
}
use byte_stream;

/// Implements `embedded_hal::digital` for a pin that has `level` and `drive`.
macro_rules! digital_pin {
    ($pin:ident<$($parameter:ident: $bound:path),*>) => {
        impl<$($parameter: $bound),*> embedded_hal::digital::ErrorType for $pin<$($parameter),*> {
            type Error = core::convert::Infallible;
        }

        impl<$($parameter: $bound),*> embedded_hal::digital::InputPin for $pin<$($parameter),*> {
            fn is_high(&mut self) -> Result<bool, Self::Error> {
                Ok(self.level())
            }

            fn is_low(&mut self) -> Result<bool, Self::Error> {
                Ok(!self.level())
            }
        }

        impl<$($parameter: $bound),*> embedded_hal::digital::OutputPin for $pin<$($parameter),*> {
            fn set_high(&mut self) -> Result<(), Self::Error> {
                self.drive(true);
                Ok(())
            }

            fn set_low(&mut self) -> Result<(), Self::Error> {
                self.drive(false);
                Ok(())
            }
        }
    };
}
use digital_pin;
