//! The translation tables: an identity map of RAM and devices, and nothing else.
//!
//! Address 0 is left out, so null traps. No page is both writable and executable. Code is patched
//! through a second mapping 4 GiB higher, which no 32-bit reference can reach.
//!
//! The granule is 4 KiB and the address space 8 GiB, so a walk starts at level 1. Each 2 MiB that
//! has one protection is a single entry; only those with a boundary inside need a table of pages.

use crate::{Protection, Region};
use bitflags::bitflags;
use core::ops::Range;
use ibrik_image::{PAGE_BYTES, Span};

pub(super) const CODE_ALIAS: u64 = 1 << 32;

const PAGE: u64 = PAGE_BYTES as u64;
const BLOCK: u64 = 2 << 20;
const ENTRIES: usize = 512;

bitflags! {
    /// A stage 1 descriptor of VMSAv8-64.
    #[derive(Clone, Copy)]
    struct Descriptor: u64 {
        const VALID = 1 << 0;
        /// Clear in a block.
        const TABLE_OR_PAGE = 1 << 1;
        /// Attribute 1 of `MAIR_EL1`, not 0.
        const NORMAL = 1 << 2;
        const READ_ONLY = 1 << 7;
        const INNER_SHAREABLE = 3 << 8;
        const ACCESSED = 1 << 10;
        const NEVER_EXECUTE = 3 << 53;
    }
}

impl From<Protection> for Descriptor {
    fn from(protection: Protection) -> Descriptor {
        let access = match protection {
            Protection::Code => Descriptor::READ_ONLY,
            Protection::ReadOnly => Descriptor::READ_ONLY | Descriptor::NEVER_EXECUTE,
            Protection::Data => Descriptor::NEVER_EXECUTE,
        };
        access | Descriptor::NORMAL | Descriptor::INNER_SHAREABLE
    }
}

/// Attribute 0 is Device-nGnRnE, and 1 is write-back memory.
pub(super) const MAIR: u64 = 0xff << 8;

/// T0SZ for 8 GiB; walks that are write-back cached and inner shareable; no upper half (EPD1),
/// whose granule must still be a valid one (TG1).
pub(super) const TCR: u64 = 31 | 1 << 8 | 1 << 10 | 3 << 12 | 1 << 23 | 2 << 30;

/// Only the bits that must be one. Alignment checks stay off, since Java's copies do not pass them.
pub(super) const SCTLR_OFF: u64 = 0x30d0_0800;
/// The MMU (M), and the data (C) and instruction (I) caches.
pub(super) const SCTLR_ON: u64 = SCTLR_OFF | 1 | 1 << 2 | 1 << 12;

#[repr(align(64))]
pub(super) struct Root([u64; 8]);

pub(super) static mut ROOT: Root = Root([0; _]);

unsafe extern "C" {
    static __translation_tables_start: u8;
    static __translation_tables_end: u8;
}

struct Tables {
    root: *mut u64,
    /// The pages that are still free to become tables.
    pool: Range<u64>,
}

/// Maps `ram` and `devices`, turns the MMU and the caches on, and returns the bytes that it took
/// from the memory map's pool of tables. A device is mapped with the whole 2 MiB around it.
///
/// # Safety
/// 1. The MMU is off, and this is the only call.
/// 2. The pool is whole pages of RAM that nothing else uses.
/// 3. The regions do not overlap, and cover the kernel with the protections that it needs.
pub unsafe fn enable(ram: &[Region], devices: &[Span]) -> u32 {
    let pool =
        &raw const __translation_tables_start as u64..&raw const __translation_tables_end as u64;
    let range = |span: Span| u64::from(span.start.0)..u64::from(span.end().0);
    let blocks =
        |span: Span| range(span).start & !(BLOCK - 1)..range(span).end.next_multiple_of(BLOCK);
    // SAFETY: it only takes an address.
    let mut tables = Tables { root: unsafe { &raw mut ROOT.0 }.cast(), pool: pool.clone() };
    for &Region { span, protection } in ram {
        tables.map(range(span), 0, protection.into());
        if protection == Protection::Code {
            tables.map(blocks(span), CODE_ALIAS, Protection::Data.into());
        }
    }
    for &device in devices {
        tables.map(blocks(device), 0, Descriptor::NEVER_EXECUTE);
    }
    // SAFETY: the map is the identity, so the kernel goes on where it is (duty 3).
    unsafe { super::ibrik_enable_mmu() };
    (tables.pool.start - pool.start) as u32
}

impl Tables {
    /// Maps `physical` at `offset` bytes above itself.
    fn map(&mut self, physical: Range<u64>, offset: u64, attributes: Descriptor) {
        let attributes = attributes | Descriptor::VALID | Descriptor::ACCESSED;
        let mut at = physical.start;
        while at < physical.end {
            let index = |shift: u32| ((at + offset) >> shift) as usize % ENTRIES;
            let root_entry = self.root.wrapping_add(index(30));
            let block_entry = self.table_behind(root_entry).wrapping_add(index(21));
            let has_whole_block = at.is_multiple_of(BLOCK) && physical.end - at >= BLOCK;
            let (first, step, descriptor) = if has_whole_block {
                (block_entry, BLOCK, attributes)
            } else {
                let table = self.table_behind(block_entry);
                (table.wrapping_add(index(12)), PAGE, attributes | Descriptor::TABLE_OR_PAGE)
            };
            let end =
                (physical.end & !(step - 1)).min((at + 1).next_multiple_of(step * ENTRIES as u64));
            for entry in 0..(end - at) / step {
                // SAFETY: `end` is no further than where the table ends.
                unsafe { first.add(entry as usize).write((at + entry * step) | descriptor.bits()) };
            }
            at = end;
        }
    }

    /// The table that `entry` points to, which is made if there is none.
    fn table_behind(&mut self, entry: *mut u64) -> *mut u64 {
        // SAFETY: the entry lies in a table, and the pool is ours (duty 2).
        unsafe {
            if entry.read() == 0 {
                assert!(!self.pool.is_empty(), "there is no room for another translation table");
                let table = self.pool.start as *mut [u64; ENTRIES];
                // These stores bypass the cache, and the walks will not.
                super::evict(table);
                table.write_bytes(0, 1);
                entry.write(
                    self.pool.start | (Descriptor::VALID | Descriptor::TABLE_OR_PAGE).bits(),
                );
                self.pool.start += PAGE;
            }
            (entry.read() & !(PAGE - 1)) as *mut u64
        }
    }
}
