//! Cards: which parts of the old space, or of the image's writable objects, a collection must read.
//!
//! A store dirties the card of the object's header, or for an array that of the element. Every
//! reference to the nursery from outside it is under a dirty card, and every reference from the
//! image into the heap is under one that is not clean. The nursery's own cards are marked too, and
//! nothing reads them.

use super::shape;
use ibrik_image::object::{CARD_DIRTY, CARD_SHIFT};
use ibrik_image::{Address, Memory, Span};

const CARD_BYTES: u32 = 1 << CARD_SHIFT;
const CARD_CLEAN: u8 = !CARD_DIRTY;
/// An image's card with references to old objects, but none to young ones.
const CARD_OLD: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The cards written since the last collection.
    Dirty,
    /// Those that lead to old objects too.
    NotClean,
}

/// What a word leads to that a later full collection must be told of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    OldSpace,
}

impl Reach {
    #[inline(always)]
    pub fn of(is_in_heap: bool) -> Reach {
        if is_in_heap { Reach::OldSpace } else { Reach::Nothing }
    }
}

/// The cards of objects that lie back to back.
pub struct Cards {
    /// The card that the first object starts in, and the first address under it.
    first_card: Address,
    base: Address,
    /// For each card, the object that its first byte belongs to.
    card_objects: Address,
    objects: Span,
    /// `card_objects` is filled for the objects below this. Many programs never need it.
    indexed: Address,
}

impl Cards {
    /// `table` is the card of the address `origin`. There are no objects yet; they begin at `start`.
    pub fn new(table: Address, origin: Address, start: Address, card_objects: Address) -> Cards {
        let skipped = (start - origin) >> CARD_SHIFT;
        let (first_card, base) = (table + skipped, origin + skipped * CARD_BYTES);
        Cards { first_card, base, card_objects, objects: Span::new(start, 0), indexed: start }
    }

    /// For a machine that marks none. Only [`Cards::objects`] may be asked.
    pub fn none(objects: Span) -> Cards {
        Cards { objects, ..Cards::new(Address::NULL, objects.start, objects.start, Address::NULL) }
    }

    pub fn objects(&self) -> Span {
        self.objects
    }

    /// Forgets every object. The next begins at `start`, within a few cards of the first.
    pub fn restart(&mut self, start: Address) {
        (self.objects, self.indexed) = (Span::new(start, 0), start);
    }

    fn number(&self, address: Address) -> u32 {
        (address - self.base) >> CARD_SHIFT
    }

    /// The first card that holds no object.
    fn end(&self) -> u32 {
        match self.objects.bytes {
            0 => self.number(self.objects.start),
            _ => self.number(self.objects.end() - 1) + 1,
        }
    }

    pub fn state(&self, memory: &impl Memory, address: Address) -> Option<Scope> {
        match memory.read(self.first_card + self.number(address)) {
            CARD_DIRTY => Some(Scope::Dirty),
            CARD_CLEAN => None,
            _ => Some(Scope::NotClean),
        }
    }

    /// Takes in the objects up to `end`, none of which refers to anything young.
    pub fn cover(&mut self, memory: &mut impl Memory, end: Address) {
        let first = self.end();
        self.objects = Span::between(self.objects.start, end);
        memory
            .fill(Span::between(self.first_card + first, self.first_card + self.end()), CARD_CLEAN);
    }

    /// Takes in an object that has no class yet. Compiled code fills the fields of a new object
    /// without marking its card.
    pub fn add_new_object(&mut self, memory: &mut impl Memory, object: Span) {
        self.cover(memory, object.end());
        memory.write(self.first_card + self.number(object.start), CARD_DIRTY);
    }

    /// Brings `card_objects` up to date.
    pub fn index(&mut self, memory: &mut impl Memory) {
        let (mut object, end) = (self.indexed, self.objects.end());
        // The first card may start below the first object.
        let mut number = if object == self.objects.start {
            self.number(object)
        } else {
            self.number(object - 1) + 1
        };
        let mut boundary = self.base + number * CARD_BYTES;
        while object < end {
            let next = object + shape::size(memory, object);
            while boundary < next {
                memory.write(self.card_objects + 4 * number, object);
                (number, boundary) = (number + 1, boundary + CARD_BYTES);
            }
            object = next;
        }
        self.indexed = end;
    }

    /// Visits, once each, the reference words under the cards in `scope`, and leaves none of them
    /// dirty. Returns how many cards that were.
    #[inline(never)]
    pub fn visit<M: Memory>(
        &mut self,
        memory: &mut M,
        scope: Scope,
        mut visit: impl FnMut(&mut M, Address) -> Reach,
    ) -> u32 {
        self.index(memory);
        let (mut card, end) =
            (self.first_card + self.number(self.objects.start), self.first_card + self.end());
        let mut count = 0;
        while card < end {
            // The table is padded, so that the last word may reach past `end`.
            if card.0.is_multiple_of(32)
                && memory.read::<[u64; 4]>(card).iter().fold(u64::MAX, |all, word| all & word)
                    == u64::MAX
            {
                card += 32;
                continue;
            }
            let state: u8 = memory.read(card);
            if state == CARD_DIRTY || state == CARD_OLD && scope == Scope::NotClean {
                let mut state = CARD_CLEAN;
                self.scan(memory, card - self.first_card, |memory, slot| {
                    if visit(memory, slot) == Reach::OldSpace {
                        state = CARD_OLD;
                    }
                });
                memory.write(card, state);
                count += 1;
            }
            card += 1;
        }
        count
    }

    #[inline(always)]
    fn scan<M: Memory>(&self, memory: &mut M, number: u32, mut visit: impl FnMut(&mut M, Address)) {
        let start = self.base + number * CARD_BYTES;
        let end = self.objects.end().min(start + CARD_BYTES);
        let first = memory.read(self.card_objects + 4 * number);
        shape::for_each_object(memory, Span::between(first, end), |memory, object| {
            if let Some(elements) = shape::reference_elements(memory, object) {
                let (from, to) = (elements.start.max(start), elements.end().min(end));
                shape::for_each_word(memory, Span::between(from, to.max(from)), &mut visit);
            } else if object >= start {
                shape::for_each_slot(memory, object, &mut visit);
            }
        });
    }
}
