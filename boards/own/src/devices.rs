//! The board's devices with `embedded-hal`'s traits, by the names that `ibrik boards` lists.

use crate::glue::KERNEL;
use alloc::vec::Vec;
use embedded_hal::{delay::DelayNs, digital, i2c};
use ibrik_devices::{Error, Handle, Kind, Operation};

/// The failure of a device. `?` makes it a `HardwareException` that names the device.
#[derive(Clone, Copy, Debug)]
pub struct DeviceError {
    pub(crate) kind: Kind,
    pub(crate) name: &'static str,
    pub(crate) reason: Error,
    pub(crate) address: Option<u8>,
}

impl i2c::Error for DeviceError {
    fn kind(&self) -> i2c::ErrorKind {
        i2c::Error::kind(&self.reason)
    }
}

impl digital::Error for DeviceError {
    fn kind(&self) -> digital::ErrorKind {
        digital::ErrorKind::Other
    }
}

struct Device {
    kind: Kind,
    name: &'static str,
    handle: Handle,
}

impl Device {
    /// `setup` is its first operation.
    fn open(kind: Kind, name: &'static str, setup: (Operation, u64)) -> Result<Self, DeviceError> {
        let failed = |reason| DeviceError { kind, name, reason, address: None };
        let mut device = Device { kind, name, handle: (KERNEL.open)(kind, name).map_err(failed)? };
        device.call(setup.0, setup.1, &mut []).map_err(failed)?;
        Ok(device)
    }

    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Result<(), Error> {
        (KERNEL.call)(self.handle, operation, argument, data).map(drop)
    }

    fn failure(&self, reason: Error, address: Option<u8>) -> DeviceError {
        DeviceError { kind: self.kind, name: self.name, reason, address }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        (KERNEL.close)(self.handle);
    }
}

/// An I2C bus, which nothing else can open until this is dropped. A transaction is writes, then reads.
pub struct I2c(Device);

impl I2c {
    /// The clock runs no faster than `hz`.
    pub fn open(name: &'static str, hz: u32) -> Result<I2c, DeviceError> {
        Device::open(Kind::I2c, name, (Operation::I2cConfigure, hz.into())).map(I2c)
    }

    fn transfer(&mut self, address: u8, steps: &mut [i2c::Operation<'_>]) -> Result<(), Error> {
        let (mut data, mut written) = (Vec::new(), 0);
        for step in &*steps {
            match step {
                i2c::Operation::Read(room) => data.extend_from_slice(room),
                i2c::Operation::Write(_) if written < data.len() => return Err(Error::Unsupported),
                i2c::Operation::Write(bytes) => {
                    data.extend_from_slice(bytes);
                    written = data.len();
                }
            }
        }
        if address > 0x7f {
            return Err(Error::Unsupported);
        }
        let argument = u64::from(address) | (written as u64) << 16;
        self.0.call(Operation::I2cTransfer, argument, &mut data)?;
        let mut received = data.into_iter().skip(written);
        for step in steps {
            if let i2c::Operation::Read(room) = step {
                room.iter_mut().zip(&mut received).for_each(|(place, byte)| *place = byte);
            }
        }
        Ok(())
    }
}

impl i2c::ErrorType for I2c {
    type Error = DeviceError;
}

impl i2c::I2c for I2c {
    fn transaction(
        &mut self,
        address: u8,
        operations: &mut [i2c::Operation<'_>],
    ) -> Result<(), DeviceError> {
        self.transfer(address, operations).map_err(|reason| self.0.failure(reason, Some(address)))
    }
}

/// A pin that is driven, which nothing else can open until this is dropped.
pub struct Output(Device);

impl Output {
    pub fn open(name: &'static str, is_high: bool) -> Result<Output, DeviceError> {
        Device::open(Kind::Pin, name, (Operation::PinOutput, is_high.into())).map(Output)
    }

    fn drive(&mut self, is_high: bool) -> Result<(), DeviceError> {
        let result = self.0.call(Operation::PinWrite, is_high.into(), &mut []);
        result.map_err(|reason| self.0.failure(reason, None))
    }
}

impl digital::ErrorType for Output {
    type Error = DeviceError;
}

impl digital::OutputPin for Output {
    fn set_low(&mut self) -> Result<(), DeviceError> {
        self.drive(false)
    }

    fn set_high(&mut self) -> Result<(), DeviceError> {
        self.drive(true)
    }
}

/// Waits, and lets Java's other threads run meanwhile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, ns: u32) {
        (KERNEL.delay)(ns);
    }
}
