//! Time, from a 32-bit counter of the chip's; and alarms, from the core's SysTick.
//!
//! SysTick alone could not do both, since each new alarm would lose a few of its cycles. It has 24
//! bits, so it interrupts at least every 2^24 cycles even with no alarm set. That is what lets
//! [`SysTick::now`] see every wrap of the counter.
//!
//! The core cannot divide 64 bits, so both rates are kept as fractions to multiply by.

use super::CortexM4;
use super::system::{ICSR, SYST_CSR, SYST_CVR, SYST_RVR};
use crate::{Clock, Cpu};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use embedded_hal::delay::DelayNs;

const NANOSECONDS: u32 = 1_000_000_000;
const LONGEST_RELOAD: u32 = (1 << 24) - 1;

/// `SYST_CSR`: `ENABLE`, `TICKINT`, and the core's own clock as `CLKSOURCE`.
const RUN: u32 = 0b111;
/// In `ICSR`.
const PENDSTCLR: u32 = 1 << 25;

pub trait Counter {
    /// It counts upwards from about reset, and takes longer than 2^25 cycles of the core to wrap.
    fn read() -> u32;
}

/// Each has 32 bits of fraction.
#[derive(Clone, Copy)]
pub struct Rates {
    nanoseconds_per_tick: u64,
    cycles_per_nanosecond: u32,
}

impl Rates {
    /// The core is slower than 1 GHz.
    #[inline]
    pub const fn new(counter_hz: u32, core_hz: u32) -> Rates {
        Rates {
            nanoseconds_per_tick: ratio(NANOSECONDS, counter_hz),
            cycles_per_nanosecond: ratio(core_hz, NANOSECONDS) as u32,
        }
    }
}

/// With 32 bits of fraction, by long division. The divisor is below 2^31.
#[inline]
const fn ratio(dividend: u32, divisor: u32) -> u64 {
    let (mut rest, mut fraction, mut bits) = (dividend % divisor, 0u32, 0);
    while bits < u32::BITS {
        let fits = 2 * rest >= divisor;
        rest = 2 * rest - if fits { divisor } else { 0 };
        (fraction, bits) = (fraction << 1 | fits as u32, bits + 1);
    }
    ((dividend / divisor) as u64) << 32 | fraction as u64
}

struct Time {
    rates: Rates,
    /// What the counter read last, and when that was.
    ticks: u32,
    nanoseconds: u64,
    fraction: u32,
}

struct Shared(UnsafeCell<Time>);

// SAFETY: there is one core, and only `with_time` reaches it.
unsafe impl Sync for Shared {}

fn with_time<T>(work: impl FnOnce(&mut Time) -> T) -> T {
    const STOPPED: Rates = Rates { nanoseconds_per_tick: 0, cycles_per_nanosecond: 0 };
    static TIME: Shared =
        Shared(UnsafeCell::new(Time { rates: STOPPED, ticks: 0, nanoseconds: 0, fraction: 0 }));
    // SAFETY: interrupts are masked, and no `work` comes back here.
    CortexM4::without_interrupts(|| work(unsafe { &mut *TIME.0.get() }))
}

pub struct SysTick<C>(PhantomData<C>);

impl<C: Counter> SysTick<C> {
    pub const CLOCK: Self = SysTick(PhantomData);

    /// The counter is running.
    pub fn start(rates: Rates) {
        with_time(|time| time.rates = rates);
        interrupt_after(LONGEST_RELOAD);
        SYST_CSR.write(RUN);
    }

    /// The board's handler calls it. It cancels the alarm.
    pub fn on_interrupt() {
        let mut clock = Self::CLOCK;
        clock.set_alarm(u64::MAX);
        // A short alarm may have come round again meanwhile.
        ICSR.write(PENDSTCLR);
    }
}

/// Shortens the period after the present one, which the handler replaces anyway.
///
/// A chip does not need it. But QEMU, when it counts instructions, lets an idle core's time jump to
/// the end of that period before it delivers this one's interrupt.
#[inline(always)]
pub(super) fn prepare_to_sleep() {
    const SHORT_RELOAD: u32 = 8;
    if (0..32).any(|_| SYST_CVR.read() > SHORT_RELOAD) {
        SYST_RVR.write(SHORT_RELOAD);
    }
}

fn interrupt_after(cycles: u32) {
    SYST_RVR.write(cycles);
    SYST_CVR.write(0); // any store clears it, and it then reloads
}

impl<C: Counter> Clock for SysTick<C> {
    #[inline(never)]
    fn now(&mut self) -> u64 {
        with_time(|time| {
            let (ticks, rate) = (C::read(), time.rates.nanoseconds_per_tick);
            let passed = u64::from(ticks.wrapping_sub(time.ticks));
            let fraction = passed * u64::from(rate as u32) + u64::from(time.fraction);
            time.nanoseconds += passed * (rate >> 32) + (fraction >> 32);
            (time.ticks, time.fraction) = (ticks, fraction as u32);
            time.nanoseconds
        })
    }

    #[inline(never)]
    fn set_alarm(&mut self, deadline: u64) {
        let wait = deadline.saturating_sub(self.now()).min(u32::MAX.into());
        let cycles = (wait * u64::from(with_time(|time| time.rates.cycles_per_nanosecond))) >> 32;
        // A reload of zero would never interrupt.
        interrupt_after((cycles as u32 + 1).min(LONGEST_RELOAD));
    }
}

impl<C: Counter> DelayNs for SysTick<C> {
    fn delay_ns(&mut self, ns: u32) {
        let deadline = self.now() + u64::from(ns);
        while self.now() <= deadline {}
    }
}
