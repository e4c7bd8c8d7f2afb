//! Patterns for arithmetic: immediates, shifted and extended operands, multiply-add, bit fields.

use super::{REGISTERS, ZERO, conditions, reg, width, word};
use crate::backend::assembler::Assembler;
use crate::backend::mir::{self, Inst, Template, VReg};
use crate::backend::select::Selector;
use crate::backend::target::Pair;
use crate::ir::{Binary, Kind, Type, Unary, Value};
use ibrik_arch::aarch64::encode::{
    self as a64, Arith, Bitfield, Bitmask, Cond, Convert, Extend, FloatBinary, FloatUnary, Logic,
    Multiply, OneSource, Shift, TwoSource, UNSHIFTED, Width, ZR,
};
use smallvec::{SmallVec, smallvec};

/// An instruction whose first register is its result, with the operands for the others.
pub type Pattern = (Template, SmallVec<[VReg; 3]>);

pub fn unary(s: &mut Selector<'_>, value: Value, op: Unary, arg: Value) {
    let (from, to) = (s.ty(arg), s.ty(value));
    let (w, result) = (width(from), width(to));
    let float = |op| word(|[d, n]| a64::float_unary(op, w, d, n));
    let convert = |op, integer, float| word(|[d, n]| a64::convert(op, integer, float, d, n));
    let one_source = |op| word(|[d, n]| a64::one_source(op, w, d, n));
    let extend = |op, bits: u32| word(|[d, n]| a64::bitfield(op, result, d, n, 0, bits - 1));
    let mut source = s.value(arg);
    let template = match (op, from.is_float(), to.is_float()) {
        (Unary::Neg, true, _) => float(FloatUnary::Fneg),
        (Unary::Neg, false, _) => word(|[d, m]| a64::arith(Arith::Sub, w, d, ZR, m, UNSHIFTED)),
        (Unary::Abs, true, _) => float(FloatUnary::Fabs),
        (Unary::Abs, false, _) => {
            s.effect(word(|[n]| a64::arith_immediate(Arith::Subs, w, ZR, n, 0)), None, &[source]);
            word(|[d, n]| a64::select(a64::Select::Csneg, w, d, n, n, Cond::Ge))
        }
        (Unary::Convert, true, true) if to == Type::Float => float(FloatUnary::ToSingle),
        (Unary::Convert, true, true) => float(FloatUnary::ToDouble),
        // It saturates, and makes 0 of NaN, as Java does.
        (Unary::Convert, true, false) => convert(Convert::Fcvtzs, result, w),
        (Unary::Convert, false, true) => convert(Convert::Scvtf, w, result),
        (Unary::Convert, false, false) if to == Type::Long && s.is_natural(arg) => {
            return s.alias(value, source);
        }
        (Unary::Convert, false, false) if to == Type::Long => extend(Bitfield::Sbfm, 32),
        (Unary::Convert | Unary::BitCast, false, false) => word(|[d, m]| a64::mov(Width::W, d, m)),
        (Unary::BitCast, true, _) => convert(Convert::BitsOfFloat, w, w),
        (Unary::BitCast, false, true) => convert(Convert::FloatOfBits, w, w),
        (Unary::Narrow(Kind::Byte), ..) => extend(Bitfield::Sbfm, 8),
        (Unary::Narrow(Kind::Short), ..) => extend(Bitfield::Sbfm, 16),
        (Unary::Narrow(kind), ..) => extend(Bitfield::Ubfm, 8 * kind.size()),
        (Unary::Sqrt, ..) => float(FloatUnary::Fsqrt),
        (Unary::Floor, ..) => float(FloatUnary::Frintm),
        (Unary::Ceil, ..) => float(FloatUnary::Frintp),
        (Unary::Rint, ..) => float(FloatUnary::Frintn),
        (Unary::LeadingZeros, ..) => one_source(OneSource::Clz),
        (Unary::TrailingZeros, ..) => {
            source = s.compute(from, one_source(OneSource::Rbit), &[source]);
            one_source(OneSource::Clz)
        }
        (Unary::ReverseBytes, ..) => one_source(OneSource::Rev),
        (Unary::BitCount, ..) => {
            let result = s.result(value);
            s.push(Inst::new(mir::Op::Sequence(count_bits, 0), Some(result), &[source]));
            return;
        }
    };
    if op == Unary::Convert
        && from == Type::Long
        && to == Type::Int
        && let Some((template, uses)) = upper_word(s, arg)
    {
        s.define(value, template, &uses);
        return;
    }
    s.define(value, template, &[source]);
}

/// The low word of a `Long` that was shifted right, if the shift alone can leave just that.
fn upper_word(s: &mut Selector<'_>, long: Value) -> Option<Pattern> {
    let logical = s.with_constant(long, Binary::Ushr);
    let arithmetic = s.with_constant(long, Binary::Shr).filter(|&(_, count)| count <= 32);
    let (source, count) = logical.or(arithmetic)?;
    let (low, high) = (count as u32, (count as u32 + 31).min(63));
    let template = word(|[d, n]| a64::bitfield(Bitfield::Ubfm, Width::X, d, n, low, high));
    Some((template, smallvec![s.value(source)]))
}

fn count_bits(asm: &mut Assembler, regs: &[mir::Reg], _: u32) {
    let bytes = reg(REGISTERS.spare[1]);
    asm.emit(a64::convert(Convert::FloatOfBits, Width::X, Width::X, bytes, reg(regs[1])));
    asm.emit(a64::count_byte_ones(bytes, bytes));
    asm.emit(a64::sum_bytes(bytes, bytes));
    asm.emit(a64::convert(Convert::BitsOfFloat, Width::W, Width::W, reg(regs[0]), bytes));
}

pub fn binary(s: &mut Selector<'_>, value: Value, op: Binary, [left, right]: Pair) {
    let (ty, w) = (s.ty(value), width(s.ty(value)));
    let divide = word(|[d, n, m]| a64::two_source(TwoSource::Sdiv, w, d, n, m));
    let (template, uses) = match op {
        _ if ty.is_float() => {
            let op = match op {
                Binary::Add => FloatBinary::Fadd,
                Binary::Sub => FloatBinary::Fsub,
                Binary::Mul => FloatBinary::Fmul,
                Binary::Div => FloatBinary::Fdiv,
                // Both propagate NaN and put -0 below +0, as `Math` does.
                Binary::Min => FloatBinary::Fmin,
                Binary::Max => FloatBinary::Fmax,
                _ => unreachable!("{op:?} is for integers"),
            };
            plain(s, word(|[d, n, m]| a64::float_binary(op, w, d, n, m)), [left, right])
        }
        Binary::Add => add(s, [left, right]),
        Binary::Sub => {
            accumulate(s, true, left, right).unwrap_or_else(|| arith(s, Arith::Sub, left, right))
        }
        Binary::Mul => {
            match s.integer(right).filter(|&n| n > 2 && (n as u64 - 1).is_power_of_two()) {
                Some(factor) => {
                    let by = (Shift::Lsl, factor.ilog2());
                    (
                        word(|[d, n]| a64::arith(Arith::Add, w, d, n, n, by)),
                        smallvec![s.value(left)],
                    )
                }
                None => multiply(s, false, [left, right], ZERO),
            }
        }
        // `MIN / -1` gives `MIN` here too.
        Binary::Div => plain(s, divide, [left, right]),
        Binary::Rem => {
            let (dividend, divisor) = (s.value(left), s.value(right));
            let quotient = s.compute(ty, divide, &[dividend, divisor]);
            let msub = word(|[d, n, m, a]| a64::multiply(Multiply::Msub, w, d, n, m, a));
            (msub, smallvec![quotient, divisor, dividend])
        }
        Binary::And
            if let Some(int) =
                s.widened(left).filter(|_| s.integer(right) == Some(0xffff_ffff)) =>
        {
            let int = s.value(int);
            return s.alias(value, int);
        }
        Binary::And => field(s, left, right).unwrap_or_else(|| logic(s, Logic::And, [left, right])),
        Binary::Or => logic(s, Logic::Orr, [left, right]),
        Binary::Xor if s.integer(right) == Some(-1) => {
            let not = word(|[d, m]| a64::logic(Logic::Orn, w, d, ZR, m, UNSHIFTED));
            (not, smallvec![s.value(left)])
        }
        Binary::Xor => logic(s, Logic::Eor, [left, right]),
        Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight => shift(s, op, left, right),
        Binary::MulHigh | Binary::MulHighUnsigned => {
            let op = if op == Binary::MulHigh { Multiply::Smulh } else { Multiply::Umulh };
            plain(s, word(|[d, n, m]| a64::multiply(op, w, d, n, m, ZR)), [left, right])
        }
        Binary::Min | Binary::Max => unreachable!("for integers they are selects"),
    };
    s.define(value, template, &uses);
}

fn plain(s: &mut Selector<'_>, template: Template, [left, right]: Pair) -> Pattern {
    (template, smallvec![s.operand(left), s.operand(right)])
}

const SHIFTS: [(Binary, Shift, TwoSource); 4] = [
    (Binary::Shl, Shift::Lsl, TwoSource::Lslv),
    (Binary::Ushr, Shift::Lsr, TwoSource::Lsrv),
    (Binary::Shr, Shift::Asr, TwoSource::Asrv),
    (Binary::RotateRight, Shift::Ror, TwoSource::Rorv),
];

/// `value` as an operand and its shift, if it is one.
fn shifted(s: &Selector<'_>, value: Value, may_rotate: bool) -> Option<(Value, (Shift, u32))> {
    SHIFTS[..3 + usize::from(may_rotate)].iter().find_map(|&(op, shift, _)| {
        s.with_constant(value, op).map(|(source, count)| (source, (shift, count as u32)))
    })
}

/// `value` as a narrower operand and its extension, if it is one.
fn extended(s: &Selector<'_>, value: Value) -> Option<(Value, Extend)> {
    let narrow = |kind, extend| Some((s.local_unary(value, Unary::Narrow(kind))?, extend));
    let masked = match s.with_constant(value, Binary::And) {
        Some((source, 0xff)) => Some((source, Extend::Uxtb)),
        Some((source, 0xffff)) => Some((source, Extend::Uxth)),
        _ => None,
    };
    masked
        .or_else(|| Some((s.widened(value)?, Extend::Sxtw)))
        .or_else(|| narrow(Kind::Byte, Extend::Sxtb))
        .or_else(|| narrow(Kind::Short, Extend::Sxth))
        .or_else(|| narrow(Kind::Char, Extend::Uxth))
}

fn add(s: &mut Selector<'_>, [left, right]: Pair) -> Pattern {
    let folds = |value| shifted(s, value, false).is_some() || extended(s, value).is_some();
    let is_immediate = s.integer(right).is_some_and(|n| a64::is_arith_immediate(n.unsigned_abs()));
    if is_immediate {
        return arith(s, Arith::Add, left, right);
    }
    let counts = |sum, flag| Some((sum, s.sole_flag(flag)?));
    if let Some((sum, (when, of))) = counts(left, right).or(counts(right, left)) {
        return conditions::count(s, sum, when, of);
    }
    let (left, right) = if folds(left) && !folds(right) { (right, left) } else { (left, right) };
    accumulate(s, false, left, right)
        .or_else(|| accumulate(s, false, right, left))
        .unwrap_or_else(|| arith(s, Arith::Add, left, right))
}

/// An addition, a subtraction or a comparison.
pub fn arith(s: &mut Selector<'_>, op: Arith, left: Value, right: Value) -> Pattern {
    let (w, first) = (width(s.ty(left)), s.operand(left));
    if let Some(number) = s.integer(right).filter(|n| a64::is_arith_immediate(n.unsigned_abs())) {
        let opposite = [Arith::Sub, Arith::Subs, Arith::Add, Arith::Adds][op as usize];
        let (op, size) = (if number < 0 { opposite } else { op }, number.unsigned_abs() as u32);
        return (word(|[d, n]| a64::arith_immediate(op, w, d, n, size)), smallvec![first]);
    }
    if let Some((source, extend)) = extended(s, right) {
        let template = word(|[d, n, m]| a64::arith_extended(op, w, d, n, m, (extend, 0)));
        return (template, smallvec![first, s.operand(source)]);
    }
    let (source, by) = shifted(s, right, false).unwrap_or((right, UNSHIFTED));
    (
        word(|[d, n, m]| a64::arith(op, w, d, n, m, by)),
        smallvec![s.bits(s.uncut(left)), s.operand(source)],
    )
}

/// `sum ± product`, if that is a product that nothing else needs.
fn accumulate(s: &mut Selector<'_>, subtract: bool, sum: Value, product: Value) -> Option<Pattern> {
    let factors = s.sole(product, Binary::Mul)?;
    let sum = s.bits(s.uncut(sum));
    Some(multiply(s, subtract, factors, sum))
}

fn multiply(s: &mut Selector<'_>, subtract: bool, factors: Pair, sum: VReg) -> Pattern {
    let w = width(s.ty(factors[0]));
    // The low word of a small constant is as good as an `Int`.
    let is_small = |value| s.integer(value).is_some_and(|n| i32::try_from(n).is_ok());
    let narrow = factors.map(|factor| s.widened(factor).or(is_small(factor).then_some(factor)));
    let (op, factors) = match narrow {
        [Some(a), Some(b)] if w == Width::X => ([Multiply::Smaddl, Multiply::Smsubl], [a, b]),
        _ => ([Multiply::Madd, Multiply::Msub], factors),
    };
    let template = word(|[d, n, m, a]| a64::multiply(op[usize::from(subtract)], w, d, n, m, a));
    (template, smallvec![s.operand(factors[0]), s.operand(factors[1]), sum])
}

pub fn logic(s: &mut Selector<'_>, op: Logic, [left, right]: Pair) -> Pattern {
    let w = width(s.ty(left));
    if let Some(mask) = s.integer(right).and_then(|n| Bitmask::new(w, n as u64)) {
        return (
            word(|[d, n]| a64::logic_immediate(op, w, d, n, mask)),
            smallvec![s.operand(left)],
        );
    }
    let inverse = [Logic::Bic, Logic::Orn, Logic::Eon].get(op as usize).copied();
    let fold = |other: Value, operand: Value| {
        let inverted = inverse.zip(s.with_constant(operand, Binary::Xor).filter(|not| not.1 == -1));
        let inverted = inverted.map(|(op, (source, _))| (op, other, (source, UNSHIFTED)));
        inverted.or_else(|| Some((op, other, shifted(s, operand, true)?)))
    };
    let folded = fold(left, right).or_else(|| fold(right, left));
    let (op, first, (second, by)) = folded.unwrap_or((op, left, (right, UNSHIFTED)));
    plain(s, word(|[d, n, m]| a64::logic(op, w, d, n, m, by)), [first, second])
}

/// The number of low bits that a mask keeps, if it keeps no others.
fn low_mask(mask: i64) -> Option<u32> {
    (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| mask.trailing_ones())
}

/// `left & right` as the extraction of a bit field.
fn field(s: &mut Selector<'_>, left: Value, right: Value) -> Option<Pattern> {
    let (w, size) = (width(s.ty(left)), low_mask(s.integer(right)?)?);
    let (source, low) = match (s.widened(left), shifted(s, left, false)) {
        (Some(int), _) if size <= 32 => (int, 0),
        (_, Some((source, (Shift::Lsr | Shift::Asr, low)))) if low + size <= w.bits() => {
            (source, low)
        }
        _ => return None,
    };
    let template = word(|[d, n]| a64::bitfield(Bitfield::Ubfm, w, d, n, low, low + size - 1));
    Some((template, smallvec![s.operand(source)]))
}

fn shift(s: &mut Selector<'_>, op: Binary, left: Value, right: Value) -> Pattern {
    let w = width(s.ty(left));
    let (_, shift, variable) = SHIFTS[SHIFTS.iter().position(|entry| entry.0 == op).unwrap_or(0)];
    let Some(count) = s.integer(right).map(|count| count as u32 % w.bits()) else {
        let count = s.shift_count(right, w.bits());
        return plain(s, word(|[d, n, m]| a64::two_source(variable, w, d, n, m)), [left, count]);
    };
    if let (Shift::Lsr | Shift::Asr, Some((source, raised))) =
        (shift, s.with_constant(left, Binary::Shl))
    {
        let op = if shift == Shift::Asr { Bitfield::Sbfm } else { Bitfield::Ubfm };
        let (rotation, top) =
            (count.wrapping_sub(raised as u32) % w.bits(), w.bits() - 1 - raised as u32);
        return (
            word(|[d, n]| a64::bitfield(op, w, d, n, rotation, top)),
            smallvec![s.operand(source)],
        );
    }
    let masked = s.with_constant(left, Binary::And);
    let masked = masked.and_then(|(source, mask)| Some((Bitfield::Ubfm, source, low_mask(mask)?)));
    let narrow = masked.or_else(|| Some((Bitfield::Sbfm, s.widened(left)?, 32)));
    match narrow {
        Some((op, source, size)) if shift == Shift::Lsl && count > 0 => {
            let room = w.bits() - count;
            let insert = word(|[d, n]| a64::bitfield(op, w, d, n, room, size.min(room) - 1));
            (insert, smallvec![s.operand(source)])
        }
        _ => {
            (word(|[d, n]| a64::shift_immediate(shift, w, d, n, count)), smallvec![s.operand(left)])
        }
    }
}
