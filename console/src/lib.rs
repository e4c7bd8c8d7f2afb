//! The console link: everything that passes between a board and its host over one UART.
//!
//! Standard output is plain bytes. All else travels in checksummed frames, which are delimited by
//! bytes that UTF-8 never uses. So text needs no escapes, and no output can forge a frame.
//!
//! This crate does no I/O, and only `requests` allocates. [`board`] is the kernel's end, [`host`]
//! the tool's. `docs/console-link.md` gives the format.

#![no_std]

#[cfg(any(test, feature = "requests"))]
extern crate alloc;

pub mod board;
mod frame;
pub mod heap;
pub mod host;
pub mod loader;
#[cfg(any(test, feature = "requests"))]
pub mod requests;

/// Sent in the greeting. New kinds of frame do not change it, since receivers skip unknown kinds.
pub const VERSION: u8 = 1;

/// Where encoded bytes go: a UART, or a buffer.
pub trait Wire {
    fn put(&mut self, byte: u8);
}

impl<F: FnMut(u8)> Wire for F {
    fn put(&mut self, byte: u8) {
        self(byte);
    }
}
