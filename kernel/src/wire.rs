//! The UART that carries the console: the board's first, another, or none.

use crate::drivers::{self, Drivers};
use crate::{Board, Uart};
use core::marker::PhantomData;
use ibrik_devices::channels::Serial;

pub(crate) struct Wire<B>(PhantomData<B>);

impl<B: Board> Wire<B> {
    #[inline(always)]
    pub fn new() -> Self {
        Wire(PhantomData)
    }
}

macro_rules! forward {
    ($method:ident($($argument:ident),*)) => {
        match drivers::moved_console::<B>() {
            None => B::console().$method($($argument),*),
            Some(Some(entry)) => B::Drivers::console(entry).$method($($argument),*),
            Some(None) => Unplugged.$method($($argument),*),
        }
    };
}

impl<B: Board> Uart for Wire<B> {
    #[inline]
    fn send(&mut self, byte: u8) {
        forward!(send(byte))
    }

    #[inline]
    fn flush(&mut self) {
        forward!(flush())
    }

    #[inline]
    fn receive(&mut self) -> Option<u8> {
        forward!(receive())
    }

    #[inline]
    fn set_receive_interrupt(&mut self, enabled: bool) {
        forward!(set_receive_interrupt(enabled))
    }
}

/// It drops all output, and never has input.
pub(crate) struct Unplugged;

impl Uart for Unplugged {
    fn send(&mut self, _: u8) {}

    fn flush(&mut self) {}

    fn receive(&mut self) -> Option<u8> {
        None
    }

    fn set_receive_interrupt(&mut self, _: bool) {}
}

/// Any driver of a UART as the console. Damaged bytes are dropped, which the link's checksums notice.
pub struct SerialConsole<S>(pub S);

impl<S: Serial> Uart for SerialConsole<S> {
    fn send(&mut self, byte: u8) {
        _ = self.0.write(&[byte]);
    }

    fn flush(&mut self) {
        _ = self.0.flush();
    }

    fn receive(&mut self) -> Option<u8> {
        let mut byte = [0];
        while self.0.read_ready().ok()? {
            if self.0.read(&mut byte).is_ok() {
                return Some(byte[0]);
            }
        }
        None
    }

    fn set_receive_interrupt(&mut self, enabled: bool) {
        self.0.listen(enabled, false);
    }
}
