//! How a native method fails.

use crate::DeviceError;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;

// The classes, as `ibrik.vm.NativeCall` numbers them.
const ILLEGAL_ARGUMENT: u64 = 1;
const ILLEGAL_STATE: u64 = 2;
/// The next byte is the kind of device, and the one after it the reason.
const HARDWARE: u64 = 3;

/// Thrown in Java when a native method returns it. A message is cut after 248 bytes.
#[derive(Debug)]
pub struct Exception {
    pub(crate) class: u64,
    pub(crate) message: String,
}

impl Exception {
    /// An `IllegalArgumentException`.
    pub fn illegal_argument(message: impl Display) -> Exception {
        Exception { class: ILLEGAL_ARGUMENT, message: message.to_string() }
    }

    /// An `IllegalStateException`.
    pub fn illegal_state(message: impl Display) -> Exception {
        Exception { class: ILLEGAL_STATE, message: message.to_string() }
    }
}

/// An `ibrik.hal.HardwareException`.
impl From<DeviceError> for Exception {
    fn from(DeviceError { kind, name, reason, address }: DeviceError) -> Exception {
        let message = address.map_or(name.into(), |it| format!("{name}\nat {it:#04x}"));
        Exception { class: HARDWARE | (kind as u64) << 8 | (reason as u64) << 16, message }
    }
}
