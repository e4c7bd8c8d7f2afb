//! Who runs where: strict priorities, time slices within a priority, and no tick while idle.
//!
//! The invariant is that no ready thread has a higher priority than a running one, unless that
//! one's core has been *kicked*: asked to call [`Scheduler::schedule`]. So nothing here switches
//! threads. It changes states and collects kicks, and the kernel delivers them.
//!
//! To stop the world, one core becomes *exclusive*. Every other is kicked and gets no thread, so it
//! idles. A thread that is on no core is always at a safepoint, since it left by a poll or a call.

mod thread;
mod timers;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use thread::WaitQueue;
pub use thread::{Blocker, NEVER, Name, Slot, State, Thread, ThreadId};

use crate::heap::Allocation;
use crate::runtime::OutOfMemory;
use alloc::vec::Vec;
use core::ops;
use ibrik_image::{Address, Span};
use thread::ReadyQueue;
use timers::Timers;

pub const MAX_CORES: usize = if crate::IS_MICROCONTROLLER { 1 } else { 8 };
pub const NORMAL_PRIORITY: u8 = 5;
pub const TIME_SLICE_NS: u64 = 2_000_000;

const MAX_PRIORITY: u8 = 10;
const IDLE_PRIORITY: u8 = 0;

/// Indexed by priority. A power of two, so that a mask stands in for a bounds check.
const QUEUES: usize = 16;

#[derive(Clone, Copy)]
struct Core {
    running: Option<Slot>,
    /// Of the running thread.
    priority: u8,
    is_kicked: bool,
    /// [`NEVER`] unless a thread of the same priority is waiting for its turn.
    slice_end: u64,
    /// When it looks at the timers next. Some core always does so by the earliest deadline.
    wake_at: u64,
}

pub struct Scheduler {
    threads: Vec<Thread>,
    ready: [ReadyQueue; QUEUES],
    /// A bit for each queue that holds a thread, and always the idle priority's.
    ready_priorities: u32,
    cores: [Core; MAX_CORES],
    core_count: usize,
    /// A bit for each core whose kick has not been delivered.
    kicks: u32,
    exclusive: Option<usize>,
    timers: Timers,
    readers: WaitQueue,
    awaiting_initializers: WaitQueue,
    pub switches: u64,
}

impl ops::Index<Slot> for Scheduler {
    type Output = Thread;
    fn index(&self, slot: Slot) -> &Thread {
        &self.threads[..][slot]
    }
}

impl ops::IndexMut<Slot> for Scheduler {
    fn index_mut(&mut self, slot: Slot) -> &mut Thread {
        &mut self.threads[..][slot]
    }
}

impl Default for Scheduler {
    /// One idle core and no threads.
    fn default() -> Scheduler {
        let (priority, slice_end, wake_at) = (IDLE_PRIORITY, NEVER, NEVER);
        Scheduler {
            threads: Vec::new(),
            ready: Default::default(),
            ready_priorities: 1 << IDLE_PRIORITY,
            cores: [Core { running: None, priority, is_kicked: false, slice_end, wake_at }; _],
            core_count: 1,
            kicks: 0,
            exclusive: None,
            timers: Timers::default(),
            readers: WaitQueue::default(),
            awaiting_initializers: WaitQueue::default(),
            switches: 0,
        }
    }
}

/// Threads come and go.
impl Scheduler {
    /// Makes a thread, ready to run from `context`.
    pub fn add(
        &mut self,
        record: Address,
        stack: Span,
        context: Address,
        priority: u8,
    ) -> Result<Slot, OutOfMemory> {
        let free = self.threads.iter().position(|thread| thread.state == State::Ended);
        let slot = Slot::all().nth(free.unwrap_or(self.threads.len())).ok_or(OutOfMemory)?;
        self.timers.reserve_for(self.threads.len() + 1)?;
        let id = match free {
            Some(_) => self[slot].id.0.wrapping_add(1 << u16::BITS),
            None if crate::IS_MICROCONTROLLER => {
                self.threads.try_reserve_exact(1).map(|()| slot.0.get().into())?
            }
            None => self.threads.try_reserve(1).map(|()| slot.0.get().into())?,
        };
        let priority = priority.clamp(1, MAX_PRIORITY);
        let thread = Thread {
            id: ThreadId(id),
            record,
            stack,
            context,
            name: Name::default(),
            is_out_of_memory: false,
            held: None,
            state: State::Ready,
            base_priority: priority,
            priority,
            core: 0,
            timer: None,
            has_permit: false,
            is_interrupted: false,
            links: [None; 2],
        };
        match free {
            Some(_) => self[slot] = thread,
            None => self.threads.push(thread),
        }
        self.make_ready(slot);
        Ok(slot)
    }

    /// The thread is running, and its core must schedule next.
    pub fn end(&mut self, slot: Slot) {
        self[slot].state = State::Ended;
    }

    /// `None` if that thread has ended.
    #[inline]
    pub fn find(&self, id: ThreadId) -> Option<Slot> {
        let slot = Slot::numbered(id.0 as u16)?;
        let thread = self.threads.get(slot.index())?;
        (thread.id == id && thread.state != State::Ended).then_some(slot)
    }

    pub fn threads(&self) -> impl Iterator<Item = (Slot, &Thread)> {
        Slot::all().zip(&self.threads).filter(|(_, thread)| thread.state != State::Ended)
    }

    pub(crate) fn held_objects(&mut self) -> impl Iterator<Item = &mut Allocation> {
        self.threads.iter_mut().filter_map(|thread| thread.held.as_mut())
    }

    pub(crate) fn table(&mut self) -> &mut [Thread] {
        &mut self.threads
    }

    /// The caller then works out the inherited priority anew.
    pub(crate) fn set_base_priority(&mut self, slot: Slot, priority: u8) {
        self[slot].base_priority = priority.clamp(1, MAX_PRIORITY);
    }

    pub(crate) fn set_priority(&mut self, slot: Slot, priority: u8) {
        let old = core::mem::replace(&mut self[slot].priority, priority);
        match self[slot].state {
            _ if old == priority => {}
            State::Ready => {
                let queue = &mut self.ready[usize::from(old)];
                queue.remove(&mut self.threads, slot);
                self.ready_priorities &= !(u32::from(queue.is_empty()) << old);
                self.make_ready(slot);
            }
            State::Running => {
                let core = usize::from(self[slot].core);
                self.cores[core].priority = priority;
                self.kick(core);
            }
            State::Blocked(_) | State::Ended => {}
        }
    }
}

/// Threads block and wake. One that blocks is running, and its core must schedule next.
impl Scheduler {
    /// Does nothing if an interrupt or a permit is waiting to end just such a wait.
    #[inline]
    pub fn block(&mut self, slot: Slot, blocker: Blocker, deadline: u64) {
        let thread = &mut self.threads[..][slot];
        if blocker == Blocker::Park && core::mem::take(&mut thread.has_permit)
            || blocker.is_interruptible() && core::mem::take(&mut thread.is_interrupted)
        {
            return;
        }
        thread.state = State::Blocked(blocker);
        if deadline != NEVER {
            #[allow(clippy::modulo_one, reason = "a microcontroller has one core")]
            let core = &mut self.cores[usize::from(thread.core) % MAX_CORES];
            core.wake_at = core.wake_at.min(deadline);
            self.timers.start(&mut self.threads, slot, deadline);
        }
        match blocker {
            Blocker::Input => self.readers.push_back(&mut self.threads, slot),
            Blocker::Initializer(_) => {
                self.awaiting_initializers.push_back(&mut self.threads, slot)
            }
            _ => {}
        }
    }

    /// A blocked thread now waits for something else, without a time-out.
    pub(crate) fn redirect(&mut self, slot: Slot, blocker: Blocker) {
        self[slot].state = State::Blocked(blocker);
        self.timers.cancel(&mut self.threads, slot);
    }

    #[inline]
    pub fn unpark(&mut self, id: ThreadId) {
        match self.find(id) {
            Some(slot) if self[slot].state == State::Blocked(Blocker::Park) => {
                self.make_ready(slot)
            }
            Some(slot) => self[slot].has_permit = true,
            None => {}
        }
    }

    pub fn interrupt(&mut self, id: ThreadId) {
        let Some(slot) = self.find(id) else { return };
        match self[slot].state {
            State::Blocked(blocker) if blocker.is_interruptible() => self.make_ready(slot),
            _ => self[slot].is_interrupted = true,
        }
    }

    pub fn clear_permit(&mut self, slot: Slot) {
        self[slot].has_permit = false;
    }

    pub fn clear_interrupt(&mut self, slot: Slot) {
        self[slot].is_interrupted = false;
    }

    pub fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    pub fn wake_readers(&mut self) {
        while let Some(slot) = self.readers.pop_front(&self.threads) {
            self.make_ready(slot);
        }
    }

    /// Each then looks at its own class again.
    pub(crate) fn wake_awaiting_initializers(&mut self) {
        while let Some(slot) = self.awaiting_initializers.pop_front(&self.threads) {
            self.make_ready(slot);
        }
    }

    #[inline]
    pub(crate) fn make_ready(&mut self, slot: Slot) {
        self.timers.cancel(&mut self.threads, slot);
        let priority = self.enqueue(slot, false);
        self.find_core(priority);
    }

    #[inline(always)]
    fn enqueue(&mut self, slot: Slot, at_front: bool) -> u8 {
        let thread = &mut self[slot];
        thread.state = State::Ready;
        let priority = thread.priority;
        let queue = &mut self.ready[usize::from(priority) % QUEUES];
        match at_front {
            true => queue.push_front(&mut self.threads, slot),
            false => queue.push_back(&mut self.threads, slot),
        }
        self.ready_priorities |= 1 << priority;
        priority
    }

    /// Kicks the least busy core, if a ready thread of `priority` should displace or share it.
    #[inline]
    fn find_core(&mut self, priority: u8) {
        let cores = self.cores.iter().enumerate().take(self.core_count());
        let mut cores = cores.filter(|(_, core)| !core.is_kicked);
        let free = match self.core_count() {
            1 => cores.next(),
            _ => cores.min_by_key(|(_, core)| core.priority),
        };
        if let Some((index, core)) = free
            && (core.priority < priority || core.priority == priority && core.slice_end == NEVER)
        {
            self.kick(index);
        }
    }
}

/// Cores pick threads.
impl Scheduler {
    /// Returns its number. It must schedule next.
    pub fn add_core(&mut self) -> usize {
        self.core_count += 1;
        self.core_count - 1
    }

    #[inline]
    pub fn core_count(&self) -> usize {
        if MAX_CORES == 1 { 1 } else { self.core_count }
    }

    #[inline]
    pub fn running(&self, core: usize) -> Option<Slot> {
        self.cores[core].running
    }

    fn kick(&mut self, core: usize) {
        self.cores[core].is_kicked = true;
        self.kicks |= 1 << core;
    }

    #[inline]
    pub fn is_kicked(&self, core: usize) -> bool {
        self.cores[core].is_kicked
    }

    /// A bit for each core that must schedule.
    #[inline]
    pub fn take_kicks(&mut self) -> u32 {
        core::mem::take(&mut self.kicks)
    }

    /// When the core must next call [`Scheduler::tick`].
    #[inline]
    pub fn alarm(&self, core: usize) -> u64 {
        self.cores[core].slice_end.min(self.cores[core].wake_at)
    }

    /// Ends the waits that are over. Returns whether the core's time slice is over too.
    pub fn tick(&mut self, core: usize, now: u64) -> bool {
        if now >= self.cores[core].wake_at {
            while let Some(slot) = self.timers.due(now) {
                self.make_ready(slot);
            }
            // One core is enough to wait for the next.
            self.cores[core].wake_at = NEVER;
            let earliest = self.timers.earliest();
            if self.cores.iter().take(self.core_count()).all(|other| other.wake_at > earliest) {
                self.cores[core].wake_at = earliest;
            }
        }
        let is_over = now >= self.cores[core].slice_end;
        if is_over {
            self.cores[core].slice_end = NEVER;
        }
        is_over
    }

    /// Picks what the core runs next; `None` is idling. With `give_way`, a running thread lets
    /// those of its own priority go first.
    #[inline]
    pub fn schedule(
        &mut self,
        core: usize,
        give_way: bool,
        now: impl FnOnce() -> u64,
    ) -> Option<Slot> {
        let Core { running: previous, priority, .. } = self.cores[core];
        let still_running = previous.filter(|&slot| self[slot].state == State::Running);
        let next = match (self.exclusive.filter(|_| MAX_CORES > 1), still_running) {
            (Some(exclusive), _) => return self.schedule_while_stopped(core, exclusive),
            (None, Some(_)) if self.best_ready() + u8::from(give_way) <= priority => previous,
            (None, _) => self.dequeue(),
        };

        let priority = next.map_or(IDLE_PRIORITY, |slot| self[slot].priority);
        let state = &mut self.cores[core];
        (state.running, state.priority, state.is_kicked) = (next, priority, true);
        if next != previous {
            self.switches += 1;
            if let Some(slot) = next {
                (self[slot].state, self[slot].core) = (State::Running, core as u8);
            }
            if let Some(displaced) = still_running {
                self.enqueue(displaced, !give_way);
            }
        }
        // This core may have been kicked for a thread that it did not take.
        let best_ready = self.best_ready();
        if self.core_count() > 1 && best_ready != IDLE_PRIORITY {
            self.find_core(best_ready);
        }
        let is_shared = best_ready == priority;
        let state = &mut self.cores[core];
        state.is_kicked = false;
        if next.is_none() {
            state.slice_end = NEVER;
        } else if is_shared && state.slice_end == NEVER {
            state.slice_end = now() + TIME_SLICE_NS;
        }
        self.kicks &= !(1 << core);
        next
    }

    #[inline(always)]
    fn best_ready(&self) -> u8 {
        (u32::BITS - 1 - self.ready_priorities.leading_zeros()) as u8
    }

    #[inline(always)]
    fn dequeue(&mut self) -> Option<Slot> {
        let priority = self.best_ready();
        let queue = &mut self.ready[usize::from(priority) % QUEUES];
        let slot = queue.pop_front(&self.threads)?;
        self.ready_priorities &= !(u32::from(queue.is_empty()) << priority);
        Some(slot)
    }
}

/// The world stops and starts.
impl Scheduler {
    /// Whether only `core` runs a thread, so that all other threads are at safepoints.
    pub fn is_alone(&self, core: usize) -> bool {
        let is_idle = |other: usize| other == core || self.cores[other].running.is_none();
        MAX_CORES == 1 || (0..self.core_count).all(is_idle)
    }

    pub fn is_stopping(&self) -> bool {
        MAX_CORES > 1 && self.exclusive.is_some()
    }

    /// Asks the other cores to idle. No core may have asked already. `core` is kicked when they all do.
    pub fn stop_world(&mut self, core: usize) {
        self.exclusive = Some(core);
        for other in 0..self.core_count {
            if other != core && self.cores[other].running.is_some() {
                self.kick(other);
            }
        }
    }

    pub fn start_world(&mut self) {
        self.exclusive = None;
        (0..self.core_count).for_each(|core| self.kick(core));
    }

    #[cold]
    fn schedule_while_stopped(&mut self, core: usize, exclusive: usize) -> Option<Slot> {
        debug_assert!(core != exclusive, "the exclusive core does not schedule");
        let state = &mut self.cores[core];
        // It stays marked as kicked, since starting the world kicks it anyway.
        (state.priority, state.is_kicked) = (IDLE_PRIORITY, true);
        if let Some(slot) = state.running.take() {
            if self[slot].state == State::Running {
                self.enqueue(slot, true);
            }
            if self.is_alone(exclusive) {
                self.kick(exclusive);
            }
        }
        self.kicks &= !(1 << core);
        None
    }
}
