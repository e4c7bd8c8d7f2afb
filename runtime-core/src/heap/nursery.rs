//! A minor collection, by Cheney's algorithm, and the choice of the nursery's size.
//!
//! Every survivor is promoted, so afterwards nothing old points to anything young. Soft, weak and
//! phantom references count as strong here: only a full collection clears them.

use super::cards::{Reach, Scope};
use super::{Heap, Roots, shape};
use crate::machine::Machine;
use ibrik_image::object::ALIGNMENT;
use ibrik_image::{Address, Memory, Span};

/// Set in the first word of an object that has been copied. The rest is its new address.
const FORWARDED: u32 = 1;

/// Up to this size, a loop of words beats a call of the copying routine.
const SMALL_OBJECT_BYTES: u32 = 64;

/// Sizes the nursery so that a minor collection takes about [`Pacer::PAUSE`] instructions.
///
/// A pause depends on what survives, not on the nursery's size. So the nursery grows while little
/// does, which makes collections rare, and shrinks at once when much does. It counts work instead of
/// time, so that a program collects at the same moments in every run.
pub struct Pacer {
    wanted: u32,
    largest: u32,
}

impl Pacer {
    const PAUSE: u32 = 600_000;
    /// Roughly what a collection spends, in instructions, beside one for each byte that survives.
    const PER_OBJECT: u32 = 75;
    const PER_CARD: u32 = 1000;
    /// Even if all of so small a nursery survives, the pause is short.
    const SMALLEST: u32 = 128 << 10;

    pub fn new(heap_bytes: u32) -> Pacer {
        Pacer { wanted: Pacer::SMALLEST, largest: (heap_bytes / 8).max(Pacer::SMALLEST) }
    }

    /// `None` if there is too little room for a nursery and its reserve.
    pub fn nursery_bytes(&self, free: u32) -> Option<u32> {
        (free / 2 >= Pacer::SMALLEST).then(|| self.wanted.min(free / 2) & !(ALIGNMENT - 1))
    }

    pub fn is_large(&self, bytes: u32) -> bool {
        bytes > self.wanted / 2
    }

    fn learn(&mut self, collected_bytes: u32, work: u32) {
        let fitting = u64::from(collected_bytes) * u64::from(Pacer::PAUSE) / u64::from(work.max(1));
        let wanted = fitting.min(2 * u64::from(self.wanted)) as u32;
        // A collection that came early says little about a nursery that is full.
        if wanted > self.wanted || work > Pacer::PAUSE {
            self.wanted = wanted.clamp(Pacer::SMALLEST, self.largest);
        }
    }
}

#[derive(Clone, Copy)]
struct Evacuation {
    young: Span,
    /// Where the next survivor goes.
    free: Address,
}

impl Evacuation {
    /// Where `object` is from now on.
    #[inline(always)]
    fn forward(&mut self, memory: &mut impl Memory, object: Address) -> Address {
        let first_word: u32 = memory.read(object);
        if first_word & FORWARDED != 0 {
            return Address(first_word - FORWARDED);
        }
        let (copy, bytes) = (self.free, shape::size(memory, object));
        self.free += bytes;
        if bytes > SMALL_OBJECT_BYTES {
            memory.copy(Span::new(object, bytes), copy);
        } else {
            for offset in (0..bytes).step_by(8) {
                memory.write(copy + offset, memory.read::<u64>(object + offset));
            }
        }
        memory.write(object, copy.0 + FORWARDED);
        copy
    }

    #[inline(always)]
    fn update(&mut self, memory: &mut impl Memory, slot: Address) -> Address {
        let mut referent = memory.read(slot);
        if self.young.contains(referent) {
            referent = self.forward(memory, referent);
            memory.write(slot, referent);
        }
        referent
    }

    /// Scans the copies from `object` on, and those that this adds. Returns the end and the count.
    #[inline(never)]
    fn finish(mut self, memory: &mut impl Memory, mut object: Address) -> (Address, u32) {
        let mut count = 0;
        while object < self.free {
            shape::for_each_slot(memory, object, |memory, slot| _ = self.update(memory, slot));
            object += shape::size(memory, object);
            count += 1;
        }
        (object, count)
    }
}

impl Heap {
    /// Empties the nursery into its reserve.
    pub(super) fn collect_nursery<M: Machine>(
        &mut self,
        machine: &mut M,
        roots: &mut impl Roots<M>,
    ) {
        let (young, space, first) =
            (Span::between(self.young, self.top), self.space, self.old.end());
        let mut evacuation = Evacuation { young, free: first };
        let mut update_root = |machine: &mut M, root| {
            if young.contains(root) { evacuation.forward(machine, root) } else { root }
        };
        roots.update(machine, &mut update_root);
        #[cfg(feature = "open-world")]
        self.loaders.update(machine, &mut update_root);
        self.pending.head = update_root(machine, self.pending.head);

        let mut cards = self.image_cards.visit(machine, Scope::Dirty, |machine, slot| {
            Reach::of(space.contains(evacuation.update(machine, slot)))
        });
        cards += self.old_cards.visit(machine, Scope::Dirty, |machine, slot| {
            evacuation.update(machine, slot);
            Reach::Nothing
        });
        let (end, survivors) = evacuation.finish(machine, first);

        self.old = Span::between(self.old.start, end);
        self.old_cards.cover(machine, end);
        self.old_cards.index(machine);
        (self.young, self.top) = (end, end);
        let work = (end - first) + survivors * Pacer::PER_OBJECT + cards * Pacer::PER_CARD;
        self.pacer.learn(young.bytes, work);
    }
}
