//! Patterns for arithmetic: immediates, shifted operands, multiply-add, bit fields, and carries.

use super::{precision, word};
use crate::backend::mir::{Template, VReg};
use crate::backend::select::Selector;
use crate::backend::target::Pair;
use crate::ir::{Binary, Fact, Kind, Split, Type, Unary, Value};
use ibrik_arch::thumb2::encode::{
    self as t2, Alu, Extend, FloatBinary, FloatUnary, Immediate, MultiplyLong, NONE, OneSource,
    Reg, SCRATCH_A, SETS_FLAGS, Shift, UNSHIFTED,
};
use smallvec::{SmallVec, smallvec};

/// An instruction whose first register is its result, with the operands for the others.
pub type Pattern = (Template, SmallVec<[VReg; 4]>);

const SHIFTS: [(Binary, Shift); 4] = [
    (Binary::Shl, Shift::Lsl),
    (Binary::Ushr, Shift::Lsr),
    (Binary::Shr, Shift::Asr),
    (Binary::RotateRight, Shift::Ror),
];

fn shift_of(op: Binary) -> Shift {
    SHIFTS.into_iter().find(|entry| entry.0 == op).expect("it is a shift").1
}

fn plain<const N: usize>(s: &mut Selector<'_>, template: Template, args: [Value; N]) -> Pattern {
    (template, args.into_iter().map(|arg| s.value(arg)).collect())
}

pub fn unary(s: &mut Selector<'_>, value: Value, op: Unary, arg: Value) -> Pattern {
    let (from, to) = (s.ty(arg), s.ty(value));
    let float = |op, ty| word(|[d, m]| t2::float_unary(op, precision(ty), d, m));
    let one_source = |op| word(|[d, m]| t2::one_source(op, d, m));
    let extend = |op| word(|[d, m]| t2::extend(op, d, m));
    let (of_bits, to_bits) =
        (word(|[n, t]| t2::float_of_bits(n, t)), word(|[t, n]| t2::bits_of_float(t, n, false)));
    let mut source = s.value(arg);
    let template = match (op, from.is_float(), to.is_float()) {
        (Unary::Neg, true, _) => float(FloatUnary::Vneg, from),
        (Unary::Neg, false, _) => {
            word(|[d, n]| t2::alu_immediate(Alu::Rsb, d, n, Immediate::byte(0)))
        }
        (Unary::Abs, true, _) => float(FloatUnary::Vabs, from),
        (Unary::Abs, false, _) => {
            let sign = |op| word(|[d, n, m]| t2::alu(op, d, n, m, (Shift::Asr, 31)));
            let inverted = s.compute(to, sign(Alu::Eor), &[source, source]);
            return (sign(Alu::Sub), smallvec![inverted, source]);
        }
        (Unary::Convert, true, true) => float(FloatUnary::ToOtherPrecision, from),
        (Unary::Convert, true, false) => {
            source = s.compute(Type::Float, float(FloatUnary::ToInt, from), &[source]);
            to_bits
        }
        (Unary::Convert, false, _) => {
            source = s.compute(Type::Float, of_bits, &[source]);
            float(FloatUnary::FromInt, to)
        }
        (Unary::BitCast, true, _) => to_bits,
        (Unary::BitCast, false, _) => of_bits,
        (Unary::Narrow(Kind::Byte), ..) => extend(Extend::Sxtb),
        (Unary::Narrow(Kind::Short), ..) => extend(Extend::Sxth),
        (Unary::Narrow(Kind::Char), ..) => extend(Extend::Uxth),
        (Unary::Narrow(_), ..) => extend(Extend::Uxtb),
        (Unary::Sqrt, ..) => float(FloatUnary::Vsqrt, from),
        (Unary::Floor, ..) => float(FloatUnary::Vrintm, from),
        (Unary::Ceil, ..) => float(FloatUnary::Vrintp, from),
        (Unary::Rint, ..) => float(FloatUnary::Vrintn, from),
        (Unary::LeadingZeros, ..) => one_source(OneSource::Clz),
        (Unary::TrailingZeros, ..) => {
            source = s.compute(from, one_source(OneSource::Rbit), &[source]);
            one_source(OneSource::Clz)
        }
        (Unary::ReverseBytes, ..) => one_source(OneSource::Rev),
        (Unary::BitCount, ..) => unreachable!("it is not supported"),
    };
    (template, smallvec![source])
}

pub fn binary(s: &mut Selector<'_>, op: Binary, args @ [left, right]: Pair) -> Pattern {
    let (ty, divide) = (s.ty(left), word(|[d, n, m]| t2::divide(true, d, n, m)));
    let multiply = |subtracts| word(|[d, n, m, a]| t2::multiply(subtracts, d, n, m, a));
    let product = |value| s.sole(value, Binary::Mul).filter(|&[_, by]| near_power(s, by).is_none());
    match op {
        _ if ty.is_float() => {
            let op = match op {
                Binary::Add => FloatBinary::Vadd,
                Binary::Sub => FloatBinary::Vsub,
                Binary::Mul => FloatBinary::Vmul,
                Binary::Div => FloatBinary::Vdiv,
                _ => unreachable!("{op:?} is not supported"),
            };
            plain(s, word(|[d, n, m]| t2::float_binary(op, precision(ty), d, n, m)), args)
        }
        Binary::Add | Binary::Sub if let Some([n, m]) = product(right) => {
            plain(s, multiply(op == Binary::Sub), [n, m, left])
        }
        Binary::Add if let Some([n, m]) = product(left).filter(|_| s.integer(right).is_none()) => {
            plain(s, multiply(false), [n, m, right])
        }
        Binary::Add => alu(s, (Alu::Add, 0), args),
        Binary::Sub => alu(s, (Alu::Sub, 0), args),
        Binary::Mul if let Some((op, count)) = near_power(s, right) => {
            plain(s, word(|[d, n]| t2::alu(op, d, n, n, (Shift::Lsl, count))), [left])
        }
        Binary::Mul => plain(s, word(|[d, n, m]| t2::multiply(false, d, n, m, NONE)), args),
        // `MIN / -1` gives `MIN` here too.
        Binary::Div => plain(s, divide, args),
        Binary::Rem => {
            let (dividend, divisor) = (s.value(left), s.value(right));
            let quotient = s.compute(ty, divide, &[dividend, divisor]);
            (multiply(true), smallvec![quotient, divisor, dividend])
        }
        Binary::And => field(s, args).unwrap_or_else(|| alu(s, (Alu::And, 0), args)),
        Binary::Or => alu(s, (Alu::Orr, 0), args),
        Binary::Xor if s.integer(right) == Some(-1) => {
            let (source, by) = shifted(s, left).unwrap_or((left, UNSHIFTED));
            plain(s, word(|[d, m]| t2::alu(Alu::Orn, d, NONE, m, by)), [source])
        }
        Binary::Xor => alu(s, (Alu::Eor, 0), args),
        Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight => shift(s, op, args),
        _ => unreachable!("{op:?} is not for an Int"),
    }
}

/// For a constant factor next to a power of two: what combines the other with itself, so shifted.
fn near_power(s: &Selector<'_>, factor: Value) -> Option<(Alu, u32)> {
    let factor = u32::try_from(s.integer(factor)?).ok().filter(|&factor| factor > 2)?;
    let powers = [(Alu::Add, factor - 1), (Alu::Rsb, factor + 1)];
    powers.into_iter().find(|it| it.1.is_power_of_two()).map(|(op, power)| (op, power.ilog2()))
}

/// `value` as an operand and its shift, if it is one that nothing else needs.
fn shifted(s: &Selector<'_>, value: Value) -> Option<(Value, (Shift, u32))> {
    SHIFTS.into_iter().find_map(|(op, shift)| {
        let (source, count) = s.sole(value, op).and(s.with_constant(value, op))?;
        (count != 0).then_some((source, (shift, count as u32)))
    })
}

pub fn alu(s: &mut Selector<'_>, (op, flags): (Alu, u32), [left, right]: Pair) -> Pattern {
    let with_number = |op, operand| {
        let number = s.integer(operand)? as u32;
        t2::alu_number(op, flags, Reg(0), Reg(0), number)?;
        Some(word(|[d, n]| t2::alu_number(op, flags, d, n, number).unwrap_or_default()))
    };
    let with_register = |op: Alu, operand| {
        let inverse = matches!(op, Alu::And | Alu::Orr).then(|| op.opposite(0)).flatten();
        let inverted = s.with_constant(operand, Binary::Xor).filter(|&(_, mask)| mask == -1);
        let inverted =
            inverse.zip(inverted).map(|((op, _), (source, _))| (op, (source, UNSHIFTED)));
        inverted.or_else(|| Some((op, shifted(s, operand)?)))
    };
    // Only the second operand may be a number, or shifted. `rsb` makes no comparison.
    let reversed = match op {
        Alu::Sub => (flags == 0).then_some(Alu::Rsb),
        Alu::Sbc => None,
        _ => Some(op),
    };
    let orders = || [(Some(op), left, right), (reversed, right, left)].into_iter();
    let immediate =
        orders().find_map(|(op, first, second)| Some((with_number(op?, second)?, first)));
    if let Some((template, first)) = immediate {
        return plain(s, template, [first]);
    }
    let folded =
        orders().find_map(|(op, first, second)| Some((first, with_register(op?, second)?)));
    let (first, (op, (second, by))) = folded.unwrap_or((left, (op, (right, UNSHIFTED))));
    plain(s, word(|[d, n, m]| t2::alu(op, d, n, m, by) | flags), [first, second])
}

/// `left & right` as the extraction of a bit field.
fn field(s: &mut Selector<'_>, [left, right]: Pair) -> Option<Pattern> {
    let mask = s.integer(right).filter(|&mask| mask > 0 && mask & (mask + 1) == 0)?;
    let width = mask.trailing_ones();
    let (source, lowest) = match shifted(s, left) {
        Some((source, (Shift::Lsr | Shift::Asr, count))) if count + width <= 32 => (source, count),
        _ if width == 16 => {
            return Some(plain(s, word(|[d, m]| t2::extend(Extend::Uxth, d, m)), [left]));
        }
        _ if width > 8 => (left, 0),
        _ => return None,
    };
    Some(plain(s, word(|[d, n]| t2::extract(false, d, n, lowest, width)), [source]))
}

fn shift(s: &mut Selector<'_>, op: Binary, [left, right]: Pair) -> Pattern {
    let shift = shift_of(op);
    let Some(count) = s.integer(right).map(|count| count as u32 % 32) else {
        let (source, mut count) = (s.value(left), s.value(right));
        if shift != Shift::Ror && !s.function[right].fact.is_within(Fact::range(0, 31)) {
            let mask = word(|[d, n]| t2::alu_immediate(Alu::And, d, n, Immediate::byte(31)));
            count = s.compute(Type::Int, mask, &[count]);
        }
        return (word(|[d, n, m]| t2::shift(shift, d, n, m)), smallvec![source, count]);
    };
    match (shift, shifted(s, left)) {
        _ if count == 0 => plain(s, word(|[d, m]| t2::mov(d, m)), [left]),
        (Shift::Lsr | Shift::Asr, Some((source, (Shift::Lsl, raised)))) if raised <= count => {
            let (is_signed, lowest) = (shift == Shift::Asr, count - raised);
            plain(s, word(|[d, n]| t2::extract(is_signed, d, n, lowest, 32 - count)), [source])
        }
        _ => plain(s, word(|[d, m]| t2::alu(Alu::Orr, d, NONE, m, (shift, count))), [left]),
    }
}

pub fn split(s: &mut Selector<'_>, value: Value, op: Split, args: Pair) {
    let uses = args.map(|arg| s.value(arg));
    let template = match op {
        Split::UnsignedDiv => word(|[d, n, m]| t2::divide(false, d, n, m)),
        Split::Shift(op) => word(|[d, n, m]| t2::shift(shift_of(op), d, n, m)),
        // An instruction defines one register. The upper word's move is merged into it at the end.
        Split::Product(is_signed) => {
            let op = if is_signed { MultiplyLong::Smull } else { MultiplyLong::Umull };
            let [low, high] = s.result_words(value);
            let product = word(|[d, n, m]| t2::multiply_long(op, [d, SCRATCH_A], n, m));
            s.pure(product, low, &uses).serves_next = true;
            s.pure(word(|[d]| t2::mov(d, SCRATCH_A)), high, &[]);
            return;
        }
        Split::Join | Split::Low | Split::High => unreachable!("{op:?} needs no instruction"),
    };
    s.define(value, template, &uses);
}

/// The sum or the difference of two `Long`s.
pub fn sum_words(s: &mut Selector<'_>, value: Value, op: Binary, args: Pair) {
    let ([a, b], [low, high]) = (args.map(|arg| s.words(arg)), s.result_words(value));
    let ops = if op == Binary::Add { [Alu::Add, Alu::Adc] } else { [Alu::Sub, Alu::Sbc] };
    let (lower, upper) = match a.map(|word| s.is_zero(word)) {
        [true, true] if op == Binary::Sub => {
            let negate = |[d, n]: [Reg; 2]| t2::alu_immediate(Alu::Rsb, d, n, Immediate::byte(0));
            let borrow = word(|[d, n]| t2::alu(Alu::Sbc, d, n, n, (Shift::Lsl, 1)));
            (plain(s, word(|regs| negate(regs) | SETS_FLAGS), [b[0]]), plain(s, borrow, [b[1]]))
        }
        _ => (alu(s, (ops[0], SETS_FLAGS), [a[0], b[0]]), alu(s, (ops[1], 0), [a[1], b[1]])),
    };
    s.pure(lower.0, low, &lower.1).serves_next = true;
    s.pure(upper.0, high, &upper.1);
}

/// Between a `Double` and the words of its bits.
pub fn cast_words(s: &mut Selector<'_>, value: Value, arg: Value) {
    if s.is_split(arg) {
        let uses = s.words(arg).map(|word| s.value(word));
        s.define(value, word(|[m, low, high]| t2::double_of_bits(m, [low, high])), &uses);
        return;
    }
    let source = s.value(arg);
    for (result, is_upper) in s.result_words(value).into_iter().zip([false, true]) {
        s.pure(word(|[t, n]| t2::bits_of_float(t, n, is_upper)), result, &[source]);
    }
}
