//! Walking compiled frames: for the collector, for stack traces, and to unwind.
//!
//! A stack is runs of Java frames with Rust between them. Each run starts at an entry frame and
//! ends at an exit frame, and an entry frame links to the exit frame before it. So a walk steps
//! over Rust without knowing its frames, and an exception stops at the first entry frame.

use core::mem::offset_of;
use ibrik_image::frames::{CodeTable, Point, SLOT_BYTES, return_address_slot};
use ibrik_image::header::{Header, Section};
use ibrik_image::thread::{EntryFrame, ExitFrame, ThreadRecord};
use ibrik_image::varint::{self, Reader};
use ibrik_image::{Address, Memory};

/// A power of two.
const CACHED_PAIRS: usize = if crate::IS_MICROCONTROLLER { 2 } else { 64 };

/// What each saved register takes.
const REGISTER_BYTES: u32 = size_of::<usize>() as u32;

/// Where the entry stub goes on when the Java that it called returns, and when it throws.
#[derive(Clone, Copy, Debug)]
pub struct EntryStub {
    pub return_address: Address,
    pub landing_pad: Address,
}

/// Where to resume with an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landing {
    pub sp: Address,
    pub pad: Address,
}

/// A place in a walk: the frame at `sp`, which is seen at `return_address`.
#[derive(Clone, Copy, Debug)]
pub struct Cursor(ExitFrame);

impl Cursor {
    pub fn new(sp: Address, return_address: Address) -> Cursor {
        Cursor(ExitFrame { sp, return_address, registers: Address::NULL })
    }

    /// The innermost Java frame of a thread that is in the kernel.
    pub fn at_exit(memory: &impl Memory, thread: Address) -> Option<Cursor> {
        let frame: Address = memory.read(thread.field(offset_of!(ThreadRecord, exit_frame)));
        Some(Cursor(memory.read(frame.non_null()?)))
    }

    fn caller(self, memory: &impl Memory, frame_bytes: u32) -> Cursor {
        let sp = self.0.sp;
        Cursor::new(sp + frame_bytes, memory.read(return_address_slot(sp)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    sp: Address,
    registers: Address,
    /// Which of them hold references.
    register_map: u32,
    slots: Reader,
    pub position: Address,
    /// Where it is seen.
    #[cfg(feature = "open-world")]
    pub point: Address,
}

impl Frame {
    /// Visits each word that holds a reference, saved registers included.
    pub fn for_each_slot<M: Memory>(self, memory: &mut M, mut visit: impl FnMut(&mut M, Address)) {
        if !self.registers.is_null() {
            let slots = set_bits(self.register_map).map(|it| self.registers + REGISTER_BYTES * it);
            slots.for_each(|slot| visit(memory, slot));
        }
        let (mut slots, mut first) = (self.slots, self.sp);
        loop {
            let (bits, has_more) = slots.group(memory);
            set_bits(bits).for_each(|bit| visit(memory, first + SLOT_BYTES * bit));
            if !has_more {
                return;
            }
            first += SLOT_BYTES * varint::BITS;
        }
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(bit)
    })
}

/// Apart from its table, which would otherwise be copied with it at every move.
pub struct PointCache([[Point; 2]; CACHED_PAIRS]);

impl PointCache {
    pub const EMPTY: PointCache = PointCache([[Point::NONE; 2]; CACHED_PAIRS]);
}

/// The image's frame tables, behind a two-way cache: a program throws along the same few
/// frames again and again, and a hit saves a search and the decoding.
pub struct FrameTable<'cache> {
    code: CodeTable,
    entry: EntryStub,
    #[cfg(feature = "open-world")]
    image_end: Address,
    #[cfg(feature = "open-world")]
    pub directory: ibrik_image::directory::CodeDirectory,
    cache: &'cache mut PointCache,
}

impl<'cache> FrameTable<'cache> {
    pub fn new(header: &Header, entry: EntryStub, cache: &'cache mut PointCache) -> Self {
        FrameTable {
            code: CodeTable(header[Section::CodeRanges].table()),
            entry,
            #[cfg(feature = "open-world")]
            image_end: header.identity.extent.end(),
            #[cfg(feature = "open-world")]
            directory: Default::default(),
            cache,
        }
    }

    /// Whether a walk can go on from a frame that is seen at `address`.
    pub fn knows(&self, memory: &impl Memory, address: Address) -> bool {
        address == self.entry.return_address || self.find(memory, address).is_some()
    }

    /// The Java frame at `cursor`, which moves on to its caller.
    #[inline(always)]
    pub fn next(&mut self, memory: &impl Memory, cursor: &mut Cursor) -> Option<Frame> {
        while cursor.0.return_address == self.entry.return_address {
            let entry: EntryFrame = memory.read(cursor.0.sp);
            *cursor = Cursor(memory.read(entry.exit_frame.non_null()?));
        }
        let ExitFrame { sp, return_address, registers } = cursor.0;
        let point = self.look_up(memory, return_address);
        *cursor = cursor.caller(memory, point.frame_bytes);
        let Point { registers: register_map, slots, position, .. } = *point;
        Some(Frame {
            sp,
            registers,
            register_map,
            slots,
            position,
            #[cfg(feature = "open-world")]
            point: return_address,
        })
    }

    /// Where an exception lands in the frame at `cursor`. If nowhere, that moves on to the caller.
    #[inline(always)]
    pub fn unwind(&mut self, memory: &impl Memory, cursor: &mut Cursor) -> Option<Landing> {
        let ExitFrame { sp, return_address, .. } = cursor.0;
        if return_address == self.entry.return_address {
            return Some(Landing { sp, pad: self.entry.landing_pad });
        }
        let cached = self.look_up(memory, return_address);
        if cached.landing_pad.is_null() {
            *cursor = cursor.caller(memory, cached.frame_bytes);
        }
        cached.landing_pad.non_null().map(|pad| Landing { sp, pad })
    }

    #[inline(always)]
    fn look_up(&mut self, memory: &impl Memory, address: Address) -> &Point {
        // A multiplicative hash: calls are often a fixed distance apart.
        let index = (address.0.wrapping_mul(0x9e37_79b1) >> (32 - CACHED_PAIRS.ilog2())) as usize;
        if self.cache.0[index][0].address != address {
            if self.cache.0[index][1].address == address {
                return &self.cache.0[index][1];
            }
            self.fill(memory, index, address);
        }
        &self.cache.0[index][0]
    }

    #[cold]
    fn fill(&mut self, memory: &impl Memory, index: usize, address: Address) {
        let Some(point) = self.find(memory, address) else {
            panic!("a frame returns to {address:?}, which has no stack map")
        };
        self.cache.0[index] = [point, self.cache.0[index][0]];
    }

    fn find(&self, memory: &impl Memory, address: Address) -> Option<Point> {
        #[cfg(feature = "open-world")]
        if self.directory.code_before(memory, address).is_some() {
            return self.directory.point_at(memory, address);
        } else if address > self.image_end && memory.read::<Address>(address) == address {
            return Some(interpreted_point(memory, address));
        }
        self.code.point_at(memory, address)
    }

    /// Some code has gone, and other code may come to have its addresses.
    pub fn forget(&mut self) {
        self.cache.0.as_flattened_mut().iter_mut().for_each(|point| point.address = Address::NULL);
    }
}

/// An interpreted frame is seen at a record of three addresses: its own, the slots and the position.
/// The frame starts with the entry stub's return address, and an entry frame follows.
#[cfg(feature = "open-world")]
fn interpreted_point(memory: &impl Memory, address: Address) -> Point {
    let [_, slots, position] = memory.read::<[Address; 3]>(address);
    Point { address, frame_bytes: SLOT_BYTES, slots: Reader(slots), position, ..Point::NONE }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{ENTRY, TestBoard, new_cache};
    use alloc::vec::Vec;

    /// Outermost first: a frame with a handler, Rust, then frames with and without one.
    fn stack(inner_handler: bool) -> (TestBoard, FrameTable<'static>, Vec<Address>) {
        let mut board = TestBoard::new(4096, Default::default());
        board.enter();
        let outer = board.push_frame(32, &[], 0, true);
        board.exit(Address::NULL);
        let entry = board.enter();
        let middle = board.push_frame(48, &[], 0, inner_handler);
        let inner = board.push_frame(16, &[], 0, false);
        board.exit(Address::NULL);
        let table = FrameTable::new(&board.header, ENTRY, new_cache());
        (board, table, [inner, middle, entry, outer].into())
    }

    fn landing(board: &TestBoard, table: &mut FrameTable) -> Landing {
        let mut cursor = Cursor::at_exit(board, board.thread).unwrap();
        (0..4).find_map(|_| table.unwind(board, &mut cursor)).unwrap()
    }

    #[test]
    fn a_walk_steps_over_rust() {
        let (board, mut table, sps) = stack(false);
        let mut cursor = Cursor::at_exit(&board, board.thread).unwrap();
        let walked: Vec<_> =
            core::iter::from_fn(|| table.next(&board, &mut cursor)).map(|frame| frame.sp).collect();
        assert_eq!(walked, [sps[0], sps[1], sps[3]]);
    }

    #[test]
    fn an_exception_lands_at_the_nearest_handler() {
        let (board, mut table, sps) = stack(true);
        let landing = landing(&board, &mut table);
        assert_eq!(landing.sp, sps[1]);
        assert_ne!(landing.pad, ENTRY.landing_pad);
    }

    #[test]
    fn an_exception_never_crosses_rust() {
        let (board, mut table, sps) = stack(false);
        let landing = landing(&board, &mut table);
        assert_eq!(landing, Landing { sp: sps[2], pad: ENTRY.landing_pad });
    }
}
