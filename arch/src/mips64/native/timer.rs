//! The Count and Compare registers of coprocessor 0.
//!
//! Count has 32 bits and wraps within seconds. Each reading extends it to 64, which is right as long
//! as readings are less than one wrap apart, so the interrupt is always armed to take one in time.

use super::Mips64;
use crate::{Clock, Cpu};
use core::arch::asm;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use embedded_hal::delay::DelayNs;

/// A quarter of a wrap, which leaves the rest for stretches with interrupts masked.
const LONGEST_ALARM_TICKS: u64 = 1 << 30;

/// The last reading. Written only with interrupts masked.
static TICKS: AtomicU64 = AtomicU64::new(0);

/// The rate of Count is the board's.
pub struct CountTimer {
    /// Its period, in nanoseconds with 32 bits of fraction.
    pub tick: u64,
}

impl CountTimer {
    /// Withdraws the interrupt, and sets the next. The board calls it once at boot, and for each.
    pub fn keep_time(&mut self) {
        self.interrupt_within(u32::MAX);
    }

    fn interrupt_within(&mut self, ns: u32) {
        let mut ticks = (u64::from(ns) << 32).div_ceil(self.tick).clamp(1, LONGEST_ALARM_TICKS);
        loop {
            let deadline = self.ticks() + ticks;
            // SAFETY: only this type uses Compare.
            unsafe {
                asm!(".set noat", "mtc0 {}, $11", "ehb", in(reg) deadline as u32, options(nostack))
            };
            // The interrupt needs Count to equal Compare. If it is already past, ask for more time.
            if self.ticks() < deadline {
                return;
            }
            ticks = LONGEST_ALARM_TICKS.min(2 * ticks);
        }
    }

    fn ticks(&self) -> u64 {
        Mips64::without_interrupts(|| {
            let count: u32;
            // SAFETY: the read changes nothing.
            unsafe { asm!(".set noat", "mfc0 {}, $9", out(reg) count, options(nostack)) };
            let last = TICKS.load(Relaxed);
            let ticks = last + u64::from(count.wrapping_sub(last as u32));
            TICKS.store(ticks, Relaxed);
            ticks
        })
    }
}

impl Clock for CountTimer {
    fn now(&mut self) -> u64 {
        ((u128::from(self.ticks()) * u128::from(self.tick)) >> 32) as u64
    }

    fn set_alarm(&mut self, deadline: u64) {
        let left = deadline.saturating_sub(self.now());
        self.interrupt_within(left.try_into().unwrap_or(u32::MAX));
    }
}

impl DelayNs for CountTimer {
    fn delay_ns(&mut self, ns: u32) {
        let deadline = self.now() + u64::from(ns);
        while self.now() <= deadline {
            Mips64::relax();
        }
    }
}
