//! Objects and metadata.

use super::result;
use crate::exceptions::or_out_of_memory;
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::{Board, cores, stubs};
use core::alloc::Layout;
use ibrik_image::Address;
use ibrik_image::object::{ALIGNMENT, ObjectRef};

pub extern "C" fn identity_hash<B: Board>(object: ObjectRef) -> u64 {
    let hash = Kernel::<B>::lock().monitors.identity_hash(&mut BoardMachine::<B>::new(), object);
    or_out_of_memory::<B, _>(hash).into()
}

pub extern "C" fn allocate_object<B: Board>(class: u32) -> u64 {
    stubs::new_object::<B>(class)
}

pub extern "C" fn allocate_array<B: Board>(class: u32, length: i32) -> u64 {
    stubs::new_array::<B>(class, length)
}

pub extern "C" fn allocate_metadata<B: Board>(bytes: u32) -> u64 {
    let Ok(layout) = Layout::from_size_align(bytes.max(1) as usize, ALIGNMENT as usize) else {
        return 0;
    };
    // SAFETY: the size is not zero.
    result::<B>(unsafe { alloc::alloc::alloc_zeroed(layout) } as usize as u32)
}

pub extern "C" fn add_root<B: Board>(word: Address) {
    let added = Kernel::<B>::lock().globals.add_word(word);
    or_out_of_memory::<B, _>(added);
}

#[cfg(feature = "open-world")]
pub use crate::open::link;

/// A closed world never asks.
#[cfg(not(feature = "open-world"))]
pub extern "C" fn link<B: Board>() {}

pub extern "C" fn collect<B: Board>() {
    let mut kernel = Kernel::<B>::lock();
    kernel.with_world_stopped(|runtime| runtime.collect(&mut BoardMachine::<B>::new()));
    kernel.leave();
}

pub extern "C" fn take_references<B: Board>() -> u64 {
    let mut kernel = Kernel::<B>::lock();
    let me = kernel.me();
    result::<B>(kernel.take_references(me).0)
}

pub extern "C" fn heap_capacity<B: Board>() -> u64 {
    result::<B>(Kernel::<B>::lock().heap.capacity())
}

pub extern "C" fn heap_used<B: Board>() -> u64 {
    result::<B>(Kernel::<B>::lock().heap.used(&BoardMachine::<B>::new(), cores::thread::<B>()))
}
