//! The devices whose operations are one call of a driver each.

use super::{Channel, Outcome, UNSUPPORTED, done};
use crate::{Error, Operation};
use embedded_hal::pwm::SetDutyCycle;

/// One channel of a converter. It is slow, so it may wait for the conversion.
pub trait Adc: Send {
    fn read(&mut self) -> Result<u32, Error>;

    /// The largest sample, and its microvolts.
    fn range(&self) -> (u32, u32);
}

pub struct AdcChannel<A>(pub A);

impl<A: Adc> Channel for AdcChannel<A> {
    fn call(&mut self, operation: Operation, _: u64, _: &mut [u8]) -> Outcome {
        let (largest, microvolts) = self.0.range();
        match operation {
            Operation::AdcRead => Ok(self.0.read()?.into()),
            Operation::AdcRange => Ok(u64::from(microvolts) << 32 | u64::from(largest)),
            _ => UNSUPPORTED,
        }
    }
}

pub trait Pwm: SetDutyCycle<Error: 'static> + Send {
    fn set_period(&mut self, ns: u32) -> Result<(), Error>;
}

pub struct PwmChannel<P: Pwm> {
    pwm: P,
    period_ns: u32,
}

impl<P: Pwm> PwmChannel<P> {
    pub fn new(pwm: P) -> Self {
        PwmChannel { pwm, period_ns: 0 }
    }
}

impl<P: Pwm> Channel for PwmChannel<P> {
    fn call(&mut self, operation: Operation, argument: u64, _: &mut [u8]) -> Outcome {
        let (period, high) = (argument >> 32, u64::from(argument as u32));
        if operation != Operation::PwmSet || period == 0 || high > period {
            return UNSUPPORTED;
        }
        if period as u32 != self.period_ns {
            self.pwm.set_period(period as u32)?;
            self.period_ns = period as u32;
        }
        let duty = (high * u64::from(self.pwm.max_duty_cycle()) + period / 2) / period;
        done(self.pwm.set_duty_cycle(duty as u16).map_err(Error::of))
    }
}

impl<P: Pwm> Drop for PwmChannel<P> {
    fn drop(&mut self) {
        _ = self.pwm.set_duty_cycle_fully_off();
    }
}

pub trait Watchdog: Send {
    /// It waits at least that long.
    fn start(&mut self, ns: u64) -> Result<(), Error>;

    /// It does nothing unless it was started.
    fn feed(&mut self);

    fn stop(&mut self) -> Result<(), Error>;

    fn caused_reset(&mut self) -> Result<bool, Error> {
        Err(Error::Unsupported)
    }
}

pub struct WatchdogChannel<W>(pub W);

impl<W: Watchdog> Channel for WatchdogChannel<W> {
    fn call(&mut self, operation: Operation, argument: u64, _: &mut [u8]) -> Outcome {
        match operation {
            Operation::WatchdogStart => done(self.0.start(argument)),
            Operation::WatchdogFeed => {
                self.0.feed();
                Ok(0)
            }
            Operation::WatchdogStop => done(self.0.stop()),
            Operation::WatchdogCausedReset => Ok(self.0.caused_reset()?.into()),
            _ => UNSUPPORTED,
        }
    }
}

/// A real-time clock, in milliseconds since 1970.
pub trait Calendar: Send + 'static {
    /// `None` if it has lost the time.
    fn now(&mut self) -> Option<u64>;

    fn set(&mut self, ms: u64) -> Result<(), Error>;
}

/// For a board without one, where only Java remembers the time.
pub struct NoCalendar;

impl Calendar for NoCalendar {
    fn now(&mut self) -> Option<u64> {
        None
    }

    fn set(&mut self, _: u64) -> Result<(), Error> {
        Ok(())
    }
}

pub struct CalendarChannel<C>(pub C);

impl<C: Calendar> Channel for CalendarChannel<C> {
    fn call(&mut self, operation: Operation, argument: u64, _: &mut [u8]) -> Outcome {
        match operation {
            Operation::ClockGet => Ok(self.0.now().unwrap_or(0)),
            Operation::ClockSet => done(self.0.set(argument)),
            _ => UNSUPPORTED,
        }
    }
}
