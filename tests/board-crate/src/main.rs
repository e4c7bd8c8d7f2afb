//! A crate with a `Board` of its own, and a native method for each type. `Probe.java` calls them.

#![no_std]
#![no_main]

use core::convert::identity;
use ibrik_board::embedded_hal::delay::DelayNs;
use ibrik_board::internals::boards::malta::peripherals::{Peripherals, WithDrivers as Malta};
use ibrik_board::internals::kernel::arch::{Clock, Region, mips64::Mips64};
use ibrik_board::internals::kernel::{Board, Uart};
use ibrik_board::{Delay, Exception};

ibrik_board::firmware! {
    board = Probe;
    "Probe.same" = identity(bool) -> bool;
    "Probe.same" = identity(i8) -> i8;
    "Probe.same" = identity(u16) -> u16;
    "Probe.same" = identity(i16) -> i16;
    "Probe.same" = identity(i32) -> i32;
    "Probe.same" = identity(i64) -> i64;
    "Probe.same" = identity(f32) -> f32;
    "Probe.same" = identity(f64) -> f64;
    "Probe.scale" = scale(&[u8], f64, &mut [u8], i64) -> i32;
    "Probe.fail" = fail();
}

/// It sleeps, so that another thread can move the arrays.
fn scale(from: &[u8], factor: f64, to: &mut [u8], offset: i64) -> i32 {
    Delay.delay_ms(50);
    for (place, &byte) in to.iter_mut().zip(from) {
        *place = ((f64::from(byte) * factor) as i64 + offset) as u8;
    }
    from.len() as i32
}

fn fail() -> Result<(), Exception> {
    Err(Exception::illegal_state(format_args!("x{}", "é".repeat(200))))
}

struct Probe;

impl Board for Probe {
    type Cpu = Mips64;
    type Drivers = Peripherals;

    const DEFAULT_STACK_BYTES: u32 = 64 << 10;

    unsafe fn start(ram: &[Region]) -> u32 {
        // SAFETY: the duties are the caller's.
        unsafe { Malta::start(ram) }
    }

    fn console() -> impl Uart {
        Malta::console()
    }

    fn clock() -> impl Clock {
        Malta::clock()
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        Malta::handle_interrupt(on_input);
    }

    fn power_off() -> ! {
        Malta::power_off()
    }
}
