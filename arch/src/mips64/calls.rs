//! Monomorphic stubs. A hit takes five instructions if the target is near. Otherwise it takes
//! seven, of which the last is the target's own first if that pushes its frame.

use super::encode::*;
use crate::calls::{Monomorphic, Words, distance};

const RECEIVER: Reg = Reg(4);

/// How far a branch reaches from its delay slot, each way.
const NEAR_BYTES: i32 = 1 << 17;

pub fn monomorphic(stub: Monomorphic) -> Words {
    let load_class = memory(Access::Lw, SCRATCH_A, RECEIVER, 0);
    let upper = lui(SCRATCH_B, (stub.class.0 >> 16) as u16);
    let lower = alu_immediate(AluImmediate::Ori, SCRATCH_B, SCRATCH_B, stub.class.0 as u16 as i32);
    let miss = j(stub.miss_handler.0);

    let offset = distance(stub.at + 12, stub.target);
    if (-NEAR_BYTES..NEAR_BYTES).contains(&(offset - 4)) {
        let hit = beq(SCRATCH_A, SCRATCH_B, offset);
        return Words::new([load_class, upper, lower, hit, NOP, miss, NOP]);
    }
    let push_frame = alu_immediate(AluImmediate::Daddiu, SP, SP, 0);
    let (hit, delay_slot) = match stub.target_word & !0xffff == push_frame {
        true => (j(stub.target.0 + 4), stub.target_word),
        false => (j(stub.target.0), NOP),
    };
    let test = bne(SCRATCH_A, SCRATCH_B, 16);
    Words::new([load_class, upper, lower, test, NOP, hit, delay_slot, miss, NOP])
}

/// See [`crate::adapters::entry`].
#[cfg(feature = "open-world")]
pub fn entry(cell: u32) -> [u32; 4] {
    let (upper, lower) = split(cell);
    [
        lui(SCRATCH_A, upper),
        memory(Access::Lw, SCRATCH_B, SCRATCH_A, lower),
        jr(SCRATCH_B),
        alu_immediate(AluImmediate::Addiu, SCRATCH_A, SCRATCH_A, lower.into()),
    ]
}
