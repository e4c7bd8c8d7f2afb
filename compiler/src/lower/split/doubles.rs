//! The floating point that the FPU lacks, as calls of routines that work on bits.

use super::{Form, Splitter, Words};
use crate::ir::*;
use crate::view::Helper;

impl Splitter<'_> {
    /// The words of a `Long`, or of a `Double` wherever it is kept.
    pub(super) fn bits_of(&mut self, value: Value) -> Words {
        if self.is_wide(value) || self.b.f[value].op.floats() {
            return self.words(value);
        }
        let double = self.whole(value);
        let bits = self.b.unary(Unary::BitCast, double, Type::Long);
        self.halves(bits)
    }

    pub(super) fn bits_of_float(&mut self, float: Value) -> Value {
        self.b.unary(Unary::BitCast, float, Type::Int)
    }

    pub(super) fn double_of(&mut self, words: Words) -> Form {
        if !self.has_doubles {
            return Form::Words(words);
        }
        let bits = self.join(words);
        Form::Other(self.b.unary(Unary::BitCast, bits, Type::Double))
    }

    pub(super) fn float_unary(&mut self, op: Unary, arg: Value, to: Type) -> Form {
        let from = self.b.f.ty(arg);
        if let Some(float) = self.root_of_float(arg).filter(|_| to == Type::Float) {
            return Form::Other(self.b.unary(Unary::Sqrt, float, to));
        }
        let words @ [low, high] = match from {
            Type::Int => {
                let int = self.whole(arg);
                self.extended(int)
            }
            Type::Float => self.widen(arg),
            _ => self.bits_of(arg),
        };
        let result = match (op, from.is_integer(), to) {
            (Unary::Neg, ..) => [low, self.with(Binary::Xor, high, i32::MIN)],
            (Unary::Abs, ..) => [low, self.with(Binary::And, high, i32::MAX)],
            (Unary::Sqrt, ..) => self.call_for_words(Helper::SquareRoot, &words),
            (Unary::BitCast, ..) | (Unary::Convert, false, Type::Double) => words,
            (Unary::Convert, true, _) if !self.is_split(to) && self.is_extended(words) => {
                return Form::Other(self.b.unary(op, low, to));
            }
            (Unary::Convert, true, Type::Double) => {
                self.call_for_words(Helper::LongToDouble, &words)
            }
            (Unary::Convert, _, Type::Long) => self.call_for_words(Helper::DoubleToLong, &words),
            (Unary::Convert, _, Type::Int) => {
                return Form::Other(self.call_for_int(Helper::DoubleToInt, &words));
            }
            (Unary::Convert, is_long, _) => {
                let routine = if is_long { Helper::LongToFloat } else { Helper::DoubleToFloat };
                let bits = self.call_for_int(routine, &words);
                return Form::Other(self.b.unary(Unary::BitCast, bits, to));
            }
            _ => unreachable!("{op:?} is supported only with an FPU for it"),
        };
        if to == Type::Double { self.double_of(result) } else { Form::Words(result) }
    }

    /// The words of the `Double` that equals a `Float`.
    fn widen(&mut self, float: Value) -> Words {
        let float = self.whole(float);
        if self.has_doubles {
            let double = self.b.unary(Unary::Convert, float, Type::Double);
            let bits = self.b.unary(Unary::BitCast, double, Type::Long);
            return self.halves(bits);
        }
        let bits = self.bits_of_float(float);
        self.call_for_words(Helper::FloatToDouble, &[bits])
    }

    /// The `Float` whose root this `Double` is. Rounding that root again gives the `Float`'s own.
    fn root_of_float(&mut self, root: Value) -> Option<Value> {
        let f = &*self.b.f;
        let operand = |value: Value, op| (f[value].op == Op::Unary(op)).then(|| f[value].args[0]);
        let float = operand(operand(root, Unary::Sqrt)?, Unary::Convert)?;
        (f.ty(float) == Type::Float).then(|| self.whole(float))
    }

    pub(super) fn double_binary(&mut self, op: Binary, a: Words, mut b: Words) -> Words {
        let routine = match op {
            Binary::Add => Helper::AddDoubles,
            Binary::Sub => {
                b[1] = self.with(Binary::Xor, b[1], i32::MIN);
                Helper::AddDoubles
            }
            Binary::Mul => Helper::MultiplyDoubles,
            Binary::Div => Helper::DivideDoubles,
            _ => unreachable!("{op:?} is supported only with an FPU for it"),
        };
        self.call_for_words(routine, [a, b].as_flattened())
    }

    pub(super) fn compare_doubles(
        &mut self,
        when: Condition,
        a: Words,
        b: Words,
    ) -> (Condition, [Value; 2]) {
        // The routine counts a NaN as greater.
        let when = match when {
            Condition::Eq | Condition::Ne | Condition::Lt | Condition::Le => when,
            Condition::NotLt => Condition::Ge,
            Condition::NotLe => Condition::Gt,
            _ => return self.compare_doubles(when.swapped(), b, a),
        };
        (when, [self.call_for_int(Helper::CompareDoubles, [a, b].as_flattened()), self.b.int(0)])
    }
}
