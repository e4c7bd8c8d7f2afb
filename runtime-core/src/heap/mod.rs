//! The Java heap: a copying nursery above a compacting old space, in one span of memory.
//!
//! ```text
//! space.start    old.end()     young       top        limit       space.end
//!      | old objects |  reserve  | buffers  | untouched |    free    |
//! ```
//!
//! A *minor* collection copies the nursery's survivors into the reserve, which is as large as the
//! nursery, and they are old from then on. A *full* collection slides everything that lives down to
//! the start. It needs no spare room, so when little is free the nursery takes all of it and has no
//! reserve: the whole heap can be live, and a small heap is simply compacted in place. So is every heap
//! of a machine that marks no cards.
//!
//! Memory is zeroed as it becomes a thread's buffer, so booting touches none of it. Only the old
//! space can be walked: a buffer's unused end is left as zeros.

mod bitmap;
mod cards;
mod compact;
#[cfg(feature = "open-world")]
mod loaders;
mod mark;
mod nursery;
mod references;
mod shape;
mod stress;
#[cfg(test)]
mod tests;

#[cfg(feature = "open-world")]
pub use loaders::Loaders;
pub use shape::for_each_object;

use crate::machine::{Event, Machine};
use crate::plan::MemoryPlan;
use bitmap::MarkBitmap;
use cards::Cards;
use core::mem::offset_of;
use ibrik_image::header::{Header, Section};
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};
use nursery::Pacer;
use references::{Pending, Soft};
use stress::Stress;

/// A new object. Zeroing a large one takes too long for one stretch, so only its start is zero.
#[derive(Clone, Copy)]
#[must_use]
pub struct Allocation {
    pub object: Address,
    unzeroed: Span,
}

impl Allocation {
    pub fn finished(object: Address) -> Allocation {
        Allocation { object, unzeroed: Span::default() }
    }

    pub fn is_finished(&self) -> bool {
        self.unzeroed.bytes == 0
    }

    #[inline(always)]
    pub fn zero_strip<M: Machine>(&mut self, machine: &mut M) {
        let strip = Span::new(self.unzeroed.start, self.unzeroed.bytes.min(M::ZEROING_STRIP_BYTES));
        machine.zero(strip);
        self.unzeroed = Span::between(strip.end(), self.unzeroed.end());
    }

    /// Zeroes all that is left. The collector must not meet an object before that.
    #[inline]
    pub fn finish(&mut self, machine: &mut impl Machine) -> Address {
        if !self.is_finished() {
            machine.zero(core::mem::take(&mut self.unzeroed));
        }
        self.object
    }
}

/// The references from outside the heap, but for those of image objects.
pub trait Roots<M> {
    /// Replaces each reference, exactly once, by what `update` returns. Null may be left out.
    fn update(&mut self, memory: &mut M, update: &mut dyn FnMut(&mut M, Address) -> Address);

    /// Visits the mirrors that are alive only because their classes' code is running.
    #[cfg(feature = "open-world")]
    fn running_classes(&mut self, _: &mut M, _: &mut dyn FnMut(&mut M, Address)) {}
}

pub struct Heap {
    space: Span,
    /// It starts above `space` only under `--gc-stress`.
    old: Span,
    young: Address,
    top: Address,
    /// An allocation that would pass this needs a collection first.
    limit: Address,
    pacer: Pacer,
    bitmap: MarkBitmap,
    mark_stack: Span,
    image_cards: Cards,
    old_cards: Cards,
    stress: Option<Stress>,
    pub pending: Pending,
    #[cfg(feature = "open-world")]
    pub loaders: Loaders,
    pub collections: u32,
    pub full_collections: u32,
    pub longest_pause_ns: u64,
    pub total_pause_ns: u64,
}

impl Heap {
    pub fn new(
        machine: &mut impl Machine,
        header: &Header,
        plan: &MemoryPlan,
        stress: bool,
    ) -> Heap {
        let (space, writable_objects) = (plan.heap, header[Section::WritableObjects]);
        let (origin, stress) = (header.identity.extent.start, stress && !machine.is_lean());
        let cards = |objects: Span, index: Span| match machine.has_cards() {
            true => Cards::new(plan.cards.start, origin, objects.start, index.start),
            false => Cards::none(objects),
        };
        let mut heap = Heap {
            space,
            old: Span::new(space.start, 0),
            young: space.start,
            top: space.start,
            limit: space.start,
            pacer: Pacer::new(space.bytes),
            bitmap: MarkBitmap::new(plan),
            mark_stack: plan.mark_stack,
            image_cards: cards(writable_objects, plan.card_objects),
            // Only a full collection uses the block table, and it indexes the cards anew.
            old_cards: cards(space, plan.block_table),
            stress: stress.then(|| Stress::new(header, plan)),
            pending: Pending::default(),
            #[cfg(feature = "open-world")]
            loaders: Loaders::default(),
            collections: 0,
            full_collections: 0,
            longest_pause_ns: 0,
            total_pause_ns: 0,
        };
        if machine.has_cards() {
            heap.image_cards.cover(machine, writable_objects.end());
        }
        if !stress {
            heap.open_nursery(machine, 0);
        }
        heap
    }

    pub fn capacity(&self) -> u32 {
        self.space.bytes
    }

    /// Objects back to back. Just after a full collection, these are all that live.
    pub fn old_space(&self) -> Span {
        self.old
    }

    /// The bytes that objects take, live or not. Other threads' buffers count as full.
    pub fn used(&self, memory: &impl Memory, thread: Address) -> u32 {
        self.occupied() - buffer(memory, thread).bytes
    }

    fn occupied(&self) -> u32 {
        self.old.bytes + (self.top - self.young)
    }

    /// What would be free if the nursery were empty.
    fn free(&self) -> u32 {
        self.space.end() - self.old.end()
    }

    /// `None` if it takes a collection. The caller writes the class, and an array's length, before
    /// anything else uses the heap.
    #[inline]
    pub fn allocate<M: Machine>(
        &mut self,
        machine: &mut M,
        thread: Address,
        bytes: u32,
    ) -> Option<Allocation> {
        let mut free = buffer(machine, thread);
        let mut allocation = Allocation { object: free.start, unzeroed: Span::default() };
        if bytes > free.bytes {
            let is_empty = machine.has_cards() && self.top == self.young;
            if is_empty && self.pacer.is_large(bytes) && self.stress.is_none() {
                return self.allocate_old(machine, bytes);
            }
            // A buffer that ends at `top` grows in place, and leaves no hole behind.
            if free.end() != self.top {
                free = Span::new(self.top, 0);
            }
            let (needed, available) = (bytes - free.bytes, self.limit - self.top);
            if needed > available {
                return None;
            }
            // It grows by one strip, or by just what a larger object needs.
            let growth = available.min(needed.max(M::ZEROING_STRIP_BYTES));
            allocation = Allocation { object: free.start, unzeroed: Span::new(self.top, growth) };
            allocation.zero_strip(machine);
            self.top += growth;
            free.bytes += growth;
        }
        set_buffer(machine, thread, Span::between(free.start + bytes, free.end()));
        Some(allocation)
    }

    /// While the nursery is empty, it can make way for an object that is too large to copy.
    #[cold]
    fn allocate_old(&mut self, machine: &mut impl Machine, bytes: u32) -> Option<Allocation> {
        let object = (bytes <= self.free()).then(|| Span::new(self.old.end(), bytes))?;
        let mut allocation = Allocation { object: object.start, unzeroed: object };
        allocation.zero_strip(machine);
        self.old.bytes += bytes;
        self.old_cards.add_new_object(machine, object);
        self.open_nursery(machine, 0);
        Some(allocation)
    }

    /// Takes back what is left of a thread's buffer, before a collection and when the thread ends.
    pub fn retire_buffer(&mut self, memory: &mut impl Memory, thread: Address) {
        let unused = buffer(memory, thread);
        if unused.end() == self.top {
            self.top = unused.start;
        }
        set_buffer(memory, thread, Span::default());
    }

    /// Makes room for `request` bytes if it can; for zero, it collects everything. Every thread
    /// must be stopped, with its buffer retired.
    pub fn collect<M: Machine>(
        &mut self,
        machine: &mut M,
        roots: &mut impl Roots<M>,
        request: u32,
    ) {
        let (started, bytes_before) = (machine.now(), self.occupied());
        let fulls_before = self.full_collections;
        if !machine.is_lean() && self.stress.is_some() {
            self.collect_stressed(machine, roots, request);
        } else {
            let is_minor = request != 0 && machine.has_cards() && self.has_reserve();
            if is_minor {
                self.collect_nursery(machine, roots);
            }
            if !is_minor || request > self.free() {
                self.collect_fully(machine, roots, 0, request);
            }
            self.open_nursery(machine, request);
        }

        let pause_ns = machine.now() - started;
        self.collections += 1;
        self.longest_pause_ns = self.longest_pause_ns.max(pause_ns);
        self.total_pause_ns += pause_ns;
        let (number, bytes_after) = (self.collections, self.old.bytes);
        let is_full = self.full_collections != fulls_before;
        machine.report(Event::Collection { number, is_full, bytes_before, bytes_after, pause_ns });
    }

    /// Soft references give way only if the request would fail otherwise.
    fn collect_fully<M: Machine>(
        &mut self,
        machine: &mut M,
        roots: &mut impl Roots<M>,
        gap: u32,
        request: u32,
    ) {
        let met_soft_references = self.compact(machine, roots, Soft::Keep, gap, request);
        if met_soft_references && request > self.free() {
            self.compact(machine, roots, Soft::Clear, gap, request);
        }
        self.full_collections += 1;
    }

    /// Whether all of the nursery could be copied.
    fn has_reserve(&self) -> bool {
        self.young != self.old.end() && self.young - self.old.end() >= self.top - self.young
    }

    /// Places an empty nursery, with a reserve if that leaves room for `request`.
    fn open_nursery(&mut self, machine: &impl Machine, request: u32) {
        let size = self.pacer.nursery_bytes(self.free()).filter(|_| machine.has_cards());
        let size = size.filter(|&size| request <= size || self.pacer.is_large(request));
        self.young = self.old.end() + size.unwrap_or(0);
        self.top = self.young;
        self.limit = size.map_or(self.space.end(), |size| self.young + size);
    }
}

fn buffer(memory: &impl Memory, thread: Address) -> Span {
    let record: ThreadRecord = memory.read(thread);
    Span::between(record.allocation_top, record.allocation_end)
}

fn set_buffer(memory: &mut impl Memory, thread: Address, buffer: Span) {
    memory.write(thread.field(offset_of!(ThreadRecord, allocation_top)), buffer.start);
    memory.write(thread.field(offset_of!(ThreadRecord, allocation_end)), buffer.end());
}
