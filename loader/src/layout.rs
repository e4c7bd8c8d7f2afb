//! Where the slots and the data area lie in a volume.
//!
//! The layout is stored beside the loader when that is installed, and never written again.

use crate::sector::{self, Sector};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;

const MAGIC: [u8; 8] = *b"ibrik.ab";

/// Whole erase blocks, counted in bytes from the start of the volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    pub start: u32,
    pub bytes: u32,
}

impl Extent {
    pub const fn of(range: Range<u32>) -> Extent {
        Extent { start: range.start, bytes: range.end - range.start }
    }

    pub const fn end(self) -> u32 {
        self.start + self.bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    magic: [u8; 8],
    version: u32,
    pub slots: [Extent; 2],
    /// Left to the firmware. No upload touches it.
    pub data: Extent,
}

impl Layout {
    pub const VERSION: u32 = 1;

    /// The slots follow each other from `start`, and the data area has the rest up to `end`.
    pub const fn new(start: u32, slot_bytes: u32, end: u32) -> Layout {
        let (second, data) = (start + slot_bytes, start + 2 * slot_bytes);
        Layout {
            magic: MAGIC,
            version: Layout::VERSION,
            slots: [Extent::of(start..second), Extent::of(second..data)],
            data: Extent::of(data..end),
        }
    }

    pub fn to_sector(&self) -> Sector {
        sector::seal(self)
    }

    /// The version of the layout that `sector` starts with, which may be a later one than this.
    pub fn version_in(sector: &[u8]) -> Option<u32> {
        sector.strip_prefix(&MAGIC)?.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// Reads the layout at `offset`, if it is one that this volume can have.
    pub(crate) fn read<V: NorFlash>(volume: &mut V, offset: u32) -> Option<Layout> {
        let layout: Layout = sector::unseal(&sector::read(volume, offset).ok()?)?;
        let block = V::ERASE_SIZE as u32;
        let mut end = offset + 1;
        for Extent { start, bytes } in layout.slots.into_iter().chain([layout.data]) {
            let is_whole = start.is_multiple_of(block) && bytes.is_multiple_of(block);
            end = start.checked_add(bytes).filter(|_| is_whole && start >= end)?;
        }
        // A slot's first block must not be the one that has its header.
        let smallest_slot = block + crate::slots::TRAILER_BYTES;
        ((layout.magic, layout.version) == (MAGIC, Layout::VERSION)
            && layout.slots.iter().all(|slot| slot.bytes >= smallest_slot)
            && end as usize <= volume.capacity())
        .then_some(layout)
    }
}
