//! Where everything lies in the RAM above the image.
//!
//! ```text
//! image | stubs | reserve, stack | collector's tables | Java heap | kernel heap
//! ```
//!
//! The kernel follows the plan, and the tool makes the same one to refuse a program that does not
//! fit. Stubs come first, to be within branch range of the code, and have their pages to themselves.
//! A microcontroller's plan has the same order, and starts at the image's writable sections.

use ibrik_image::header::{Header, Section};
use ibrik_image::launch::{Launch, LaunchFlags};
use ibrik_image::object::{ALIGNMENT, CARD_SHIFT};
use ibrik_image::{Address, Isa, PAGE_BYTES, Span};

/// The bytes at the low end of every stack that Java cannot ordinarily use.
#[derive(Clone, Copy)]
pub struct Reserve {
    /// The part in which Java makes a `StackOverflowError`.
    pub overflow: u32,
    /// The part below that, for the last unchecked frames, saved registers and the kernel's own calls.
    pub kernel: u32,
    /// The whole stack of an idle core, which is enough to print a thread dump.
    pub idle: u32,
}

impl Reserve {
    const LARGE: Reserve = Reserve { overflow: 5 << 10, kernel: 4 << 10, idle: 3 << 10 };

    pub const fn of(isa: Isa, is_lean: bool) -> Reserve {
        match (isa.is_thumb(), is_lean) {
            (false, _) => Reserve::LARGE,
            (true, false) => Reserve { overflow: 512, kernel: 1792, idle: 1024 },
            (true, true) => Reserve { overflow: 512, kernel: 1280, idle: 768 },
        }
    }

    pub const fn bytes(self) -> u32 {
        self.overflow + self.kernel
    }
}

/// The least that a microcontroller's stack is given. The kernel starts on the main thread's.
pub const SMALLEST_STACK_BYTES: u32 = 512;

/// The least that it is given unless it is asked for.
pub const SMALLEST_DEFAULT_STACK_BYTES: u32 = 2 << 10;

/// One 64-bit word of the mark bitmap, and one entry of the block table, cover this much heap.
pub(crate) const BLOCK_BYTES: u32 = 64 * ALIGNMENT;

/// What an open world has after the stubs of its inline caches: the entries of loaded methods, and
/// room for code. It may have as many of those methods as fit.
const ENTRIES_BYTES: u32 = 2 << 20;
const CODE_SPACE_BYTES: u32 = 6 << 20;

/// The host has the feature too. A kernel that has it runs only open worlds.
const MAY_BE_OPEN: bool = cfg!(feature = "open-world");

/// A heap that takes what is left is refused if it would be smaller than this.
const SMALLEST_DEFAULT_HEAP_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program needs {missing_bytes} bytes more RAM than the board has")]
pub struct Shortfall {
    pub missing_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryPlan {
    /// All that is executable and is written on the board.
    pub stubs: Span,
    /// The main thread's stack, with the reserve at its low end.
    pub stack: Span,
    /// One byte for each card from the start of the image to the end of the heap.
    pub cards: Span,
    /// For each card of the image, the object that its first byte belongs to.
    pub card_objects: Span,
    pub mark_bitmap: Span,
    /// Between full collections, it is to the old space what `card_objects` is to the image.
    pub block_table: Span,
    pub mark_stack: Span,
    pub heap: Span,
    /// All the rest: the stacks of further threads, monitors, metadata.
    pub kernel_heap: Span,
}

impl MemoryPlan {
    /// `image` is the header's extent, which starts at a page boundary.
    pub fn new(
        image: Span,
        ram_end: Address,
        launch: &Launch,
        default_stack_bytes: u32,
    ) -> Result<MemoryPlan, Shortfall> {
        let stack = if launch.stack_bytes == 0 { default_stack_bytes } else { launch.stack_bytes };
        let ram_end = u64::from(ram_end.0);
        let is_open = MAY_BE_OPEN && launch.flags.contains(LaunchFlags::OPEN_WORLD);
        let place = |heap| Self::place(image, stack, heap, is_open.then_some(ram_end));
        let heap = match launch.heap_bytes {
            0 => {
                // A quarter is for the collector's tables and for the stacks of threads.
                let left = ram_end.saturating_sub(place(0).1);
                (left / 4 * 3).max(SMALLEST_DEFAULT_HEAP_BYTES)
            }
            bytes => bytes.into(),
        };
        match place(heap - heap % u64::from(ALIGNMENT)) {
            (plan, end) if end <= ram_end => {
                let kernel_heap = Span::between(plan.kernel_heap.start, Address(ram_end as u32));
                Ok(MemoryPlan { kernel_heap, ..plan })
            }
            (_, end) => Err(Shortfall { missing_bytes: end - ram_end }),
        }
    }

    /// A plan and its end. The plan means nothing if the end does not fit in 32 bits. In an open
    /// world the cards go on to `open_end`: reflection stores into loaded statics as into objects.
    fn place(image: Span, stack: u32, heap: u64, open_end: Option<u64>) -> (MemoryPlan, u64) {
        let [page, stack, image_bytes] = [PAGE_BYTES, stack, image.bytes].map(u64::from);
        let mut end = (u64::from(image.start.0) + image_bytes).next_multiple_of(page);
        let mut take = |bytes: u64| {
            let start = end.next_multiple_of(64);
            end = start + bytes;
            Span::new(Address(start as u32), bytes as u32)
        };
        let cards_of = |bytes: u64| (bytes >> CARD_SHIFT) + 2;
        let blocks = heap / u64::from(BLOCK_BYTES) + 2;
        let reserve = u64::from(Reserve::LARGE.bytes());

        let stub_bytes = (image_bytes / 32 + 1).next_multiple_of(page);
        let stub_bytes =
            stub_bytes + open_end.map_or(0, |_| (ENTRIES_BYTES + CODE_SPACE_BYTES).into());
        let stubs = take(stub_bytes);
        let stack = take(reserve + stack.next_multiple_of(16));
        let card_objects = take(4 * cards_of(image_bytes));
        let mark_bitmap = take(8 * blocks);
        let block_table = take(4 * blocks);
        let mark_stack = take(256 + blocks.next_multiple_of(2) * 2);
        let covered = take(0).start.0.wrapping_sub(image.start.0) as u64 + heap;
        let covered = open_end.map_or(covered, |end| end.saturating_sub(image.start.0.into()));
        let cards = take(cards_of(covered + 2 * cards_of(covered) + 128) + 32);
        let heap = take(heap);
        // At least the idle stack, the index of the stubs, and some monitors and array classes.
        let kernel_heap = take((8 << 10) + stub_bytes);
        let plan = MemoryPlan {
            stubs,
            kernel_heap,
            stack,
            cards,
            card_objects,
            mark_bitmap,
            block_table,
            mark_stack,
            heap,
        };
        (plan, end)
    }

    /// The plan for an image that runs from flash. It has no cards.
    pub fn in_place(
        header: &Header,
        ram_end: Address,
        launch: &Launch,
        default_stack_bytes: u32,
        reserve: Reserve,
    ) -> Result<MemoryPlan, Shortfall> {
        /// A default stack that is this small shrinks further with a small heap.
        const SCARCE_STACK_BYTES: u32 = 16 << 10;
        const SMALLEST_DEFAULT_HEAP_BYTES: u32 = 4 << 10;
        /// QEMU is slow to store to a page that holds code, and these are its pages here.
        const STUB_PAGE_BYTES: u32 = 1 << 10;
        /// No board has as much, and no sum below overflows.
        const MOST_BYTES: u32 = 1 << 29;

        let (heap, stack) = (launch.heap_bytes.min(MOST_BYTES), launch.stack_bytes.min(MOST_BYTES));
        let excess = u64::from(launch.heap_bytes - heap) + u64::from(launch.stack_bytes - stack);
        let stack = match stack {
            0 if heap != 0 && default_stack_bytes <= SCARCE_STACK_BYTES => {
                default_stack_bytes.min((heap / 4).max(SMALLEST_DEFAULT_STACK_BYTES))
            }
            0 => default_stack_bytes,
            asked => asked.max(SMALLEST_STACK_BYTES),
        };
        // About one site in three has a stub of its own.
        let stub_bytes = header[Section::CallSites].bytes.next_multiple_of(STUB_PAGE_BYTES);
        let start = header.writable().end();
        let start = if stub_bytes == 0 { start } else { start.align_up(STUB_PAGE_BYTES) };
        let stubs = Span::new(start, stub_bytes);
        let stack = Span::new(stubs.end(), reserve.bytes() + stack.next_multiple_of(16));
        let heap = match heap {
            0 => (ram_end.0.saturating_sub(stack.end().0) / 4 * 3).max(SMALLEST_DEFAULT_HEAP_BYTES),
            asked => asked,
        };
        let blocks = (heap / BLOCK_BYTES + 2) & !1;
        let mark_bitmap = Span::new(stack.end(), 8 * blocks);
        let block_table = Span::new(mark_bitmap.end(), 4 * blocks);
        let mark_stack = Span::new(block_table.end(), 64 + 4 * blocks);
        let heap = Span::new(mark_stack.end(), heap - heap % ALIGNMENT);
        // At least the idle stack, the main thread's entry, a monitor and the index of the stubs.
        let end = heap.end() + reserve.idle + 256 + stub_bytes;
        if end > ram_end {
            return Err(Shortfall { missing_bytes: u64::from(end - ram_end) + excess });
        }
        let (cards, card_objects) = Default::default();
        Ok(MemoryPlan {
            stubs,
            stack,
            cards,
            card_objects,
            mark_bitmap,
            block_table,
            mark_stack,
            heap,
            kernel_heap: Span::between(heap.end(), ram_end),
        })
    }

    /// The part of `stubs` that inline caches have.
    pub fn cache_stubs(&self) -> Span {
        let others = ENTRIES_BYTES + CODE_SPACE_BYTES;
        let is_open = MAY_BE_OPEN && self.stubs.bytes > others;
        Span::new(self.stubs.start, self.stubs.bytes - if is_open { others } else { 0 })
    }

    /// The two further parts that an open world has.
    pub fn entries(&self) -> Span {
        Span::new(self.cache_stubs().end(), ENTRIES_BYTES)
    }

    pub fn code_space(&self) -> Span {
        Span::new(self.entries().end(), CODE_SPACE_BYTES)
    }

    /// The bytes of the plan below the two heaps.
    pub fn overhead_bytes(&self) -> u32 {
        self.heap.start - self.stubs.start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IMAGE: Span = Span::new(Address(0x8022_0000), 200_000);
    const RAM_END: Address = Address(0x9000_0000);

    fn plan(heap_bytes: u32, stack_bytes: u32) -> Result<MemoryPlan, Shortfall> {
        let launch = Launch { heap_bytes, stack_bytes, ..Launch::default() };
        MemoryPlan::new(IMAGE, RAM_END, &launch, 1 << 20)
    }

    #[test]
    fn the_default_heap_leaves_room_for_threads() {
        let MemoryPlan { heap, kernel_heap, .. } = plan(0, 0).unwrap();
        assert!(heap.bytes > 180 << 20 && kernel_heap.bytes > 50 << 20);
        assert!(heap.end() <= kernel_heap.start && kernel_heap.end() == RAM_END);
    }

    #[test]
    fn cards_reach_past_the_end_of_the_heap() {
        for heap_bytes in [0, 8, 32 << 10, 1_000_001, 64 << 20] {
            let plan = plan(heap_bytes, 0).unwrap();
            assert!((plan.heap.end() - IMAGE.start) >> CARD_SHIFT < plan.cards.bytes);
        }
    }

    #[test]
    fn a_small_launch_has_a_small_overhead() {
        let plan = plan(32 << 10, 16 << 10).unwrap();
        assert_eq!(plan.heap.bytes, 32 << 10);
        assert!(plan.overhead_bytes() < 40 << 10, "{}", plan.overhead_bytes());
    }

    fn in_place(heap_bytes: u32, stack_bytes: u32) -> Result<MemoryPlan, Shortfall> {
        let mut header: Header = bytemuck::Zeroable::zeroed();
        header[Section::StaticReferences].start = Address(0x2000_0800);
        header[Section::WritableObjects] = Span::new(Address(0x2000_0900), 0x200);
        let launch = Launch { heap_bytes, stack_bytes, ..Launch::default() };
        let reserve = Reserve::of(Isa::Thumb2Single, true);
        MemoryPlan::in_place(&header, Address(0x2002_0000), &launch, 12 << 10, reserve)
    }

    #[test]
    fn a_microcontroller_has_a_bit_for_all_of_its_heap_and_no_more_stack_than_suits_that() {
        for heap_bytes in [0, 8, 511, 512, 1024, 8 << 10, 100_001] {
            let plan = in_place(heap_bytes, 0).unwrap();
            assert!(plan.heap.bytes / BLOCK_BYTES < plan.mark_bitmap.bytes / 8);
            assert!(plan.heap.start.0.is_multiple_of(ALIGNMENT));
        }
        assert!(in_place(8 << 10, 0).unwrap().overhead_bytes() <= 4352);
        assert!(in_place(0, 0).unwrap().stack.bytes > 12 << 10);
        assert!(in_place(128 << 10, 0).is_err());
        assert!(in_place(u32::MAX, u32::MAX).unwrap_err().missing_bytes > u32::MAX.into());
    }

    #[test]
    fn impossible_sizes_are_refused_without_overflow() {
        assert!(plan(256 << 20, 0).is_err());
        assert!(plan(0, 256 << 20).is_err());
        assert!(plan(u32::MAX, u32::MAX).unwrap_err().missing_bytes > u32::MAX.into());
    }
}
