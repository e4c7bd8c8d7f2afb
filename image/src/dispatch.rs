//! Call sites, selectors, interface method tables (IMTs) and conflict tables.

use crate::class::{ClassRecord, vtable_offset};
use crate::{Address, Memory};

pub const IMT_SLOTS: u32 = 32;

/// Set in an IMT entry that holds the address of a conflict table instead of code. Bit 0 is left
/// for Thumb code addresses.
pub const CONFLICT_TAG: u32 = 2;

/// The IMT slot of a method, the same in every image.
pub fn imt_slot(name: &str, descriptor: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    hasher.update(descriptor.as_bytes());
    hasher.finalize() % IMT_SLOTS
}

crate::record! {
    /// One inline cache. The section is sorted by return address.
    pub struct CallSite {
        pub return_address: Address,
        pub selector: Address,
    }
}

crate::record! {
    /// What a virtual or interface call asks of its receiver. Sites share it.
    pub struct Selector {
        /// The record of the interface that the call names; null for a vtable call.
        pub interface: Address,
        /// The slot in the vtable, or in the IMT.
        pub slot: u32,
        /// For an interface call, what stands for name and descriptor in conflict tables: a
        /// multiple of [`ConflictEntry::BYTES`], not zero.
        pub key: u32,
        /// The prebuilt stub that serves every receiver.
        pub megamorphic_stub: Address,
        /// The [`crate::positions::MethodRecord`] of the method that the call resolves to.
        pub method: Address,
    }
}

crate::record! {
    /// A conflict table is a 32-bit mask, then an open-addressed hash table of these. The search
    /// for a key starts at byte `key & mask` of the entries and steps forwards without wrapping.
    /// It needs no end test: a receiver of the named interface has every key that is called on it.
    pub struct ConflictEntry {
        pub key: u32,
        pub code: Address,
    }
}

impl Selector {
    /// The code that the call runs on a receiver of `class`, as the megamorphic stub finds it.
    /// `None` if the receiver lacks the interface.
    pub fn target(&self, memory: &impl Memory, class: Address) -> Option<Address> {
        if self.interface.is_null() {
            return Some(memory.read(class + vtable_offset(self.slot)));
        }
        let record: ClassRecord = memory.read(class);
        if !record.has_interface(memory, memory.read::<ClassRecord>(self.interface).interface_id) {
            return None;
        }
        let entry: Address = memory.read(record.imt + 4 * self.slot);
        if entry.0 & CONFLICT_TAG == 0 {
            return Some(entry);
        }
        let table = entry - CONFLICT_TAG;
        let mut at = table + 4 + (self.key & memory.read::<u32>(table));
        while memory.read::<ConflictEntry>(at).key != self.key {
            at += ConflictEntry::BYTES;
        }
        Some(memory.read::<ConflictEntry>(at).code)
    }
}
