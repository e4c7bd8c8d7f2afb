//! Keeps freed small blocks of the kernel's heap, by size.
//!
//! The heap itself walks a list of its holes on every call, and the linker would leave thousands.
//! In a kernel that has no linker no block is small, and all of this folds away.

use core::alloc::Layout;
use core::ptr::NonNull;
use spin::Mutex;

const IS_ON: bool = cfg!(feature = "open-world");
const STEP_BYTES: usize = 16;
const LARGEST_BYTES: usize = 1024;

struct Lists {
    /// The address of the first block of each size. A block holds that of the next, or zero.
    first: [usize; LARGEST_BYTES / STEP_BYTES + 1],
    bytes: usize,
}

static LISTS: Mutex<Lists> = Mutex::new(Lists { first: [0; _], bytes: 0 });

/// What to ask of the heap, so that a small block can later serve any request of about its size.
pub fn rounded(layout: Layout) -> Layout {
    let aligned = layout.align_to(STEP_BYTES).map(|it| it.pad_to_align());
    aligned.ok().filter(|&it| list_of(it).is_some()).unwrap_or(layout)
}

fn list_of(rounded: Layout) -> Option<usize> {
    let is_small = IS_ON && rounded.size() <= LARGEST_BYTES && rounded.align() == STEP_BYTES;
    is_small.then_some(rounded.size() / STEP_BYTES)
}

pub fn take(rounded: Layout) -> Option<NonNull<u8>> {
    let (list, mut lists) = (list_of(rounded)?, LISTS.lock());
    let block = NonNull::new(core::ptr::with_exposed_provenance_mut::<usize>(lists.first[list]))?;
    // SAFETY: `keep` has written this word, and nothing else has the block.
    lists.first[list] = unsafe { block.read() };
    lists.bytes -= rounded.size();
    Some(block.cast())
}

/// Says whether the block is small, and has been kept.
///
/// # Safety
/// It was allocated with this layout, and nothing uses it any more.
pub unsafe fn keep(block: *mut u8, rounded: Layout) -> bool {
    let Some(list) = list_of(rounded) else { return false };
    let mut lists = LISTS.lock();
    // SAFETY: the block is ours, and is aligned and large enough for a word.
    unsafe { block.cast::<usize>().write(lists.first[list]) };
    lists.first[list] = block.expose_provenance();
    lists.bytes += rounded.size();
    true
}

pub fn kept_bytes() -> usize {
    if IS_ON { LISTS.lock().bytes } else { 0 }
}
