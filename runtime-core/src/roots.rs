//! The references that the collector starts from.

use crate::frames::{Cursor, FrameTable};
use crate::heap;
use crate::monitors::Monitors;
use crate::runtime::OutOfMemory;
use crate::scheduler::Scheduler;
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_image::object::{ObjectRef, REFERENCE_BYTES};
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};

/// A reference that Rust holds across a safepoint.
#[must_use]
pub struct Handle(usize);

/// The roots that belong to no other part of the runtime.
pub struct Globals {
    statics: Span,
    /// Words of metadata, sorted.
    words: Vec<Address>,
    handles: Vec<Option<ObjectRef>>,
}

impl Globals {
    pub fn new(statics: Span) -> Globals {
        Globals { statics, words: Vec::new(), handles: Vec::new() }
    }

    pub fn add_word(&mut self, word: Address) -> Result<(), OutOfMemory> {
        // A word that was listed twice would be moved twice.
        if let Err(place) = self.words.binary_search(&word) {
            self.words.try_reserve(1)?;
            self.words.insert(place, word);
        }
        Ok(())
    }

    pub fn hold(&mut self, object: ObjectRef) -> Result<Handle, OutOfMemory> {
        if let Some(free) = self.handles.iter().position(Option::is_none) {
            self.handles[free] = Some(object);
            return Ok(Handle(free));
        }
        self.handles.try_reserve(1)?;
        self.handles.push(Some(object));
        Ok(Handle(self.handles.len() - 1))
    }

    /// Where the object is now.
    pub fn release(&mut self, handle: Handle) -> ObjectRef {
        self.handles[handle.0].take().expect("a handle is released only once")
    }
}

pub(crate) struct AllRoots<'a> {
    pub scheduler: &'a mut Scheduler,
    pub frames: &'a mut FrameTable<'static>,
    pub globals: &'a mut Globals,
    pub monitors: &'a mut Monitors,
}

impl<M: Memory> heap::Roots<M> for AllRoots<'_> {
    fn update(&mut self, memory: &mut M, update: &mut dyn FnMut(&mut M, Address) -> Address) {
        let mut update_slot = |memory: &mut M, slot: Address| {
            if let Some(root) = memory.read::<Address>(slot).non_null() {
                let updated = update(memory, root);
                memory.write(slot, updated);
            }
        };
        for (_, thread) in self.scheduler.threads() {
            if let Some(mut cursor) = Cursor::at_exit(memory, thread.record) {
                while let Some(frame) = self.frames.next(memory, &mut cursor) {
                    frame.for_each_slot(memory, &mut update_slot);
                }
            }
            update_slot(memory, thread.record.field(offset_of!(ThreadRecord, java_thread)));
        }
        let Globals { statics, words, handles } = &mut *self.globals;
        for index in 0..statics.bytes / REFERENCE_BYTES {
            update_slot(memory, statics.start + index * REFERENCE_BYTES);
        }
        words.iter().for_each(|&word| update_slot(memory, word));

        for held in self.scheduler.held_objects().filter(|held| !held.object.is_null()) {
            held.object = update(memory, held.object);
        }
        for object in handles.iter_mut().flatten().chain(self.monitors.objects()) {
            *object = ObjectRef::at(update(memory, object.address())).unwrap_or(*object);
        }
    }

    /// An interpreted frame holds its class's mirror itself.
    #[cfg(feature = "open-world")]
    fn running_classes(&mut self, memory: &mut M, visit: &mut dyn FnMut(&mut M, Address)) {
        for (_, thread) in self.scheduler.threads() {
            let Some(mut cursor) = Cursor::at_exit(memory, thread.record) else { continue };
            while let Some(frame) = self.frames.next(memory, &mut cursor) {
                if let Some(code) = self.frames.directory.code_before(memory, frame.point) {
                    let mirror = memory.read::<ibrik_image::class::ClassRecord>(code.class).mirror;
                    visit(memory, mirror);
                }
            }
        }
    }
}
