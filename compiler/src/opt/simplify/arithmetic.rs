//! Constant folding and algebra. Floating point is folded only where every bit stays the same.

use super::Simplifier;
use super::ranges::ones_up_to;
use crate::ir::*;

impl Simplifier<'_> {
    pub(super) fn as_float(&self, value: Value) -> Option<f64> {
        match self.f.as_const(value)? {
            Const::Float(bits) => Some(f32::from_bits(bits).into()),
            Const::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// A NaN is left for the board to make: its bits depend on the processor.
    fn float(&mut self, number: f64, ty: Type) -> Option<Value> {
        let constant = match ty {
            Type::Float => Const::Float((number as f32).to_bits()),
            _ => Const::Double(number.to_bits()),
        };
        (!number.is_nan()).then(|| self.f.constant(constant))
    }

    fn emit_binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), &[left, right], self.f.ty(left))
    }

    pub(super) fn emit_with(&mut self, op: Binary, left: Value, constant: i64) -> Value {
        let right = self.integer(constant, if op.is_shift() { Type::Int } else { self.f.ty(left) });
        self.emit_binary(op, left, right)
    }

    pub(super) fn unary(&mut self, op: Unary, operand: Value, ty: Type) -> Option<Value> {
        let from = self.f.ty(operand);
        if let Some(constant) = self.f.as_const(operand) {
            return self.fold_unary(op, operand, constant, ty);
        }
        let inner = match self.f[operand].op {
            Op::Unary(inner) => Some((inner, self.f[operand].args[0])),
            _ => None,
        };
        match (op, inner) {
            (Unary::Narrow(kind), _) if self.fact(operand).is_within(Fact::of_kind(kind)) => {
                Some(operand)
            }
            (Unary::Neg | Unary::BitCast, Some((inner, source))) if inner == op => Some(source),
            (Unary::Convert, Some((Unary::Convert, source)))
                if (self.f.ty(source), from, ty) == (Type::Int, Type::Long, Type::Int) =>
            {
                Some(source)
            }
            _ => None,
        }
    }

    fn fold_unary(
        &mut self,
        op: Unary,
        operand: Value,
        constant: Const,
        ty: Type,
    ) -> Option<Value> {
        if let Some(number) = self.as_float(operand) {
            return match (op, ty, constant) {
                (Unary::Neg, ..) => self.float(-number, ty),
                (Unary::Abs, ..) => self.float(number.abs(), ty),
                (Unary::Convert, Type::Int, _) => Some(self.integer((number as i32).into(), ty)),
                (Unary::Convert, Type::Long, _) => Some(self.integer(number as i64, ty)),
                (Unary::Convert, ..) => self.float(number, ty),
                (Unary::BitCast, _, Const::Float(bits)) => Some(self.integer(bits.into(), ty)),
                (Unary::BitCast, _, Const::Double(bits)) => Some(self.integer(bits as i64, ty)),
                _ => None,
            };
        }
        let number = self.f.as_integer(operand)?;
        let bits = constant.ty().bits();
        let unsigned = number as u64 & u64::MAX >> (64 - bits);
        let result = match (op, ty) {
            (Unary::Convert, Type::Float) => return self.float((number as f32).into(), ty),
            (Unary::Convert, Type::Double) => return self.float(number as f64, ty),
            (Unary::BitCast, Type::Float) => {
                return Some(self.f.constant(Const::Float(number as u32)));
            }
            (Unary::BitCast, _) => return Some(self.f.constant(Const::Double(number as u64))),
            (Unary::Convert, _) => number,
            (Unary::Neg, _) => number.wrapping_neg(),
            (Unary::Narrow(Kind::Byte), _) => (number as i8).into(),
            (Unary::Narrow(Kind::Char), _) => (number as u16).into(),
            (Unary::Narrow(Kind::Short), _) => (number as i16).into(),
            (Unary::LeadingZeros, _) => (unsigned.leading_zeros() + bits - 64).into(),
            (Unary::TrailingZeros, _) => unsigned.trailing_zeros().min(bits).into(),
            (Unary::BitCount, _) => unsigned.count_ones().into(),
            _ => return None,
        };
        Some(self.integer(result, ty))
    }

    pub(super) fn binary(&mut self, value: Value, op: Binary, a: Value, b: Value) -> Option<Value> {
        let ty = self.f.ty(a);
        let rank =
            |side: Value| (self.f.as_integer(side).is_some(), self.f[side].op.floats(), side);
        let (a, b) = if op.is_commutative() && rank(a) > rank(b) { (b, a) } else { (a, b) };
        self.f[value].args.copy_from_slice(&[a, b]);
        if ty.is_float() {
            return self.float_binary(op, a, b, ty);
        }
        match (self.f.as_integer(a), self.f.as_integer(b)) {
            (Some(a), Some(b)) => Some(self.integer(fold_integers(op, a, b, ty)?, ty)),
            (None, Some(constant)) if op.is_shift() => self.shift(op, a, constant, ty),
            (None, Some(constant)) => self.binary_with_constant(op, a, constant, ty),
            (Some(0), None) if op.is_shift() => Some(a),
            (Some(0), None) if op == Binary::Sub => {
                Some(self.emit(Op::Unary(Unary::Neg), &[b], ty))
            }
            _ => self.binary_of_variables(op, a, b, ty),
        }
    }

    fn float_binary(&mut self, op: Binary, a: Value, b: Value, ty: Type) -> Option<Value> {
        // A double has more than twice a float's digits, so rounding twice changes nothing.
        let y = self.as_float(b)?;
        let result = match (op, self.as_float(a)) {
            (Binary::Add, Some(x)) => x + y,
            (Binary::Sub, Some(x)) => x - y,
            (Binary::Mul, Some(x)) => x * y,
            (Binary::Div, Some(x)) => x / y,
            // Only a power of two has an exact reciprocal.
            (Binary::Div, None) if y.to_bits() << 12 == 0 && (1e-30..1e30).contains(&y.abs()) => {
                let reciprocal = self.float(1.0 / y, ty)?;
                return Some(self.emit_binary(Binary::Mul, a, reciprocal));
            }
            _ => return None,
        };
        self.float(result, ty)
    }

    fn shift(&mut self, op: Binary, a: Value, count: i64, ty: Type) -> Option<Value> {
        let bits = i64::from(ty.bits());
        match (count & (bits - 1), self.with_constant(a, op)) {
            (0, _) => Some(a),
            (masked, _) if masked != count => Some(self.emit_with(op, a, masked)),
            (_, Some((x, first))) if first + count < bits => {
                Some(self.emit_with(op, x, first + count))
            }
            _ => None,
        }
    }

    fn binary_with_constant(&mut self, op: Binary, a: Value, c: i64, ty: Type) -> Option<Value> {
        use Binary::*;
        let fact = self.fact(a);
        let log = (c > 1 && c.count_ones() == 1).then(|| i64::from(c.trailing_zeros()));
        Some(match (op, c, log) {
            (Add | Sub | Or | Xor, 0, _) | (Mul | Div, 1, _) | (And, -1, _) => a,
            (Mul | And, 0, _) | (Rem, 1 | -1, _) => self.integer(0, ty),
            (Mul | Div, -1, _) => self.emit(Op::Unary(Unary::Neg), &[a], ty),
            (Sub, ..) => self.emit_with(Add, a, c.wrapping_neg()),
            (And, ..) if fact.low >= 0 && ones_up_to(fact.high) & !c == 0 => a,
            (Rem, ..) if fact.low >= 0 && fact.high < c => a,
            (Add, ..)
                if let Some((first, x)) = self.operands(a, Sub)
                    && let Some(first) = self.f.as_integer(first) =>
            {
                let sum = self.integer(first.wrapping_add(c), ty);
                self.emit_binary(Sub, sum, x)
            }
            (Add | Mul | And | Or | Xor, ..) if self.with_constant(a, op).is_some() => {
                let (x, first) = self.with_constant(a, op)?;
                self.emit_with(op, x, fold_integers(op, first, c, ty)?)
            }
            (And, ..) => match self.f[a].op {
                Op::Unary(Unary::Narrow(kind)) if c >> (8 * kind.size()) == 0 => {
                    self.emit_with(And, self.f[a].args[0], c)
                }
                _ => return None,
            },
            (Mul, _, Some(log)) => self.emit_with(Shl, a, log),
            (Div, _, Some(log)) if fact.low >= 0 => self.emit_with(Shr, a, log),
            (Rem, _, Some(_)) if fact.low >= 0 => self.emit_with(And, a, c - 1),
            _ => return None,
        })
    }

    fn binary_of_variables(&mut self, op: Binary, a: Value, b: Value, ty: Type) -> Option<Value> {
        use Binary::*;
        let negated = |value: Value| {
            (self.f[value].op == Op::Unary(Unary::Neg)).then(|| self.f[value].args[0])
        };
        let other_term = |sum: Value, term: Value| match self.operands(sum, Add)? {
            (x, y) if x == term => Some(y),
            (x, y) => (y == term).then_some(x),
        };
        match op {
            Sub | Xor if a == b => Some(self.integer(0, ty)),
            And | Or if a == b => Some(a),
            Sub => other_term(a, b),
            Add => match (negated(a), negated(b)) {
                (_, Some(y)) => Some(self.emit_binary(Sub, a, y)),
                (Some(x), _) => Some(self.emit_binary(Sub, b, x)),
                _ => None,
            },
            Shl | Shr | Ushr | RotateRight => {
                let (count, mask) = self.with_constant(b, And)?;
                (!mask & i64::from(ty.bits() - 1) == 0).then(|| self.emit_binary(op, a, count))
            }
            _ => None,
        }
    }
}

/// Only the low half of an `Int`'s result is right.
pub fn fold_integers(op: Binary, a: i64, b: i64, ty: Type) -> Option<i64> {
    let count = b as u32 % ty.bits();
    let is_int = ty == Type::Int;
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div if b != 0 => a.wrapping_div(b),
        Binary::Rem if b != 0 => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::Shr => a >> count,
        Binary::Ushr if is_int => (a as u32 >> count).into(),
        Binary::Ushr => (a as u64 >> count) as i64,
        Binary::RotateRight if is_int => (a as u32).rotate_right(count).into(),
        Binary::RotateRight => a.rotate_right(count),
        Binary::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
        Binary::MulHighUnsigned => ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64,
        Binary::Div | Binary::Rem | Binary::Min | Binary::Max => return None,
    })
}
