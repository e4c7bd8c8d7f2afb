//! Patterns for loads, stores and card marks.
//!
//! An access has either an offset or an index. An array element needs both, so one addition comes
//! first, which neighbouring accesses share.

use super::{ZERO, reg, width, word};
use crate::backend::assembler::Assembler;
use crate::backend::mir::{self, Constant, Footprint, Inst, Memory, Template, VReg};
use crate::backend::select::{Base, Place, Selector, integer_kind};
use crate::ir::{self, Alias, Kind, MemoryOrder, Type};
use ibrik_arch::aarch64::encode::{
    self as a64, Access, Arith, Bitfield, Cond, Convert, Extend, Shift, UNSHIFTED, Width, ZR,
};
use ibrik_image::object::CARD_SHIFT;
use smallvec::{SmallVec, smallvec};

/// The load and the store.
fn accesses(kind: Kind) -> (Access, Access) {
    match kind {
        Kind::Boolean => (Access::Ldrb, Access::Strb),
        Kind::Byte => (Access::Ldrsb, Access::Strb),
        Kind::Char => (Access::Ldrh, Access::Strh),
        Kind::Short => (Access::Ldrsh, Access::Strh),
        Kind::Int | Kind::Reference => (Access::LdrW, Access::StrW),
        Kind::Long => (Access::LdrX, Access::StrX),
        Kind::Float => (Access::LdrS, Access::StrS),
        Kind::Double => (Access::LdrD, Access::StrD),
    }
}

fn add_offset(s: &mut Selector<'_>, base: VReg, offset: i32) -> VReg {
    let (op, size) = (if offset < 0 { Arith::Sub } else { Arith::Add }, offset.unsigned_abs());
    if offset == 0 {
        base
    } else if a64::is_arith_immediate(size.into()) {
        s.shared(word(|[d, n]| a64::arith_immediate(op, Width::W, d, n, size)), &[base])
    } else {
        let offset = s.constant(Constant::Bits(offset.into()), Type::Int);
        s.shared(
            word(|[d, n, m]| a64::arith(Arith::Add, Width::W, d, n, m, UNSHIFTED)),
            &[base, offset],
        )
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

/// A register and an offset from it. The sum is made in 32 bits, since the index may be negative.
fn displaced(s: &mut Selector<'_>, place: Place) -> (VReg, i32) {
    let (base, offset) = base(s, place);
    let Some((index, shift)) = place.index else { return (base, offset) };
    let (index, offset) = s.split_index(index, shift, offset);
    let add = word(|[d, n, m]| a64::arith(Arith::Add, Width::W, d, n, m, (Shift::Lsl, shift)));
    (s.shared(add, &[base, index]), offset)
}

fn address(s: &mut Selector<'_>, place: Place) -> VReg {
    let (base, offset) = displaced(s, place);
    add_offset(s, base, offset)
}

/// An address in a register that no other access shares.
pub fn own_address(s: &mut Selector<'_>, place: Place) -> VReg {
    let (mut base, mut offset) = displaced(s, place);
    if !(0..4096).contains(&offset) {
        (base, offset) = (add_offset(s, base, offset), 0);
    }
    let add = word(|[d, n]| a64::arith_immediate(Arith::Add, Width::W, d, n, offset as u32));
    s.compute(Type::Long, add, &[base])
}

/// The access, whose first register is the one loaded or stored, and its other operands.
fn plain(
    s: &mut Selector<'_>,
    op: Access,
    alias: Alias,
    place: Place,
) -> (Template, SmallVec<[VReg; 3]>, Memory) {
    let (is_store, is_float, bytes) = (!op.is_load(), op.is_float(), 1 << op.shift());
    let memory = |offset| Memory::Plain(Footprint { alias, is_store, is_float, bytes, offset });
    let indexed =
        |extend, scaled| word(|[t, n, m]| a64::memory_indexed(op, t, n, m, extend, scaled));
    if let (Some((index, shift)), (base, 0)) = (place.index, base(s, place))
        && (shift == 0 || shift == op.shift())
    {
        return (indexed(Extend::Uxtx, shift != 0), smallvec![base, s.value(index)], memory(None));
    }
    let (base, offset) = displaced(s, place);
    if op.reaches(offset) {
        let template = word(|[t, n]| a64::memory(op, t, n, offset));
        return (template, smallvec![base], memory(Some(offset)));
    }
    let offset = s.constant(Constant::Bits(offset.into()), Type::Int);
    (indexed(Extend::Sxtw, false), smallvec![base, offset], memory(None))
}

pub fn load(s: &mut Selector<'_>, access: ir::Access, place: Place, result: VReg) {
    let op = accesses(access.kind).0;
    if access.order == MemoryOrder::Plain {
        let (template, uses, memory) = plain(s, op, access.alias, place);
        let inst = s.effect(template, Some(result), &uses);
        (inst.memory, inst.checks_null) = (memory, access.checks_null);
        return;
    }
    // An acquiring load fills a general register, and extends with zeros.
    let (w, sign) = (width(access.kind.into()), (8 << op.shift()) - 1);
    let finish = match access.kind {
        Kind::Byte | Kind::Short => {
            Some(word(|[d, n]| a64::bitfield(Bitfield::Sbfm, w, d, n, 0, sign)))
        }
        Kind::Float | Kind::Double => {
            Some(word(|[d, n]| a64::convert(Convert::FloatOfBits, w, w, d, n)))
        }
        _ => None,
    };
    let (address, bits) = (address(s, place), finish.map_or(result, |_| s.temporary(Type::Long)));
    s.effect(word(|[t, n]| a64::load_acquire(op.shift(), t, n)), Some(bits), &[address]).memory =
        Memory::Barrier;
    if let Some(finish) = finish {
        s.pure(finish, result, &[bits]);
    }
}

pub fn store(s: &mut Selector<'_>, access: ir::Access, place: Place, mut data: VReg) {
    let op = accesses(access.kind).1;
    if access.order == MemoryOrder::Plain {
        let (template, mut uses, memory) = plain(s, op, access.alias, place);
        uses.insert(0, data);
        let inst = s.effect(template, None, &uses);
        (inst.memory, inst.checks_null) = (memory, access.checks_null);
        return;
    }
    if integer_kind(access.kind) != access.kind {
        let w = width(access.kind.into());
        let bits = word(|[d, n]| a64::convert(Convert::BitsOfFloat, w, w, d, n));
        data = s.compute(Type::Long, bits, &[data]);
    }
    let address = address(s, place);
    s.effect(word(|[t, n]| a64::store_release(op.shift(), t, n)), None, &[data, address]).memory =
        Memory::Barrier;
}

/// Leaves the flags saying "equal" if it stored.
pub fn compare_and_set(
    s: &mut Selector<'_>,
    access: ir::Access,
    place: Place,
    result: VReg,
    [expected, new]: [VReg; 2],
) {
    fn exchange(asm: &mut Assembler, regs: &[mir::Reg], shift: u32) {
        let [address, expected, new] = [0, 1, 2].map(|at| reg(regs[at]));
        let (w, found) = (if shift == 3 { Width::X } else { Width::W }, a64::SCRATCH_A);
        let (retry, done) = (asm.label(), asm.label());
        asm.bind(retry);
        asm.emit(a64::load_acquire_exclusive(shift, found, address));
        asm.emit(a64::arith(Arith::Subs, w, ZR, found, expected, UNSHIFTED));
        asm.branch(a64::b_cond(Cond::Ne, 0), done);
        asm.emit(a64::store_release_exclusive(shift, found, new, address));
        asm.branch(a64::cbz(true, Width::W, found, 0), retry);
        asm.bind(done);
    }
    let (op, address) =
        (mir::Op::Sequence(exchange, access.kind.size().ilog2()), address(s, place));
    s.push(Inst::new(op, None, &[address, expected, new]));
    s.pure(word(|[d]| a64::select(a64::Select::Csinc, Width::W, d, ZR, ZR, Cond::Ne)), result, &[]);
}

pub fn mark_card(s: &mut Selector<'_>, place: Place) {
    let address = address(s, place);
    let shift = word(|[d, n]| a64::shift_immediate(Shift::Lsr, Width::W, d, n, CARD_SHIFT));
    let card = s.shared(shift, &[address]);
    let mark =
        word(|[t, m]| a64::memory_indexed(Access::Strb, t, a64::CARDS, m, Extend::Uxtx, false));
    s.effect(mark, None, &[ZERO, card]);
}
