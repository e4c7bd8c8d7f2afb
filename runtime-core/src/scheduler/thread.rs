//! What the scheduler knows of a thread, and queues of threads.

use crate::heap::Allocation;
use core::num::NonZeroU16;
use core::ops;
use ibrik_image::object::status::{TAG_THIN, THIN_OWNER_SHIFT};
use ibrik_image::{Address, Span};

/// The deadline of a wait without a time-out.
pub const NEVER: u64 = u64::MAX;

/// A live thread's place in the table, from 1. It is used again after the thread has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub(super) NonZeroU16);

impl Slot {
    /// That of the first thread to be added.
    pub const MAIN: Slot = Slot(NonZeroU16::MIN);

    /// The status word of an object that this thread has locked once.
    pub fn lock_word(self) -> u32 {
        u32::from(self.0.get()) << THIN_OWNER_SHIFT | TAG_THIN
    }

    pub(crate) fn of_thin_lock(word: u32) -> Slot {
        Slot::numbered((word >> THIN_OWNER_SHIFT) as u16).unwrap_or(Slot::MAIN)
    }

    pub(super) fn numbered(number: u16) -> Option<Slot> {
        NonZeroU16::new(number).map(Slot)
    }

    /// Every slot, in order.
    pub(super) fn all() -> impl Iterator<Item = Slot> {
        (1..=u16::MAX).filter_map(Slot::numbered)
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

/// What Java calls a thread: its slot, and above that how often the slot was used before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct ThreadId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    Running,
    Blocked(Blocker),
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocker {
    Park,
    Sleep,
    /// `Object.wait` on the monitor with this index.
    Notification(u32),
    Monitor(u32),
    /// Another thread is initializing the class with this `InitRecord`.
    Initializer(Address),
    Input,
}

impl Blocker {
    pub(super) fn is_interruptible(self) -> bool {
        matches!(self, Blocker::Park | Blocker::Sleep | Blocker::Notification(_))
    }
}

/// Where memory is plenty its size is a power of two, so that indexing is one shift.
#[cfg_attr(target_pointer_width = "64", repr(align(128)))]
pub struct Thread {
    pub id: ThreadId,
    /// Its `ThreadRecord`.
    pub record: Address,
    /// With the reserve at the low end.
    pub stack: Span,
    /// Where its registers are while it does not run.
    pub context: Address,
    pub name: Name,
    /// It is in the hook that makes an `OutOfMemoryError`.
    pub is_out_of_memory: bool,
    /// What a service was working on when it gave way to other threads.
    pub held: Option<Allocation>,
    pub(super) state: State,
    pub(super) base_priority: u8,
    /// The base priority, or a higher one inherited from a thread that it keeps waiting.
    pub(super) priority: u8,
    /// Where it runs or last ran.
    pub(super) core: u8,
    /// Its place among the timers, while it waits with a time-out.
    pub(super) timer: Option<u16>,
    pub(super) has_permit: bool,
    pub(super) is_interrupted: bool,
    pub(super) links: [Option<Slot>; 2],
}

impl Thread {
    pub fn state(&self) -> State {
        self.state
    }

    pub fn priority(&self) -> u8 {
        self.priority
    }

    pub fn base_priority(&self) -> u8 {
        self.base_priority
    }

    pub fn core(&self) -> usize {
        self.core.into()
    }

    pub fn has_deadline(&self) -> bool {
        self.timer.is_some()
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }
}

/// The start of a thread's name, for dumps.
#[derive(Clone, Copy, Default)]
pub struct Name {
    bytes: [u8; 31],
    length: u8,
}

impl Name {
    /// It is cut between characters.
    pub fn new(utf8: &[u8]) -> Name {
        let mut name = Name::default();
        for (at, &byte) in utf8.iter().chain(&[0]).enumerate().take(name.bytes.len() + 1) {
            if byte & 0xc0 != 0x80 {
                name.length = at as u8;
            }
            name.bytes.get_mut(at).into_iter().for_each(|place| *place = byte);
        }
        name
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }
}

impl ops::Index<Slot> for [Thread] {
    type Output = Thread;
    fn index(&self, slot: Slot) -> &Thread {
        &self[slot.index()]
    }
}

impl ops::IndexMut<Slot> for [Thread] {
    fn index_mut(&mut self, slot: Slot) -> &mut Thread {
        &mut self[slot.index()]
    }
}

/// A first-in, first-out list through the threads themselves, so that blocking never allocates.
/// A thread is in at most one queue of each `LINK`.
#[derive(Clone, Copy, Default)]
pub struct Queue<const LINK: usize> {
    ends: Option<(Slot, Slot)>,
}

pub(super) type ReadyQueue = Queue<0>;

/// A thread that a time-out has made ready is still in its wait queue, until it runs.
pub(crate) type WaitQueue = Queue<1>;

impl<const LINK: usize> Queue<LINK> {
    pub fn is_empty(self) -> bool {
        self.ends.is_none()
    }

    #[inline]
    pub fn push_back(&mut self, threads: &mut [Thread], slot: Slot) {
        threads[slot].links[LINK] = None;
        match &mut self.ends {
            Some((_, last)) => threads[core::mem::replace(last, slot)].links[LINK] = Some(slot),
            None => self.ends = Some((slot, slot)),
        }
    }

    pub fn push_front(&mut self, threads: &mut [Thread], slot: Slot) {
        threads[slot].links[LINK] = self.ends.map(|(first, _)| first);
        self.ends = Some((slot, self.ends.map_or(slot, |(_, last)| last)));
    }

    #[inline]
    pub fn pop_front(&mut self, threads: &[Thread]) -> Option<Slot> {
        let (first, last) = self.ends?;
        self.ends = threads[first].links[LINK].map(|next| (next, last));
        Some(first)
    }

    /// Does nothing if the thread is not there.
    pub fn remove(&mut self, threads: &mut [Thread], slot: Slot) {
        let Some((first, last)) = self.ends else { return };
        if first == slot {
            self.pop_front(threads);
            return;
        }
        let before = self.iter(threads).find(|&other| threads[other].links[LINK] == Some(slot));
        if let Some(before) = before {
            threads[before].links[LINK] = threads[slot].links[LINK];
            self.ends = Some((first, if last == slot { before } else { last }));
        }
    }

    pub fn iter(self, threads: &[Thread]) -> impl Iterator<Item = Slot> {
        let first = self.ends.map(|(first, _)| first);
        core::iter::successors(first, |&slot| threads[slot].links[LINK])
    }
}
