//! A 64-bit static, also for a processor that has no atomics of that width.
//!
//! There it is two halves. That is sound, and no reader sees half of a write, because such a
//! processor has one core, no interrupt handler uses a `Wide`, and threads switch only in calls.

use core::sync::atomic::{self, Ordering::Relaxed};

#[cfg(target_has_atomic = "64")]
pub struct Wide(atomic::AtomicU64);

#[cfg(target_has_atomic = "64")]
impl Wide {
    pub const fn new(value: u64) -> Wide {
        Wide(atomic::AtomicU64::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }
}

#[cfg(not(target_has_atomic = "64"))]
pub struct Wide([atomic::AtomicU32; 2]);

#[cfg(not(target_has_atomic = "64"))]
impl Wide {
    pub const fn new(value: u64) -> Wide {
        Wide([atomic::AtomicU32::new(value as u32), atomic::AtomicU32::new((value >> 32) as u32)])
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        u64::from(self.0[1].load(Relaxed)) << 32 | u64::from(self.0[0].load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: u64) {
        self.0[0].store(value as u32, Relaxed);
        self.0[1].store((value >> 32) as u32, Relaxed);
    }
}
