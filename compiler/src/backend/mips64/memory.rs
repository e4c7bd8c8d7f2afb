//! Patterns for loads, stores and card marks. Every access is a register and a 16-bit offset.

use super::arithmetic::shift_by;
use super::emit::HERE;
use super::{ZERO, alu, alu_immediate, reg, word};
use crate::backend::assembler::{Assembler, Fixup};
use crate::backend::mir::{self, Constant, Inst, Overlap, Template, VReg};
use crate::backend::output::RelocationKind;
use crate::backend::select::{Base, Place, Selector};
use crate::ir::{self, Kind, Type};
use ibrik_arch::mips64::encode::{self as mips, Access, Alu, AluImmediate, Shift};
use ibrik_image::object::CARD_SHIFT;

/// The load and the store.
fn accesses(kind: Kind) -> (Access, Access) {
    match kind {
        Kind::Boolean => (Access::Lbu, Access::Sb),
        Kind::Byte => (Access::Lb, Access::Sb),
        Kind::Char => (Access::Lhu, Access::Sh),
        Kind::Short => (Access::Lh, Access::Sh),
        Kind::Int | Kind::Reference => (Access::Lw, Access::Sw),
        Kind::Long => (Access::Ld, Access::Sd),
        Kind::Float => (Access::Lwc1, Access::Swc1),
        Kind::Double => (Access::Ldc1, Access::Sdc1),
    }
}

/// `base + (index << shift)`, and what is still to be added.
fn indexed(s: &mut Selector<'_>, base: VReg, place: Place) -> (VReg, i32) {
    let Some((index, shift)) = place.index else { return (base, place.offset) };
    let (mut index, offset) = s.split_index(index, shift, place.offset);
    if shift != 0 {
        index = s.shared(shift_by(Shift::Sll, shift), &[index]);
    }
    (s.shared(alu(Alu::Addu), &[base, index]), offset)
}

fn add_offset(s: &mut Selector<'_>, base: VReg, offset: i32) -> VReg {
    match alu_immediate(AluImmediate::Addiu, offset.into()) {
        _ if offset == 0 => base,
        Some(add) => s.shared(add, &[base]),
        None => {
            let offset = s.constant(Constant::Bits(offset.into()), Type::Int);
            s.shared(alu(Alu::Addu), &[base, offset])
        }
    }
}

fn address(s: &mut Selector<'_>, place: Place) -> VReg {
    let base = s.base(place.base);
    let (base, offset) = indexed(s, base, place);
    add_offset(s, base, offset)
}

/// The access, and its base.
fn plain(s: &mut Selector<'_>, op: Access, place: Place) -> (mir::Op, VReg) {
    let access = |offset| word(|[t, base]| mips::memory(op, t, base, offset));
    if let (Base::Symbol(symbol), None) = (place.base, place.index) {
        let lower = Fixup::Symbol(RelocationKind::Lower16, symbol, place.offset);
        let upper = s.constant(Constant::Upper(symbol, place.offset), Type::Int);
        return (mir::Op::Word(access(0), Some(lower)), upper);
    }
    let base = s.base(place.base);
    let (base, offset) = indexed(s, base, place);
    match i16::try_from(offset) {
        Ok(offset) => (mir::Op::Word(access(offset), None), base),
        Err(_) => (mir::Op::Word(access(0), None), add_offset(s, base, offset)),
    }
}

/// The two instructions that together reach any address, and their base. Each moves the bytes that
/// lie in one aligned word.
fn unaligned(
    s: &mut Selector<'_>,
    kind: Kind,
    is_store: bool,
    place: Place,
) -> ([Template; 2], VReg) {
    let [left, right] = match (kind.size(), is_store) {
        (8, false) => [Access::Ldl, Access::Ldr],
        (8, true) => [Access::Sdl, Access::Sdr],
        (_, false) => [Access::Lwl, Access::Lwr],
        (_, true) => [Access::Swl, Access::Swr],
    };
    let base = s.base(place.base);
    let (base, offset) = match indexed(s, base, place) {
        (base, offset @ -0x4000..0x4000) => (base, offset as i16),
        (base, offset) => (add_offset(s, base, offset), 0),
    };
    let access = |op, offset| word(|[t, base]| mips::memory(op, t, base, offset));
    ([access(left, offset + kind.size() as i16 - 1), access(right, offset)], base)
}

pub fn load(s: &mut Selector<'_>, access: ir::Access, place: Place, result: VReg) {
    if access.is_unaligned {
        let ([left, right], base) = unaligned(s, access.kind, false, place);
        let part = s.temporary(Type::Long);
        s.effect(left, Some(part), &[base]);
        s.effect(right, Some(result), &[part, base]).overlap = Overlap::First;
        return;
    }
    let (op, base) = plain(s, accesses(access.kind).0, place);
    s.push(Inst::new(op, Some(result), &[base])).checks_null = access.checks_null;
}

pub fn store(s: &mut Selector<'_>, access: ir::Access, place: Place, data: VReg) {
    if access.is_unaligned {
        let (parts, base) = unaligned(s, access.kind, true, place);
        return parts.into_iter().for_each(|part| _ = s.effect(part, None, &[data, base]));
    }
    let (op, base) = plain(s, accesses(access.kind).1, place);
    s.push(Inst::new(op, None, &[data, base])).checks_null = access.checks_null;
}

pub fn compare_and_set(
    s: &mut Selector<'_>,
    access: ir::Access,
    place: Place,
    result: VReg,
    [expected, new]: [VReg; 2],
) {
    fn exchange(asm: &mut Assembler, regs: &[mir::Reg], bytes: u32) {
        let [result, address, expected, new] = [0, 1, 2, 3].map(|at| reg(regs[at]));
        let (load, store) =
            if bytes == 8 { (Access::Lld, Access::Scd) } else { (Access::Ll, Access::Sc) };
        let (found, stored) = (mips::SCRATCH_A, mips::SCRATCH_B);
        let (retry, done) = (asm.label(), asm.label());
        asm.emit(mips::SYNC);
        asm.bind(retry);
        asm.emit(mips::memory(load, found, address, 0));
        asm.emit(mips::mov(stored, mips::ZERO));
        asm.branch(mips::bne(found, expected, HERE), done);
        asm.emit(mips::mov(stored, new));
        asm.emit(mips::memory(store, stored, address, 0));
        asm.branch(mips::beq(stored, mips::ZERO, HERE), retry);
        asm.bind(done);
        asm.emit(mips::SYNC);
        asm.emit(mips::mov(result, stored));
    }
    let (op, address) = (mir::Op::Sequence(exchange, access.kind.size()), address(s, place));
    s.push(Inst::new(op, Some(result), &[address, expected, new]));
}

pub fn mark_card(s: &mut Selector<'_>, place: Place) {
    let address = address(s, place);
    let index = s.shared(shift_by(Shift::Srl, CARD_SHIFT), &[address]);
    let card = s.shared(alu(Alu::Daddu), &[index, VReg::pin(mips::CARDS.0)]);
    s.effect(word(|[t, base]| mips::memory(Access::Sb, t, base, 0)), None, &[ZERO, card]);
}
