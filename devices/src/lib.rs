//! The native side of `ibrik.hal`.
//!
//! ```text
//! Java's Channel.call ─► kernel ─► Hub ─► Channel ─► embedded-hal driver ─► Block of registers
//! ```
//!
//! A board's [`Device`]s are data. Opening one gives a [`Channel`], which is one of the adapters in
//! [`channels`] around a driver: one of [`drivers`], or any other that has the `embedded-hal` traits.
//! The [`Hub`] knows what is open, which pins that takes, and which threads wait for it.
//!
//! Nothing here knows a processor, a thread or an address, so all of it is tested on the host.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod channels;
pub mod crash;
mod description;
pub mod drivers;
mod error;
mod hub;
mod operation;

pub use channels::{Channel, Opened, Refusal};
pub use description::{Device, Emulated, Entry, Kind, Line, Misfit};
pub use error::Error;
pub use hub::{Handle, Hub, Waiter};
pub use operation::Operation;
