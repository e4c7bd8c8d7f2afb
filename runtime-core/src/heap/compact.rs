//! A full collection: mark, plan the moves, then update references and slide in one pass.
//!
//! Objects keep their order. Those below the first dead one stay where they are, and references to
//! them cost one comparison.

use super::bitmap::MarkBitmap;
use super::cards::{Reach, Scope};
use super::mark::Marker;
use super::references::Soft;
use super::{Heap, Roots, shape};
use crate::machine::Machine;
use ibrik_image::{Address, Memory, Span};

impl Heap {
    /// Leaves the live objects back to back and all old, `gap` bytes above the start of the heap if
    /// there is room for that and for `request` more bytes. Returns whether it met a soft reference.
    pub(super) fn compact<M: Machine>(
        &mut self,
        machine: &mut M,
        roots: &mut impl Roots<M>,
        soft: Soft,
        gap: u32,
        request: u32,
    ) -> bool {
        let (bitmap, start, top) = (self.bitmap, self.space.start, self.top);
        let used = Span::between(start, top);

        bitmap.clear(machine, top);
        let mut marker = Marker::new(bitmap, used, self.mark_stack, soft);
        #[cfg(feature = "open-world")]
        marker.borrow_loaders(&mut self.loaders);
        self.update_roots(machine, roots, &mut |machine, root| {
            marker.mark_from(machine, root);
            root
        });
        #[cfg(feature = "open-world")]
        roots.running_classes(machine, &mut |machine, mirror| marker.mark_from(machine, mirror));
        marker.finish(machine);
        self.pending.settle(machine, &mut marker);
        #[cfg(feature = "open-world")]
        marker.return_loaders(&mut self.loaders);

        let live = bitmap.plan_moves(machine, top, start);
        let gap = if self.space.bytes - live >= gap + request { gap } else { 0 };
        let mut moving = Span::between(bitmap.next_unmarked(machine, start, top), top);
        if gap != 0 {
            bitmap.plan_moves(machine, top, start + gap);
            moving = used;
        }
        if moving.start - start != live {
            self.update_roots(machine, roots, &mut |machine, root| {
                if moving.contains(root) { bitmap.forward(machine, root) } else { root }
            });
            slide(machine, bitmap, used, moving);
            machine.copy(Span::new(start, if gap == 0 { 0 } else { live }), start + gap);
        }

        self.old = Span::new(start + gap, live);
        (self.young, self.top) = (self.old.end(), self.old.end());
        if machine.has_cards() {
            self.old_cards.restart(self.old.start);
            self.old_cards.cover(machine, self.old.end());
            if self.pacer.nursery_bytes(self.free()).is_some() {
                self.old_cards.index(machine); // or it would lengthen the next short pause
            }
        }
        marker.found.has_soft
    }

    fn update_roots<M: Machine>(
        &mut self,
        memory: &mut M,
        roots: &mut impl Roots<M>,
        update: &mut dyn FnMut(&mut M, Address) -> Address,
    ) {
        roots.update(memory, update);
        #[cfg(feature = "open-world")]
        self.loaders.update(memory, update);
        self.pending.head = update(memory, self.pending.head);
        let space = self.space;
        let mut visit = |memory: &mut M, slot| {
            let root = memory.read(slot);
            if space.contains(root) {
                let updated = update(memory, root);
                memory.write(slot, updated);
            }
            Reach::of(space.contains(root))
        };
        if memory.has_cards() {
            self.image_cards.visit(memory, Scope::NotClean, visit);
        } else {
            shape::for_each_object(memory, self.image_cards.objects(), |memory, object| {
                shape::for_each_slot(memory, object, |memory, slot| _ = visit(memory, slot));
            });
        }
    }
}

/// Updates the references in each run of live objects, then moves the run down in one copy.
#[inline(never)]
fn slide(memory: &mut impl Memory, bitmap: MarkBitmap, used: Span, moving: Span) {
    let (top, mut destination) = (used.end(), used.start);
    let mut start = bitmap.next_marked(memory, used.start, top);
    while start < top {
        let run = Span::between(start, bitmap.next_unmarked(memory, start, top));
        shape::for_each_object(memory, run, |memory, object| {
            shape::for_each_slot(memory, object, |memory, slot| {
                let referent = memory.read(slot);
                if moving.contains(referent) {
                    memory.write(slot, bitmap.forward(memory, referent));
                }
            });
        });
        if destination != start {
            memory.copy(run, destination);
        }
        destination += run.bytes;
        start = bitmap.next_marked(memory, run.end(), top);
    }
}
