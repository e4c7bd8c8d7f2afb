//! `--gc-stress`: collect often, move everything, poison what is freed, and verify the heap.
//!
//! A wrong stack map or a missing card mark then fails at once and with its cause, instead of
//! corrupting a long run.

use super::cards::Scope;
use super::{Heap, Roots, shape};
use crate::machine::Machine;
use crate::plan::MemoryPlan;
use ibrik_image::header::{Header, Section};
use ibrik_image::object::ALIGNMENT;
use ibrik_image::{Address, Memory, Span};

/// So many allocations each have a collection of their own.
const FIRST_ALLOCATIONS: u32 = 200;
const SMALLEST_INTERVAL_BYTES: u32 = 16 << 10;
const GAP_STEP_BYTES: u32 = 64;

/// Read as a reference it points to no memory on any board.
pub const POISON: u8 = 0x2b;

/// What verification needs to know of the image.
#[derive(Clone, Copy)]
pub struct Stress {
    /// Where class records lie: in the image, and in the kernel's heap.
    classes: [Span; 2],
    read_only_objects: Span,
    writable_objects: Span,
    allocations: u32,
}

impl Heap {
    /// Runs both collectors, one after the other.
    pub(super) fn collect_stressed<M: Machine>(
        &mut self,
        machine: &mut M,
        roots: &mut impl Roots<M>,
        request: u32,
    ) {
        let Some(mut stress) = self.stress else { return };
        self.verify(machine, roots, &stress);
        let old_top = self.top;
        if machine.has_cards() && self.has_reserve() {
            self.collect_nursery(machine, roots);
        }
        // Sliding alone would leave old objects in place. The gap below them shrinks each time, so
        // that all of them move.
        self.collect_fully(machine, roots, GAP_STEP_BYTES * (15 - self.collections % 16), request);
        machine.fill(Span::between(self.space.start, self.old.start), POISON);
        machine.fill(Span::between(self.top, old_top.max(self.top)), POISON);

        stress.allocations += u32::from(request != 0);
        let interval = match stress.allocations {
            ..FIRST_ALLOCATIONS => 0,
            _ => SMALLEST_INTERVAL_BYTES.max(self.old.bytes / 4),
        };
        let allowance = request.max(interval.next_multiple_of(ALIGNMENT)).min(self.free());
        // The reserve also keeps new objects off the places that old ones have just left.
        let reserve = allowance + GAP_STEP_BYTES;
        self.young += if reserve <= self.free() - allowance { reserve } else { 0 };
        (self.top, self.limit) = (self.young, self.young + allowance);
        self.stress = Some(stress);
    }

    /// Panics unless every object has a class, every reference is to an object, and the cards are
    /// marked as they must be. It checks the last collection's work as well as the program's.
    fn verify<M: Machine>(&self, machine: &mut M, roots: &mut impl Roots<M>, stress: &Stress) {
        let (young, used) =
            (Span::between(self.young, self.top), Span::between(self.old.start, self.top));
        self.bitmap.clear(machine, self.top);
        for span in [self.old, young] {
            for_each_object(machine, span, |machine, object| {
                assert!(stress.has_class(machine, object), "the object at {object:?} has no class");
                self.bitmap.mark(machine, object, ALIGNMENT);
            });
        }

        let in_image = [stress.read_only_objects, stress.writable_objects];
        let is_valid = |machine: &M, to: Address| {
            if !to.0.is_multiple_of(ALIGNMENT) {
                return false;
            }
            if used.contains(to) {
                return self.bitmap.is_marked(machine, to);
            }
            to.is_null() || in_image.iter().any(|s| s.contains(to)) && stress.has_class(machine, to)
        };
        let mut check = |machine: &mut M, root| {
            assert!(is_valid(machine, root), "a root holds {root:?}, which is no object");
            root
        };
        roots.update(machine, &mut check);
        #[cfg(feature = "open-world")]
        self.loaders.update(machine, &mut check);
        let spaces = [
            (young, None),
            (self.old, Some(&self.old_cards)),
            (stress.writable_objects, Some(&self.image_cards)),
        ];
        for (span, cards) in spaces {
            let cards = cards.filter(|_| machine.has_cards());
            for_each_object(machine, span, |machine, object| {
                let is_array = shape::reference_elements(machine, object).is_some();
                shape::for_each_slot(machine, object, |machine, slot| {
                    let to = machine.read(slot);
                    assert!(is_valid(machine, to), "{slot:?} holds {to:?}, which is no object");
                    let Some(cards) = cards.filter(|_| used.contains(to) && !span.contains(to))
                    else {
                        return;
                    };
                    let state = cards.state(machine, if is_array { slot } else { object });
                    let is_marked = if young.contains(to) {
                        state == Some(Scope::Dirty)
                    } else {
                        state.is_some()
                    };
                    assert!(is_marked, "the store to {slot:?} in {object:?} marked no card");
                });
            });
        }
    }
}

/// Steps over the zeros that buffers leave between objects.
fn for_each_object<M: Memory>(memory: &mut M, span: Span, mut visit: impl FnMut(&mut M, Address)) {
    let mut at = span.start;
    while at < span.end() {
        if memory.read::<u64>(at) == 0 {
            at += ALIGNMENT;
        } else {
            visit(memory, at);
            at += shape::size(memory, at);
        }
    }
}

impl Stress {
    pub fn new(header: &Header, plan: &MemoryPlan) -> Stress {
        Stress {
            classes: [header[Section::Classes], plan.kernel_heap],
            read_only_objects: header[Section::ReadOnlyObjects],
            writable_objects: header[Section::WritableObjects],
            allocations: 0,
        }
    }

    fn has_class(&self, memory: &impl Memory, object: Address) -> bool {
        let class = memory.read(object);
        self.classes.iter().any(|records| records.contains(class))
    }
}
