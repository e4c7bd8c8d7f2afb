//! How a device fails.

use core::any::Any;
use core::fmt;
use embedded_hal::{digital, i2c, pwm, spi};

/// `ibrik.hal.HardwareException.Reason`, by ordinal. It is also the error of every driver here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[repr(u8)]
pub enum Error {
    NoSuchDevice,
    InUse,
    Closed,
    Unsupported,
    TimedOut,
    NoAcknowledge,
    ArbitrationLost,
    Fault,
    Overrun,
    Parity,
    Framing,
    NoMemory,
}

impl Error {
    /// Any driver's error. The traits cannot say that a bus is stuck or a byte damaged, so a driver
    /// that knows uses this type, and it comes through unchanged.
    pub fn of(error: impl Any) -> Error {
        (&error as &dyn Any).downcast_ref().copied().unwrap_or(Error::Fault)
    }

    pub fn of_i2c(error: impl i2c::Error + Any) -> Error {
        match error.kind() {
            i2c::ErrorKind::NoAcknowledge(_) => Error::NoAcknowledge,
            i2c::ErrorKind::ArbitrationLoss => Error::ArbitrationLost,
            i2c::ErrorKind::Overrun => Error::Overrun,
            _ => Error::of(error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl core::error::Error for Error {}

impl i2c::Error for Error {
    fn kind(&self) -> i2c::ErrorKind {
        match self {
            Error::NoAcknowledge => {
                i2c::ErrorKind::NoAcknowledge(i2c::NoAcknowledgeSource::Unknown)
            }
            Error::ArbitrationLost => i2c::ErrorKind::ArbitrationLoss,
            _ => i2c::ErrorKind::Other,
        }
    }
}

impl spi::Error for Error {
    fn kind(&self) -> spi::ErrorKind {
        spi::ErrorKind::Other
    }
}

impl pwm::Error for Error {
    fn kind(&self) -> pwm::ErrorKind {
        pwm::ErrorKind::Other
    }
}

impl digital::Error for Error {
    fn kind(&self) -> digital::ErrorKind {
        digital::ErrorKind::Other
    }
}

impl embedded_io::Error for Error {
    fn kind(&self) -> embedded_io::ErrorKind {
        match self {
            Error::Parity | Error::Framing => embedded_io::ErrorKind::InvalidData,
            _ => embedded_io::ErrorKind::Other,
        }
    }
}
