//! Marking, depth first, with a stack of fixed size.
//!
//! An object is marked when it is first seen, and pushed to be scanned later. If the stack is full
//! it stays marked and unscanned, and only the range of such objects is kept. Once the stack is
//! empty, every marked object in that range is scanned again, which is harmless to the others.

use super::bitmap::MarkBitmap;
use super::references::{Found, Soft};
use super::shape;
use ibrik_image::class::{ClassRecord, ClassTraits};
use ibrik_image::{Address, Memory, Span};

pub struct Marker {
    bitmap: MarkBitmap,
    used: Span,
    stack: Span,
    /// The first and last object that found the stack full.
    dropped: Option<(Address, Address)>,
    pub found: Found,
    #[cfg(feature = "open-world")]
    pub loaders: super::Loaders,
}

impl Marker {
    pub fn new(bitmap: MarkBitmap, used: Span, stack: Span, soft: Soft) -> Marker {
        Marker {
            bitmap,
            used,
            stack,
            dropped: None,
            found: Found::new(soft),
            #[cfg(feature = "open-world")]
            loaders: Default::default(),
        }
    }

    /// Whether `object` is in the heap and not marked.
    pub fn is_unreached(&self, memory: &impl Memory, object: Address) -> bool {
        self.used.contains(object) && !self.bitmap.is_marked(memory, object)
    }

    /// Marks all that `root` reaches, as far as the stack allows.
    pub fn mark_from(&mut self, memory: &mut impl Memory, root: Address) {
        if self.is_unreached(memory, root) {
            self.bitmap.mark(memory, root, shape::size(memory, root));
            self.scan(memory, root);
        }
    }

    /// Marks the rest.
    pub fn finish(&mut self, memory: &mut impl Memory) {
        self.scan_dropped(memory);
        #[cfg(feature = "open-world")]
        while self.mark_from_loaders(memory) {
            self.scan_dropped(memory);
        }
    }

    fn scan_dropped(&mut self, memory: &mut impl Memory) {
        while let Some((mut object, last)) = self.dropped.take() {
            while object <= last {
                self.scan(memory, object);
                let end = object + shape::size(memory, object);
                object = self.bitmap.next_marked(memory, end, self.used.end());
            }
        }
    }

    /// Gives the new top of the stack.
    #[inline(always)]
    fn push(
        &mut self,
        memory: &mut impl Memory,
        object: Address,
        top: Address,
        end: Address,
    ) -> Address {
        if top == end {
            let (first, last) = self.dropped.unwrap_or((object, object));
            self.dropped = Some((first.min(object), last.max(object)));
            return top;
        }
        memory.write(top, object);
        top + 4
    }

    /// An instance of a loaded class leads to the class's mirror, as if it had a field for that.
    #[inline(always)]
    fn keep_class(&mut self, memory: &mut impl Memory, object: Address, top: Address) -> Address {
        let ClassRecord { traits, mirror, .. } = shape::class_of(memory, object);
        if !traits.contains(ClassTraits::LOADED) || !self.is_unreached(memory, mirror) {
            return top;
        }
        self.bitmap.mark(memory, mirror, shape::size(memory, mirror));
        self.push(memory, mirror, top, self.stack.end())
    }

    /// The collector's hottest loop. Not inlined, so that it has all the registers to itself.
    #[inline(never)]
    fn scan(&mut self, memory: &mut impl Memory, mut object: Address) {
        let (bitmap, used, stack) = (self.bitmap, self.used, self.stack);
        let mut top = stack.start;
        loop {
            let weak_slot = self.found.discover(memory, object);
            if cfg!(feature = "open-world") {
                top = self.keep_class(memory, object, top);
            }
            shape::for_each_slot(memory, object, |memory, slot| {
                let referent = memory.read(slot);
                if used.contains(referent)
                    && !bitmap.is_marked(memory, referent)
                    && slot != weak_slot
                {
                    bitmap.mark(memory, referent, shape::size(memory, referent));
                    top = self.push(memory, referent, top, stack.end());
                }
            });
            if top == stack.start {
                return;
            }
            top = top - 4;
            object = memory.read(top);
        }
    }
}
