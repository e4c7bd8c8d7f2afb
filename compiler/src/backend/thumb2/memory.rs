//! Patterns for loads and stores.
//!
//! An access has either an offset or an index. An array element needs both, so one addition comes
//! first, which neighbouring accesses share. A volatile access is a plain one.

use super::conditions::guarded;
use super::emit::{branch, compare, compare_zero};
use super::{precision, reg, word};
use crate::backend::assembler::Assembler;
use crate::backend::mir::{self, Constant, Inst, Template, VReg};
use crate::backend::select::{Base, Place, Selector};
use crate::ir::{self, Alias, Kind, Type};
use ibrik_arch::thumb2::encode::{
    self as t2, Access, Alu, Cond, Immediate, NONE, Reg, SCRATCH_A, Shift, UNSHIFTED,
};
use smallvec::{SmallVec, smallvec};

/// The load and the store, if they are of a general register.
fn accesses(kind: Kind) -> Option<[Access; 2]> {
    Some(match kind {
        Kind::Boolean => [Access::Ldrb, Access::Strb],
        Kind::Byte => [Access::Ldrsb, Access::Strb],
        Kind::Char => [Access::Ldrh, Access::Strh],
        Kind::Short => [Access::Ldrsh, Access::Strh],
        Kind::Int | Kind::Reference => [Access::Ldr, Access::Str],
        Kind::Long | Kind::Float | Kind::Double => return None,
    })
}

fn number(s: &mut Selector<'_>, number: i32) -> VReg {
    s.constant(Constant::Bits(number.into()), Type::Int)
}

fn add_offset(s: &mut Selector<'_>, base: VReg, offset: i32) -> VReg {
    let add = |d, n| t2::alu_number(Alu::Add, 0, d, n, offset as u32);
    if offset == 0 {
        base
    } else if add(Reg(0), Reg(0)).is_some() {
        s.shared(word(|[d, n]| add(d, n).unwrap_or_default()), &[base])
    } else {
        let offset = number(s, offset);
        s.shared(word(|[d, n, m]| t2::alu(Alu::Add, d, n, m, UNSHIFTED)), &[base, offset])
    }
}

/// The base and what is left of the offset. That of an indexed symbol goes into its literal.
fn base(s: &mut Selector<'_>, place: Place) -> (VReg, i32) {
    match place.base {
        Base::Symbol(symbol) if place.index.is_some() => {
            (s.constant(Constant::Address(symbol, place.offset), Type::Int), 0)
        }
        base => (s.base(base), place.offset),
    }
}

/// A register and an offset from it.
fn displaced(s: &mut Selector<'_>, place: Place) -> (VReg, i32) {
    let (base, offset) = base(s, place);
    let Some((index, shift)) = place.index else { return (base, offset) };
    let (index, offset) = s.split_index(index, shift, offset);
    let add = word(|[d, n, m]| t2::alu(Alu::Add, d, n, m, (Shift::Lsl, shift)));
    (s.shared(add, &[base, index]), offset)
}

/// The access, whose first register is the one loaded or stored, and its other operands.
fn general(
    s: &mut Selector<'_>,
    op: Access,
    may_be_unaligned: bool,
    place: Place,
) -> (Template, SmallVec<[VReg; 3]>) {
    let indexed = |shift| word(|[t, n, m]| t2::memory_indexed(op, t, n, m, shift));
    match (place.index, base(s, place)) {
        (Some((index, shift)), (base, 0)) => (indexed(shift), smallvec![base, s.value(index)]),
        _ => {
            let (base, offset) = displaced(s, place);
            // Only accesses with an offset are paired, and a pair must be aligned.
            match t2::MEMORY_REACH.contains(&offset) && !may_be_unaligned {
                true => (word(|[t, n]| t2::memory(op, t, n, offset)), smallvec![base]),
                false => (indexed(0), smallvec![base, number(s, offset)]),
            }
        }
    }
}

/// A load of the result, or a store of the data.
pub fn transfer(
    s: &mut Selector<'_>,
    access: ir::Access,
    place: Place,
    result: Option<VReg>,
    data: Option<VReg>,
) {
    let (template, mut uses) = match accesses(access.kind) {
        Some(ops) => {
            let is_raw = access.alias == Alias::Any && access.kind == Kind::Int;
            let is_odd = place.index.is_some() || place.offset % 4 != 0;
            general(s, ops[usize::from(data.is_some())], is_raw && is_odd, place)
        }
        None => {
            let (mut base, mut offset) = displaced(s, place);
            if !t2::float_memory_reaches(offset) {
                (base, offset) = (add_offset(s, base, offset), 0);
            }
            let (is_load, p) = (data.is_none(), precision(access.kind.into()));
            (word(|[d, n]| t2::float_memory(is_load, p, d, n, offset)), smallvec![base])
        }
    };
    uses.insert_many(0, data);
    s.effect(template, result, &uses).checks_null = access.checks_null;
}

/// Of 32 bits. Leaves the flags saying "equal" if it stored.
pub fn compare_and_set(
    s: &mut Selector<'_>,
    place: Place,
    result: VReg,
    [expected, new]: [VReg; 2],
) {
    fn exchange(asm: &mut Assembler, regs: &[mir::Reg], offset: u32) {
        let ([base, expected, new], found) = ([0, 1, 2].map(|at| reg(regs[at])), SCRATCH_A);
        let (retry, done) = (asm.label(), asm.label());
        asm.bind(retry);
        asm.emit(t2::load_exclusive(found, base, offset));
        asm.emit(compare(found, expected));
        branch(asm, Cond::Ne, done);
        asm.emit(t2::store_exclusive(found, new, base, offset));
        asm.emit(compare_zero(found));
        branch(asm, Cond::Ne, retry);
        asm.bind(done);
    }
    let (mut base, mut offset) = displaced(s, place);
    if !(0..1024).contains(&offset) || offset % 4 != 0 {
        (base, offset) = (add_offset(s, base, offset), 0);
    }
    s.push(Inst::new(mir::Op::Sequence(exchange, offset as u32), None, &[base, expected, new]));
    let set = |bit| word(|[d]| t2::alu_immediate(Alu::Orr, d, NONE, Immediate::byte(bit)));
    let failed = s.compute(Type::Int, set(0), &[]);
    s.push(guarded(Cond::Eq, result, (set(1), smallvec![failed])));
}
