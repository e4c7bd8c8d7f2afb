//! What is open, and who waits for it.
//!
//! The kernel keeps the hub under one lock, with interrupts masked, so nothing here waits. A call
//! that cannot go on notes its thread in the same step. An interrupt that comes after that step marks
//! the device, and the thread is woken later, outside the handler. So no wake-up is lost.
//!
//! A slow device is lent to its caller, who then needs no lock. It has no interrupt here.

use crate::{Channel, Entry, Error, Kind, Line, Opened, Operation, Refusal};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Names one opening of a device. It is positive, and not used again for 2^31 openings.
pub type Handle = u32;

/// A thread, as the kernel names it.
pub type Waiter = u32;

/// The handle of a watchdog that was closed. It goes on counting, so its driver is kept.
const SHELVED: Handle = 0;

struct Slot {
    handle: Handle,
    entry: Entry,
    /// `None` while it is lent.
    channel: Option<Box<dyn Channel>>,
    line: Option<Line>,
    /// What the channel wanted when it was last asked.
    is_listening: bool,
    is_signalled: bool,
    waiters: Vec<Waiter>,
}

pub struct Hub {
    slots: Vec<Slot>,
    last_handle: Handle,
    /// Unmasks or masks a line.
    set_line: fn(Line, bool),
}

impl Hub {
    pub const fn new(set_line: fn(Line, bool)) -> Hub {
        Hub { slots: Vec::new(), last_handle: SHELVED, set_line }
    }

    /// The open device that keeps `entry` from being opened.
    pub fn holder(&self, entry: &Entry) -> Option<&Entry> {
        let open = self.slots.iter().filter(|slot| slot.handle != SHELVED);
        open.map(|slot| &slot.entry).find(|open| entry.excludes(open))
    }

    pub fn open(
        &mut self,
        entry: &Entry,
        start: impl FnOnce() -> Result<Opened, Error>,
    ) -> Result<Handle, Error> {
        if self.holder(entry).is_some() {
            return Err(Error::InUse);
        }
        self.last_handle = self.last_handle % i32::MAX as u32 + 1;
        let (handle, entry) = (self.last_handle, *entry);
        if let Some(shelved) = self.slots.iter_mut().find(|slot| entry.excludes(&slot.entry)) {
            (shelved.handle, shelved.entry) = (handle, entry);
            return Ok(handle);
        }
        self.slots.try_reserve(1).map_err(|_| Error::NoMemory)?;
        let Opened { channel, line } = start()?;
        let (channel, waiters) = (Some(channel), Vec::new());
        let (is_listening, is_signalled) = (false, false);
        self.slots.push(Slot { handle, entry, channel, line, is_listening, is_signalled, waiters });
        Ok(handle)
    }

    /// Gives the threads that were waiting, who must be woken.
    pub fn close(&mut self, handle: Handle) -> Vec<Waiter> {
        let Ok(index) = self.find(handle) else { return Vec::new() };
        if self.slots[index].entry.kind() == Kind::Watchdog {
            self.slots[index].handle = SHELVED;
            return Vec::new();
        }
        let Slot { line, waiters, .. } = self.slots.swap_remove(index);
        self.update(line);
        waiters
    }

    /// After [`Refusal::NotYet`], `caller` is woken when it is worth calling again.
    pub fn call(
        &mut self,
        handle: Handle,
        caller: Waiter,
        (operation, argument): (Operation, u64),
        data: &mut [u8],
    ) -> Result<u64, Refusal> {
        let index = self.find(handle)?;
        let slot = &mut self.slots[index];
        let result = slot.channel.as_mut().ok_or(Error::InUse)?.call(operation, argument, data);
        slot.waiters.retain(|&waiter| waiter != caller);
        if let Err(Refusal::NotYet { .. }) = result {
            slot.waiters.try_reserve(1).map_err(|_| Error::NoMemory)?;
            slot.waiters.push(caller);
        }
        self.follow(index);
        result
    }

    /// For a thread that gives up.
    pub fn forget(&mut self, handle: Handle, caller: Waiter) {
        if let Ok(index) = self.find(handle) {
            self.slots[index].waiters.retain(|&waiter| waiter != caller);
        }
    }

    /// The channel of a slow device, for one call; `None` for any other.
    pub fn lend(&mut self, handle: Handle) -> Option<Box<dyn Channel>> {
        let index = self.find(handle).ok()?;
        let slot = &mut self.slots[index];
        slot.channel.take_if(|_| slot.entry.kind().is_slow())
    }

    pub fn give_back(&mut self, handle: Handle, channel: Box<dyn Channel>) {
        if let Ok(index) = self.find(handle) {
            self.slots[index].channel = Some(channel);
        }
    }

    /// Serves the devices on a line, and says whether a thread should wake. It allocates nothing.
    pub fn interrupt(&mut self, line: Line, now: u64) -> bool {
        let mut should_wake = false;
        for index in 0..self.slots.len() {
            let slot = &mut self.slots[index];
            if let Some(channel) = &mut slot.channel
                && slot.is_listening
                && slot.line == Some(line)
            {
                slot.is_signalled |= channel.interrupt(now) && !slot.waiters.is_empty();
                should_wake |= slot.is_signalled;
                self.follow(index);
            }
        }
        should_wake
    }

    /// Hands over the threads that interrupts have released.
    pub fn wake(&mut self, mut wake: impl FnMut(Waiter)) {
        for slot in self.slots.iter_mut().filter(|slot| slot.is_signalled) {
            slot.is_signalled = false;
            slot.waiters.drain(..).for_each(&mut wake);
        }
    }

    /// Unmasks the lines that are wanted, after someone else has masked one.
    pub fn restore_lines(&self) {
        self.slots.iter().for_each(|slot| self.update(slot.line));
    }

    fn find(&self, handle: Handle) -> Result<usize, Error> {
        self.slots.iter().position(|slot| slot.handle == handle).ok_or(Error::Closed)
    }

    /// Keeps a line unmasked for just as long as one of its devices wants it.
    fn follow(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        let wants = slot.channel.as_ref().is_some_and(|channel| channel.wants_interrupt());
        if core::mem::replace(&mut slot.is_listening, wants) != wants {
            let line = slot.line;
            self.update(line);
        }
    }

    fn update(&self, line: Option<Line>) {
        if let Some(number) = line {
            let is_wanted = self.slots.iter().any(|slot| slot.is_listening && slot.line == line);
            (self.set_line)(number, is_wanted);
        }
    }
}
