//! The threads that wait with a time-out, earliest first.
//!
//! A binary heap, so that neither going to sleep nor waking delays an interrupt by more than a few
//! steps, however many threads sleep. Each thread knows its place, since most waits end early.

use super::{NEVER, Slot, Thread};
use alloc::collections::TryReserveError;
use alloc::vec::Vec;

#[derive(Clone, Copy)]
struct Timer {
    deadline: u64,
    thread: Slot,
}

#[derive(Default)]
pub(super) struct Timers(Vec<Timer>);

impl Timers {
    /// Makes room beforehand, so that blocking never allocates.
    pub fn reserve_for(&mut self, threads: usize) -> Result<(), TryReserveError> {
        self.0.try_reserve(threads - self.0.len())
    }

    pub fn earliest(&self) -> u64 {
        self.0.first().map_or(NEVER, |timer| timer.deadline)
    }

    pub fn due(&self, now: u64) -> Option<Slot> {
        self.0.first().filter(|timer| timer.deadline <= now).map(|timer| timer.thread)
    }

    /// The thread has no timer yet.
    #[inline(never)]
    pub fn start(&mut self, threads: &mut [Thread], thread: Slot, deadline: u64) {
        let timer = Timer { deadline, thread };
        self.0.push(timer);
        self.settle(threads, self.0.len() - 1, timer);
    }

    #[inline(always)]
    pub fn cancel(&mut self, threads: &mut [Thread], thread: Slot) {
        if let Some(place) = threads[thread].timer.take() {
            self.remove(threads, place.into());
        }
    }

    #[inline(never)]
    fn remove(&mut self, threads: &mut [Thread], place: usize) {
        if let Some(last) = self.0.pop().filter(|_| place < self.0.len()) {
            self.settle(threads, place, last);
        }
    }

    /// Moves the hole up or down until `timer` can fill it.
    fn settle(&mut self, threads: &mut [Thread], mut hole: usize, timer: Timer) {
        let timers = &mut self.0[..];
        let mut fill = |timers: &mut [Timer], place: usize, timer: Timer| {
            timers[place] = timer;
            threads[timer.thread].timer = Some(place as u16);
        };
        while hole > 0 && timers[(hole - 1) / 2].deadline > timer.deadline {
            fill(timers, hole, timers[(hole - 1) / 2]);
            hole = (hole - 1) / 2;
        }
        while let Some(&left) = timers.get(2 * hole + 1) {
            let (child, earlier) = match timers.get(2 * hole + 2) {
                Some(&right) if right.deadline < left.deadline => (2 * hole + 2, right),
                _ => (2 * hole + 1, left),
            };
            if earlier.deadline >= timer.deadline {
                break;
            }
            fill(timers, hole, earlier);
            hole = child;
        }
        fill(timers, hole, timer);
    }
}
