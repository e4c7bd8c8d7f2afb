//! The kernel's own heap: stacks, monitors, the index of the stubs, metadata. Never Java objects.

mod small_blocks;

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use ibrik_image::{Address, Span};
use ibrik_runtime_core::IS_MICROCONTROLLER;
use ibrik_runtime_core::runtime::OutOfMemory;
use linked_list_allocator::Heap;
use spin::Mutex;

/// No interrupt handler allocates.
static HEAP: Mutex<Heap> = Mutex::new(Heap::empty());

/// How far above the bottom an allocation has ever reached.
static HIGH_WATER: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// It is called once, with memory that nothing else uses.
pub unsafe fn start(bottom: *mut u8, bytes: u32) {
    // SAFETY: the caller's duties are the allocator's.
    unsafe { HEAP.lock().init(bottom, bytes as usize) }
}

pub(crate) fn used_bytes() -> u64 {
    (HEAP.lock().used() - small_blocks::kept_bytes()) as u64
}

#[cfg(feature = "open-world")]
pub(crate) fn free_bytes() -> u64 {
    HEAP.lock().free() as u64
}

pub(crate) fn peak_bytes() -> u64 {
    HIGH_WATER.load(Relaxed) as u64
}

/// Stacks leave the last of the heap to monitors, so that running threads can go on.
pub(crate) fn has_room_for_stack(bytes: u32) -> bool {
    const SPARE_BYTES: usize = if IS_MICROCONTROLLER { 512 } else { 64 << 10 };
    HEAP.lock().free() >= bytes as usize + SPARE_BYTES
}

pub(crate) fn allocate_stack(bytes: u32) -> Result<Span, OutOfMemory> {
    // SAFETY: no stack is empty.
    let start = unsafe { KernelHeap.alloc(stack_layout(bytes)) };
    Address(start as u32).non_null().map(|start| Span::new(start, bytes)).ok_or(OutOfMemory)
}

/// # Safety
/// `start` and `bytes` are those of a stack from [`allocate_stack`], which nothing uses any more.
pub(crate) unsafe fn free_stack(start: *mut u8, bytes: u32) {
    // SAFETY: the layout is the one that it was allocated with.
    unsafe { KernelHeap.dealloc(start, stack_layout(bytes)) }
}

fn stack_layout(bytes: u32) -> Layout {
    let alignment = 2 * size_of::<usize>();
    Layout::from_size_align(bytes as usize, alignment)
        .expect("a stack is smaller than the address space")
}

pub struct KernelHeap;

// SAFETY: both methods hand their duties on to `Heap`.
unsafe impl GlobalAlloc for KernelHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        #[cfg(feature = "open-world")]
        crate::open::compile::poll_if_compiling();
        let layout = small_blocks::rounded(layout);
        if let Some(block) = small_blocks::take(layout) {
            return block.as_ptr();
        }
        let mut heap = HEAP.lock();
        let Ok(block) = heap.allocate_first_fit(layout) else { return ptr::null_mut() };
        HIGH_WATER.fetch_max(block.addr().get() + layout.size() - heap.bottom().addr(), Relaxed);
        block.as_ptr()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let layout = small_blocks::rounded(layout);
        // SAFETY: the block came from `alloc`, with this layout.
        unsafe {
            if !small_blocks::keep(block, layout) {
                HEAP.lock().deallocate(NonNull::new_unchecked(block), layout)
            }
        }
    }
}
