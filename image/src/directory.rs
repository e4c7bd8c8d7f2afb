//! Finds the tables of code that is not the image's, without a lock: trap handlers look here too.
//!
//! The code space is divided into granules, and each has a word that is null or leads to the record of
//! the code there. The words are set before the code can run, and cleared while the world is stopped.

use crate::frames::{CodeTable, Point};
use crate::{Address, Memory, Span};

crate::record! {
    pub struct CompiledCode {
        /// Its `CodeRange`s.
        pub ranges: Span,
        /// The part of it that is dispatch stubs.
        pub stubs: Span,
        /// The record of a class that must stay alive while it runs.
        pub class: Address,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CodeDirectory {
    pub space: Span,
    pub table: Address,
}

impl CodeDirectory {
    /// Each piece of code starts one of these.
    pub const GRANULE_BYTES: u32 = 128;

    pub fn table_bytes(space: Span) -> u32 {
        space.bytes / Self::GRANULE_BYTES * 4
    }

    /// Those of the granules that `code` takes.
    pub fn words(self, code: Span) -> impl Iterator<Item = Address> {
        let granules = (0..code.bytes).step_by(Self::GRANULE_BYTES as usize);
        granules.map(move |offset| self.word(code.start + offset))
    }

    pub fn code_at(self, memory: &impl Memory, instruction: Address) -> Option<CompiledCode> {
        let word = self.space.contains(instruction).then(|| self.word(instruction))?;
        Some(memory.read(memory.read::<Address>(word).non_null()?))
    }

    /// A call may be the last instruction, and then returns to what follows the code.
    pub fn code_before(self, memory: &impl Memory, point: Address) -> Option<CompiledCode> {
        self.code_at(memory, Address(point.0.wrapping_sub(1)))
    }

    pub fn point_at(self, memory: &impl Memory, address: Address) -> Option<Point> {
        CodeTable(self.code_before(memory, address)?.ranges.table()).point_at(memory, address)
    }

    fn word(self, instruction: Address) -> Address {
        self.table + (instruction - self.space.start) / Self::GRANULE_BYTES * 4
    }
}
