//! The entries of loaded methods, and their [`Cell`]s.
//!
//! An entry names only its cell, so its code is written once and serves one method after another.
//! Loading a class writes no code unless more methods are alive than ever before.

use super::Space;
use crate::code::Cell;
use ibrik_image::{Address, PAGE_BYTES, Span};
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::runtime::OutOfMemory;

pub(super) struct Entries {
    code: Span,
    cells: Address,
    adapter: Address,
    /// The entries below this have been used, and those below the next page boundary are written.
    fresh: Address,
    /// A free entry, whose cell has the next in its `class`.
    free: Address,
}

impl Entries {
    pub fn new(code: Span, cells: Address, adapter: Address) -> Entries {
        Entries { code, cells, adapter, fresh: code.start, free: Address::NULL }
    }

    pub fn contains(&self, code: Address) -> bool {
        self.code.contains(code)
    }

    pub fn cell(&self, entry: Address) -> Address {
        self.cells + (entry - self.code.start)
    }

    /// Its cell does not know its class yet.
    pub fn allocate(&mut self, space: &mut dyn Space) -> Result<Address, OutOfMemory> {
        if let Some(entry) = self.free.non_null() {
            self.free = space.read::<Cell>(self.cell(entry)).class;
            return Ok(entry);
        }
        let entry = Some(self.fresh).filter(|&it| self.code.contains(it)).ok_or(OutOfMemory)?;
        if entry.0.is_multiple_of(PAGE_BYTES) {
            space.write_entries(Span::new(entry, PAGE_BYTES), self.cell(entry));
        }
        self.fresh += Cell::BYTES;
        Ok(entry)
    }

    pub fn assign(&self, space: &mut dyn Space, entry: Address, method: MethodId, class: Address) {
        let cell = Cell { code: self.adapter, body: Address::NULL, method: method.0, class };
        space.write(self.cell(entry), bytemuck::bytes_of(&cell));
    }

    pub fn free(&mut self, space: &mut dyn Space, entry: Address) {
        let cell = Cell { class: self.free, ..Cell::default() };
        space.write(self.cell(entry), bytemuck::bytes_of(&cell));
        self.free = entry;
    }
}
