//! The megamorphic stubs.

use super::emit::{branch, far_access, jump_to, literal, with_number};
use crate::backend::assembler::{Assembler, Kind, Literal};
use crate::backend::output::Symbol;
use crate::backend::target::InterfaceCall;
use core::mem::offset_of;
use ibrik_arch::thumb2::encode::{
    self as t2, Access, Alu, Cond, NONE, PC, Reg, SCRATCH_A, SETS_FLAGS, UNSHIFTED,
};
use ibrik_image::class::ClassRecord;
use ibrik_image::dispatch::{CONFLICT_TAG, ConflictEntry};
use ibrik_image::object::CLASS_OFFSET;

const RECEIVER: Reg = Reg(0);
/// These hold no argument.
const SPARE: Reg = Reg(8);
const PAIR: [Reg; 2] = [Reg(10), Reg(11)];

pub fn vtable(asm: &mut Assembler, offset: u32) {
    asm.emit(t2::load_word(SCRATCH_A, RECEIVER, CLASS_OFFSET));
    far_access(asm, Access::Ldr, PC, (SCRATCH_A, offset), SPARE);
}

pub fn interface(asm: &mut Assembler, call: &InterfaceCall) {
    const MASK: usize = offset_of!(ClassRecord, interface_mask);
    const { assert!(offset_of!(ClassRecord, interfaces) == MASK + 4 && ConflictEntry::BYTES == 8) };
    let (class, entry, [found, table]) = (SCRATCH_A, SCRATCH_A, PAIR);
    let with = |asm: &mut Assembler, op, d, n, number| with_number(asm, op, d, (n, number), SPARE);
    let (lacking, conflict, search) = (asm.label(), asm.label(), asm.label());

    asm.emit(t2::load_word(class, RECEIVER, CLASS_OFFSET));
    asm.emit(t2::memory_pair(true, PAIR, class, MASK as u32));
    with(asm, (Alu::And, 0), found, found, call.id);
    asm.emit(t2::memory_indexed(Access::Ldrh, found, table, found, 0));
    with(asm, (Alu::Sub, SETS_FLAGS), NONE, found, call.id);
    branch(asm, Cond::Ne, lacking);
    asm.emit(t2::load_word(entry, class, offset_of!(ClassRecord, imt) as u32));
    if let Some(key) = call.conflict_key {
        asm.emit(t2::load_word(entry, entry, 4 * call.slot));
        with(asm, (Alu::And, SETS_FLAGS), NONE, entry, CONFLICT_TAG);
        branch(asm, Cond::Ne, conflict);
        asm.push(Kind::Leave, t2::bx(entry));

        // `entry` keeps its tag, so the mask is at -2, and the first key at +2.
        asm.bind(conflict);
        asm.emit(t2::memory(Access::Ldr, found, entry, -(CONFLICT_TAG as i32)));
        with(asm, (Alu::And, 0), found, found, key);
        asm.emit(t2::alu(Alu::Add, entry, entry, found, UNSHIFTED));
        with(asm, (Alu::Add, 0), entry, entry, 4 - CONFLICT_TAG);
        asm.bind(search);
        asm.emit(t2::load_next_pair(PAIR, entry));
        with(asm, (Alu::Sub, SETS_FLAGS), NONE, found, key);
        branch(asm, Cond::Ne, search);
        asm.push(Kind::Leave, t2::bx(PAIR[1]));
    } else {
        asm.push(Kind::Leave, t2::load_word(PC, entry, 4 * call.slot));
    }

    asm.bind(lacking);
    literal(asm, t2::load_literal(Reg(1), 0), Literal::Address(Symbol::Class(call.interface), 0));
    jump_to(asm, Symbol::Method(call.thrower));
}
