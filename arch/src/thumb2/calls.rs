//! Inline caches for code in flash: a site calls a trampoline, which jumps through a cell in RAM.

use super::encode::*;
use crate::calls::{Monomorphic, Words};
use ibrik_image::{Address, Memory};

const RECEIVER: Reg = Reg(0);

/// The words of a site's trampoline, which lies at a multiple of 4.
pub const fn trampoline(cell: Address) -> [u32; 3] {
    [in_memory(load_literal(SCRATCH_A, 4)), in_memory(load_word(PC, SCRATCH_A, 0)), cell.0]
}

/// The cell of the inline cache that returns to `return_address`.
pub fn cell(memory: &impl Memory, return_address: Address) -> Address {
    let next = Address(return_address.0 & !1);
    let [first, second] = [4, 2].map(|back| u32::from(memory.read::<u16>(next - back)));
    let offset = bl_offset(first << 16 | second).expect("a call site holds no call");
    memory.read(Address(next.0.wrapping_add_signed(offset)) + 8)
}

/// A hit takes five instructions. RAM is too far from flash for a branch.
pub(crate) fn monomorphic(stub: Monomorphic) -> Words {
    Words::new([
        in_memory(load_word(SCRATCH_A, RECEIVER, 0)),
        in_memory(load_literal(SCRATCH_B, 12)),
        compare_any(SCRATCH_A, SCRATCH_B) | if_then(Cond::Eq, &[]) << 16,
        in_memory(load_literal(PC, 8)),
        in_memory(load_literal(PC, 8)),
        stub.class.0,
        stub.target.0,
        stub.miss_handler.0,
    ])
}
