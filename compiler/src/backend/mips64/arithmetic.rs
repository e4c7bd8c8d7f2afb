//! Patterns for arithmetic.

use super::conditions::{Flag, move_if};
use super::{ZERO, alu, alu_immediate, format, word};
use crate::backend::mir::{Constant, Template, VReg};
use crate::backend::select::Selector;
use crate::backend::target::Pair;
use crate::ir::{Binary, Kind, Type, Unary, Value};
use ibrik_arch::mips64::encode::{
    self as mips, Alu, AluImmediate, FloatBinary, FloatCompare, FloatUnary, HiLo, Shift, Transfer,
};

/// The first for an `Int` or a `Float`, the second for a `Long` or a `Double`.
fn by_width<T>(ty: Type, narrow: T, wide: T) -> T {
    if ty.bits() == 64 { wide } else { narrow }
}

fn to_float(ty: Type) -> Template {
    word(|[float, general]| {
        mips::transfer(by_width(ty, Transfer::Mtc1, Transfer::Dmtc1), general, float)
    })
}

fn from_float(ty: Type) -> Template {
    word(|[general, float]| {
        mips::transfer(by_width(ty, Transfer::Mfc1, Transfer::Dmfc1), general, float)
    })
}

pub fn shift_by(op: Shift, count: u32) -> Template {
    word(|[d, t]| mips::shift_immediate(op, d, t, count))
}

pub fn unary(s: &mut Selector<'_>, value: Value, op: Unary, arg: Value) {
    let (from, to) = (s.ty(arg), s.ty(value));
    let float = |op| word(|[d, s]| mips::float_unary(op, format(from), d, s));
    let integer = |op| word(|[d, t]| mips::unary(op, d, t));
    let subtract = by_width(from, Alu::Subu, Alu::Dsubu);
    let mut source = s.value(arg);
    let template = match (op, from.is_float(), to.is_float()) {
        (Unary::Neg, true, _) => float(FloatUnary::Neg),
        (Unary::Neg, false, _) => word(|[d, t]| mips::alu(subtract, d, mips::ZERO, t)),
        (Unary::Abs, true, _) => float(FloatUnary::Abs),
        (Unary::Abs, false, _) => {
            let sign = s.compute(from, shift_by(Shift::Dsra, 63), &[source]);
            let flipped = s.compute(from, alu(Alu::Xor), &[source, sign]);
            s.define(value, alu(subtract), &[flipped, sign]);
            return;
        }
        (Unary::Convert, true, false) => return truncate(s, value, source, from),
        (Unary::Convert, is_float, true) => {
            if !is_float {
                source =
                    s.compute(by_width(from, Type::Float, Type::Double), to_float(from), &[source]);
            }
            float(by_width(to, FloatUnary::CvtS, FloatUnary::CvtD))
        }
        (Unary::Convert, false, false) if to == Type::Long => return s.alias(value, source),
        (Unary::Convert | Unary::BitCast, false, false) => shift_by(Shift::Sll, 0),
        (Unary::BitCast, true, _) => from_float(from),
        (Unary::BitCast, false, true) => to_float(from),
        (Unary::Narrow(Kind::Byte), ..) => integer(mips::Unary::Seb),
        (Unary::Narrow(Kind::Short), ..) => integer(mips::Unary::Seh),
        (Unary::Narrow(kind), ..) => word(|[t, s]| mips::ext(t, s, 0, 8 * kind.size())),
        (Unary::Sqrt, ..) => float(FloatUnary::Sqrt),
        (Unary::LeadingZeros, ..) => integer(by_width(from, mips::Unary::Clz, mips::Unary::Dclz)),
        (Unary::TrailingZeros, ..) => {
            // Adding -1 turns just those zeros into ones.
            let all = s.constant(Constant::Bits(from.bits().into()), Type::Int);
            let add = by_width(from, AluImmediate::Addiu, AluImmediate::Daddiu);
            let less =
                s.compute(from, word(|[t, s]| mips::alu_immediate(add, t, s, -1)), &[source]);
            let both = s.compute(from, alu(Alu::Or), &[source, less]);
            let ones = s.compute(from, alu(Alu::Xor), &[source, both]);
            let count = integer(by_width(from, mips::Unary::Clz, mips::Unary::Dclz));
            let others = s.compute(Type::Int, count, &[ones]);
            s.define(value, alu(Alu::Subu), &[all, others]);
            return;
        }
        (Unary::ReverseBytes, ..) => {
            let swap = by_width(from, mips::Unary::Wsbh, mips::Unary::Dsbh);
            source = s.compute(from, integer(swap), &[source]);
            by_width(from, shift_by(Shift::Rotr, 16), integer(mips::Unary::Dshd))
        }
        (Unary::Floor | Unary::Ceil | Unary::Rint | Unary::BitCount, ..) => {
            unreachable!("{op:?} is not supported")
        }
    };
    s.define(value, template, &[source]);
}

/// The instruction gives the greatest integer for all that it cannot convert. Java wants 0 for a
/// NaN, and the least integer for what is below that.
fn truncate(s: &mut Selector<'_>, value: Value, source: VReg, from: Type) {
    let to = s.ty(value);
    let op = by_width(to, FloatUnary::TruncW, FloatUnary::TruncL);
    let truncate = word(|[d, s]| mips::float_unary(op, format(from), d, s));
    let truncated = s.compute(by_width(to, Type::Float, Type::Double), truncate, &[source]);
    let mut result = s.compute(to, from_float(to), &[truncated]);

    let least = i64::MIN >> (64 - to.bits());
    let bound =
        by_width(from, i64::from((least as f32).to_bits() as i32), (least as f64).to_bits() as i64);
    let (bound, least) =
        (s.constant(Constant::Bits(bound), from), s.constant(Constant::Bits(least), to));
    for (test, other, instead) in
        [(FloatCompare::Olt, bound, least), (FloatCompare::Un, source, ZERO)]
    {
        s.effect(
            word(|[s, t]| mips::float_compare(test, format(from), s, t)),
            None,
            &[source, other],
        );
        result = move_if(s, to, (Flag::Float, true), instead, result);
    }
    s.alias(value, result);
}

pub fn binary(s: &mut Selector<'_>, value: Value, op: Binary, [left, right]: Pair) {
    let (ty, number) = (s.ty(value), s.integer(right));
    if ty.is_float() {
        let op = match op {
            Binary::Add => FloatBinary::Add,
            Binary::Sub => FloatBinary::Sub,
            Binary::Mul => FloatBinary::Mul,
            Binary::Div => FloatBinary::Div,
            _ => unreachable!("{op:?} is for integers, or not supported"),
        };
        let uses = [s.value(left), s.value(right)];
        s.define(value, word(|[d, s, t]| mips::float_binary(op, format(ty), d, s, t)), &uses);
        return;
    }
    if let Some((template, source)) = number.and_then(|number| with_constant(s, op, left, number)) {
        let source = s.value(source);
        s.define(value, template, &[source]);
        return;
    }
    let right = if op.is_shift() { s.shift_count(right, ty.bits()) } else { right };
    let uses = [s.bits(left), s.bits(right)];
    let mut through = |op, read: fn(mips::Reg) -> u32| {
        s.effect(word(|[s, t]| mips::hi_lo(op, s, t)), None, &uses);
        s.define(value, word(|[d]| read(d)), &[]);
    };
    // The quotient is cut to size, so `MIN / -1` gives `MIN`, and nothing traps.
    let divide = by_width(ty, HiLo::Div, HiLo::Ddiv);
    let template = match op {
        Binary::Add => alu(by_width(ty, Alu::Addu, Alu::Daddu)),
        Binary::Sub => alu(by_width(ty, Alu::Subu, Alu::Dsubu)),
        Binary::Mul if ty == Type::Int => alu(Alu::Mul),
        Binary::Mul => return through(HiLo::Dmult, mips::mflo),
        Binary::MulHigh => return through(HiLo::Dmult, mips::mfhi),
        Binary::MulHighUnsigned => return through(HiLo::Dmultu, mips::mfhi),
        Binary::Div => return through(divide, mips::mflo),
        Binary::Rem => return through(divide, mips::mfhi),
        Binary::And => alu(Alu::And),
        Binary::Or => alu(Alu::Or),
        Binary::Xor => alu(Alu::Xor),
        Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight => {
            word(|[d, t, s]| mips::shift(shift(op, ty), d, t, s))
        }
        Binary::Min | Binary::Max => unreachable!("for integers they are selects"),
    };
    s.define(value, template, &uses);
}

fn shift(op: Binary, ty: Type) -> Shift {
    match op {
        Binary::Shl => by_width(ty, Shift::Sll, Shift::Dsll),
        Binary::Shr => by_width(ty, Shift::Sra, Shift::Dsra),
        Binary::Ushr => by_width(ty, Shift::Srl, Shift::Dsrl),
        _ => by_width(ty, Shift::Rotr, Shift::Drotr),
    }
}

/// One instruction for `left op number`, and its operand.
fn with_constant(
    s: &Selector<'_>,
    op: Binary,
    left: Value,
    number: i64,
) -> Option<(Template, Value)> {
    let ty = s.ty(left);
    let add = by_width(ty, AluImmediate::Addiu, AluImmediate::Daddiu);
    let template = match op {
        Binary::Add => alu_immediate(add, number)?,
        Binary::Sub => alu_immediate(add, number.checked_neg()?)?,
        Binary::And if number > 0 && number & number.wrapping_add(1) == 0 => {
            let size = number.trailing_ones();
            let shifted =
                s.with_constant(left, Binary::Ushr).or(s.with_constant(left, Binary::Shr));
            let fits = |&(_, low): &(Value, i64)| low as u32 + size <= ty.bits();
            let (source, low) = shifted.filter(fits).unwrap_or((left, 0));
            return Some((word(|[t, s]| mips::dext(t, s, low as u32, size)), source));
        }
        Binary::And => alu_immediate(AluImmediate::Andi, number)?,
        Binary::Or => alu_immediate(AluImmediate::Ori, number)?,
        Binary::Xor if number == -1 => word(|[d, s]| mips::alu(Alu::Nor, d, s, mips::ZERO)),
        Binary::Xor => alu_immediate(AluImmediate::Xori, number)?,
        _ if op.is_shift() => shift_by(shift(op, ty), number as u32 % ty.bits()),
        _ => return None,
    };
    Some((template, left))
}
