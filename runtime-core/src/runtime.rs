//! The state of a running program, and the operations that need more than one part of it.
//!
//! Nothing here calls Java, so the kernel may keep a [`Runtime`] locked throughout a call. Failures
//! come back as values, and the kernel turns them into exceptions once it has let go.
//!
//! An allocation collects only if no other core runs a thread. Otherwise it fails, and the kernel
//! stops the world and asks again.

use crate::frames::FrameTable;
use crate::heap::{Allocation, Heap};
use crate::inline_cache::InlineCaches;
use crate::machine::Machine;
use crate::monitors::Monitors;
use crate::plan::MemoryPlan;
use crate::roots::{AllRoots, Globals};
use crate::scheduler::{Blocker, Scheduler, Slot, State, ThreadId};
use alloc::collections::TryReserveError;
use ibrik_image::class::{ClassRecord, InitRecord};
use ibrik_image::header::{Header, Section};
use ibrik_image::launch::{Launch, LaunchFlags};
use ibrik_image::object::{LENGTH_OFFSET, array_bytes};
use ibrik_image::{Address, Memory};

/// The Java heap is full, or the kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> OutOfMemory {
        OutOfMemory
    }
}

pub struct Runtime {
    pub scheduler: Scheduler,
    pub heap: Heap,
    pub frames: FrameTable<'static>,
    pub caches: InlineCaches,
    pub monitors: Monitors,
    pub globals: Globals,
    /// The thread to wake when a collection has found references.
    reference_handler: Option<ThreadId>,
}

impl Runtime {
    pub fn new(
        machine: &mut impl Machine,
        header: &Header,
        plan: &MemoryPlan,
        frames: FrameTable<'static>,
        miss_handler: Address,
    ) -> Runtime {
        let flags = machine.read::<Launch>(header[Section::Launch].start).flags;
        Runtime {
            scheduler: Scheduler::default(),
            heap: Heap::new(machine, header, plan, flags.contains(LaunchFlags::GC_STRESS)),
            frames,
            caches: InlineCaches::new(header[Section::CallSites], plan.cache_stubs(), miss_handler),
            monitors: Monitors::new(header[Section::ReadOnlyObjects]),
            globals: Globals::new(header[Section::StaticReferences]),
            reference_handler: None,
        }
    }

    pub fn new_object(
        &mut self,
        machine: &mut impl Machine,
        me: Slot,
        class: Address,
    ) -> Result<Address, OutOfMemory> {
        let bytes = machine.read::<ClassRecord>(class).size;
        Ok(self.allocate(machine, me, class, bytes)?.finish(machine))
    }

    pub fn new_array(
        &mut self,
        machine: &mut impl Machine,
        me: Slot,
        class: Address,
        length: u32,
    ) -> Result<Address, OutOfMemory> {
        Ok(self.begin_array(machine, me, class, length)?.finish(machine))
    }

    /// Leaves the zeroing to the caller, whose thread must have the array `held` at any safepoint.
    pub fn begin_array(
        &mut self,
        machine: &mut impl Machine,
        me: Slot,
        class: Address,
        length: u32,
    ) -> Result<Allocation, OutOfMemory> {
        let bytes = array_bytes(machine.read::<ClassRecord>(class).size, length);
        if bytes > self.heap.capacity().into() {
            return Err(OutOfMemory);
        }
        let array = self.allocate(machine, me, class, bytes as u32)?;
        machine.write(array.object + LENGTH_OFFSET, length);
        Ok(array)
    }

    pub fn take_references(&mut self, me: Slot) -> Address {
        self.reference_handler = Some(self.scheduler[me].id);
        self.heap.pending.take()
    }

    /// The thread that keeps `thread` blocked, if there is one such.
    pub fn holder(&self, memory: &impl Memory, thread: Slot) -> Option<Slot> {
        match self.scheduler[thread].state() {
            State::Blocked(Blocker::Monitor(index)) => self.monitors.describe(index).1,
            State::Blocked(Blocker::Initializer(record)) => {
                let owner = memory.read::<InitRecord>(record).owner;
                self.scheduler
                    .threads()
                    .find(|(_, other)| other.record == owner)
                    .map(|(slot, _)| slot)
            }
            _ => None,
        }
    }

    /// Whether a chain of holders leads from `thread` back to it.
    pub fn is_deadlocked(&self, memory: &impl Memory, thread: Slot) -> bool {
        let chain = core::iter::successors(Some(thread), |&slot| self.holder(memory, slot));
        // The chain may end in a cycle of other threads.
        chain.skip(1).zip(self.scheduler.threads()).any(|(holder, _)| holder == thread)
    }

    /// No other core may be running a thread.
    pub fn collect(&mut self, machine: &mut impl Machine) {
        self.collect_for(machine, 0);
    }

    #[inline(always)]
    fn allocate(
        &mut self,
        machine: &mut impl Machine,
        me: Slot,
        class: Address,
        bytes: u32,
    ) -> Result<Allocation, OutOfMemory> {
        let allocation = match self.heap.allocate(machine, self.scheduler[me].record, bytes) {
            Some(allocation) => allocation,
            None => self.collect_and_allocate(machine, me, bytes)?,
        };
        machine.write(allocation.object, class);
        Ok(allocation)
    }

    #[cold]
    fn collect_and_allocate(
        &mut self,
        machine: &mut impl Machine,
        me: Slot,
        bytes: u32,
    ) -> Result<Allocation, OutOfMemory> {
        if !self.scheduler.is_alone(self.scheduler[me].core()) {
            return Err(OutOfMemory);
        }
        self.collect_for(machine, bytes);
        self.heap.allocate(machine, self.scheduler[me].record, bytes).ok_or(OutOfMemory)
    }

    #[inline(never)]
    fn collect_for(&mut self, machine: &mut impl Machine, request: u32) {
        let Runtime { scheduler, heap, frames, monitors, globals, .. } = self;
        scheduler.threads().for_each(|(_, thread)| heap.retire_buffer(machine, thread.record));
        scheduler.held_objects().for_each(|held| _ = held.finish(machine));
        heap.collect(machine, &mut AllRoots { scheduler, frames, globals, monitors }, request);
        if let Some(handler) = self.reference_handler.filter(|_| !heap.pending.is_empty()) {
            scheduler.unpark(handler);
        }
        #[cfg(feature = "open-world")]
        if self.heap.loaders.has_dead() {
            self.frames.forget();
            machine.unload(&mut self.heap.loaders, &mut self.caches);
        }
    }
}
