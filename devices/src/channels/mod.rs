//! Adapters from a driver's traits to Java's one call.
//!
//! Where `embedded-hal` or `embedded-io` has a trait, the adapter uses it. They leave out setting a
//! device up and its interrupts, so each kind has one small trait of ours for that.

mod bus;
mod memory;
mod pin;
mod queue;
mod registers;
mod serial;
mod simple;

pub use bus::{I2cChannel, I2cSetup, SpiChannel, SpiSetup};
pub use memory::{CacheLine, MemoryChannel};
pub use pin::{Edges, Pin, PinChannel, Pull};
pub use registers::RegistersChannel;
pub use serial::{Frame, Parity, Serial, SerialChannel};
pub use simple::{Adc, AdcChannel, Calendar, CalendarChannel, NoCalendar};
pub use simple::{Pwm, PwmChannel, Watchdog, WatchdogChannel};

use crate::{Error, Line, Operation};
use alloc::boxed::Box;

/// An open device. Dropping it closes it.
///
/// Only the calls of a kind that [`is_slow`](crate::Kind::is_slow) may wait. All else, opening and
/// closing too, runs with interrupts masked.
pub trait Channel: Send {
    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Outcome;

    fn wants_interrupt(&self) -> bool {
        false
    }

    /// Its line, which it may share, has been raised. Says whether waiting threads should look again.
    fn interrupt(&mut self, _now: u64) -> bool {
        false
    }
}

pub type Outcome = Result<u64, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Failed(Error),
    /// Call again after an interrupt or, if there will be none, after so many nanoseconds.
    NotYet {
        nap: Option<u32>,
    },
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Failed(error)
    }
}

const UNSUPPORTED: Outcome = Err(Refusal::Failed(Error::Unsupported));
const UNTIL_INTERRUPT: Outcome = Err(Refusal::NotYet { nap: None });

pub struct Opened {
    pub channel: Box<dyn Channel>,
    pub line: Option<Line>,
}

impl Opened {
    pub fn new(channel: impl Channel + 'static) -> Opened {
        Opened { channel: Box::new(channel), line: None }
    }

    pub fn on(self, line: Option<Line>) -> Opened {
        Opened { line, ..self }
    }
}

fn done(result: Result<(), Error>) -> Outcome {
    Ok(result.map(|()| 0)?)
}
