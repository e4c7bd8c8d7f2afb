//! Monomorphic stubs. A hit takes four instructions, or five if the target is far.

use super::encode::*;
use crate::calls::{Monomorphic, Words, distance};

const RECEIVER: Reg = Reg(0);

/// How far a conditional branch reaches, each way.
const NEAR_BYTES: i32 = 1 << 20;

/// `ldr wT, literal`, which is one instruction where building the class would take two.
const fn load_literal(t: Reg, offset: u32) -> u32 {
    0x1800_0000 | (offset / 4) << 5 | t.0 as u32
}

pub fn monomorphic(stub: Monomorphic) -> Words {
    let from = |index: u32, to| distance(stub.at + 4 * index, to);
    let load_class = memory(Access::LdrW, SCRATCH_A, RECEIVER, 0);
    let compare = arith(Arith::Subs, Width::W, ZR, SCRATCH_A, SCRATCH_B, UNSHIFTED);
    if (-NEAR_BYTES..NEAR_BYTES).contains(&from(3, stub.target)) {
        Words::new([
            load_class,
            load_literal(SCRATCH_B, 16),
            compare,
            b_cond(Cond::Eq, from(3, stub.target)),
            b(from(4, stub.miss_handler)),
            stub.class.0,
        ])
    } else {
        Words::new([
            load_class,
            load_literal(SCRATCH_B, 20),
            compare,
            b_cond(Cond::Ne, 8),
            b(from(4, stub.target)),
            b(from(5, stub.miss_handler)),
            stub.class.0,
        ])
    }
}

/// See [`crate::adapters::entry`].
#[cfg(feature = "open-world")]
pub fn entry(cell: u32) -> [u32; 4] {
    [
        move_wide(MoveWide::Movz, Width::W, SCRATCH_A, (cell >> 16) as u16, 1),
        move_wide(MoveWide::Movk, Width::W, SCRATCH_A, cell as u16, 0),
        memory(Access::LdrW, SCRATCH_B, SCRATCH_A, 0),
        br(SCRATCH_B),
    ]
}
