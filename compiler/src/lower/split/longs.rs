//! The arithmetic of `Long`s, on their words. Constant words fold as the instructions are made.

use super::{Form, Splitter, Words};
use crate::ir::*;
use crate::opt::fold_integers;
use crate::view::Helper;
use Binary::*;

impl Splitter<'_> {
    fn number(&self, word: Value) -> Option<i64> {
        self.b.f.as_integer(word)
    }

    fn long_number(&self, [low, high]: Words) -> Option<i64> {
        Some(self.number(high)? << 32 | self.number(low)? & i64::from(u32::MAX))
    }

    /// An operation on two `Int`s, with a constant on the right if the order is free.
    pub(super) fn int(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match (op, self.number(a), self.number(b)) {
            (_, Some(a), Some(b)) if let Some(number) = fold_integers(op, a, b, Type::Int) => {
                self.b.int(number as i32)
            }
            (_, Some(_), None) if op.is_commutative() => self.int(op, b, a),
            (Add | Sub | Or | Xor | Shl | Shr | Ushr, _, Some(0))
            | (And, _, Some(-1))
            | (Mul, _, Some(1)) => a,
            (And | Mul, _, Some(0)) | (Or, _, Some(-1)) => b,
            _ => self.b.binary(op, a, b),
        }
    }

    pub(super) fn with(&mut self, op: Binary, a: Value, number: i32) -> Value {
        let number = self.b.int(number);
        self.int(op, a, number)
    }

    pub(super) fn extended(&mut self, low: Value) -> Words {
        [low, self.with(Shr, low, 31)]
    }

    /// Whether the upper word only repeats the sign of the lower.
    pub(super) fn is_extended(&self, words @ [low, high]: Words) -> bool {
        let Node { op, args, .. } = &self.b.f[high];
        let is_natural = self.number(low).unwrap_or(self.b.f[low].fact.low) >= 0;
        self.long_number(words).is_some_and(|number| i32::try_from(number).is_ok())
            || is_natural && self.number(high) == Some(0)
            || *op == Op::Binary(Shr) && args[0] == low && self.number(args[1]) == Some(31)
    }

    fn are_unsigned(&self, a: Words, b: Words) -> bool {
        self.number(a[1]) == Some(0) && self.number(b[1]) == Some(0)
    }

    pub(super) fn long_unary(&mut self, op: Unary, words @ [low, high]: Words) -> Form {
        let zero = self.b.int(0);
        let mut of_word = |word| self.b.unary(op, word, Type::Int);
        match op {
            Unary::Convert => Form::Other(low),
            Unary::Neg => Form::Words(self.long_binary(Sub, [zero; 2], words)),
            Unary::ReverseBytes => Form::Words([of_word(high), of_word(low)]),
            Unary::LeadingZeros | Unary::TrailingZeros => {
                let [first, second] = if op == Unary::LeadingZeros { [high, low] } else { words };
                let (within, beyond) = (of_word(first), of_word(second));
                let beyond = self.with(Add, beyond, 32);
                Form::Other(self.b.select(Condition::Eq, [first, zero], [beyond, within]))
            }
            _ => unreachable!("no target that splits supports {op:?} of a Long"),
        }
    }

    pub(super) fn long_binary(&mut self, op: Binary, a: Words, b: Words) -> Words {
        let zero = self.b.int(0);
        match op {
            Add if self.number(a[0]).is_some() && self.number(b[0]).is_none() => {
                self.long_binary(op, b, a)
            }
            Add | Sub if b[0] != zero => {
                let (a, b) = (self.join(a), self.join(b));
                let result = self.b.binary(op, a, b);
                self.halves(result)
            }
            Add | Sub | And | Or | Xor => [self.int(op, a[0], b[0]), self.int(op, a[1], b[1])],
            Mul if self.is_extended(a) && self.is_extended(b) => self.product(true, a[0], b[0]),
            Mul => {
                let [low, mut high] = self.product(false, a[0], b[0]);
                for (x, y) in [(a[0], b[1]), (a[1], b[0])] {
                    let term = self.int(Mul, x, y);
                    high = self.int(Add, high, term);
                }
                [low, high]
            }
            MulHighUnsigned => self.upper_product(a, b),
            // Taken as unsigned, a negative factor is 2^64 too large.
            MulHigh => {
                let mut upper = self.upper_product(a, b);
                for (factor, other) in [(a, b), (b, a)] {
                    let sign = self.with(Shr, factor[1], 31);
                    let excess = self.long_binary(And, other, [sign; 2]);
                    upper = self.long_binary(Sub, upper, excess);
                }
                upper
            }
            Div | Rem if self.are_unsigned(a, b) => {
                let divide = Op::Split(Split::UnsignedDiv);
                let quotient = self.b.emit(divide, &[a[0], b[0]], Some(Type::Int));
                let multiple = self.int(Mul, quotient, b[0]);
                [if op == Div { quotient } else { self.int(Sub, a[0], multiple) }, zero]
            }
            Div => self.call_for_words(Helper::Divide, [a, b].as_flattened()),
            Rem => self.call_for_words(Helper::Remainder, [a, b].as_flattened()),
            _ => unreachable!("{op:?} does not take two Longs"),
        }
    }

    fn product(&mut self, is_signed: bool, a: Value, b: Value) -> Words {
        if [a, b].iter().any(|&factor| self.number(factor) == Some(0)) {
            return self.constant(0);
        }
        let product = self.b.emit(Op::Split(Split::Product(is_signed)), &[a, b], Some(Type::Long));
        self.halves(product)
    }

    fn upper_product(&mut self, a: Words, b: Words) -> Words {
        let zero = self.b.int(0);
        // A product and two more words never carry beyond 64 bits.
        let mut step = |x, y, terms: &[Value]| {
            let product = self.product(false, x, y);
            terms.iter().fold(product, |sum, &term| self.long_binary(Add, sum, [term, zero]))
        };
        let first = step(a[0], b[0], &[]);
        let second = step(a[1], b[0], &[first[1]]);
        let third = step(a[0], b[1], &[second[0]]);
        step(a[1], b[1], &[second[1], third[1]])
    }

    pub(super) fn shift(&mut self, op: Binary, words: Words, count: Value) -> Words {
        if let Some(count) = self.number(count) {
            return self.shift_by(op, words, count as i32 & 63);
        }
        if op == RotateRight {
            let back = self.b.unary(Unary::Neg, count, Type::Int);
            let (right, left) = (self.shift(Ushr, words, count), self.shift(Shl, words, back));
            return self.long_binary(Or, right, left);
        }
        let is_small = self.b.f[count].fact.is_within(Fact::range(0, 63));
        let count = if is_small { count } else { self.with(And, count, 63) };
        let (width, zero) = (self.b.int(32), self.b.int(0));
        let (short, beyond) = (self.int(Sub, width, count), self.with(Add, count, -32));
        let mut shift = |op, word, count| match word == zero {
            true => zero,
            false => self.b.emit(Op::Split(Split::Shift(op)), &[word, count], Some(Type::Int)),
        };
        // Bits go from one word to the other. A negative count is a large one, and gives zero.
        let (along, against) = if op == Shl { (Shl, Ushr) } else { (Ushr, Shl) };
        let [from, to] = if op == Shl { words } else { [words[1], words[0]] };
        let (own, near) = (shift(along, to, count), shift(against, from, short));
        let (far, left) = (shift(op, from, beyond), shift(op, from, count));
        let gathered = self.int(Or, own, near);
        match op {
            Shl => [left, self.int(Or, gathered, far)],
            Ushr => [self.int(Or, gathered, far), left],
            _ => [self.b.select(Condition::Ge, [beyond, zero], [far, gathered]), left],
        }
    }

    fn shift_by(&mut self, op: Binary, [low, high]: Words, count: i32) -> Words {
        let zero = self.b.int(0);
        match (op, count) {
            (_, 0) => [low, high],
            (Shl, 32..) => [zero, self.with(Shl, low, count - 32)],
            (Ushr, 32..) => [self.with(Ushr, high, count - 32), zero],
            (Shr, 63) => [self.with(Shr, high, 31); 2],
            (Shr, 32..) => [self.with(Shr, high, count - 32), self.with(Shr, high, 31)],
            (_, 32..) => self.shift_by(op, [high, low], count - 32),
            (Shl, _) => {
                let upper = self.funnel([low, high], 32 - count);
                [self.with(Shl, low, count), upper]
            }
            (RotateRight, _) => [self.funnel([low, high], count), self.funnel([high, low], count)],
            _ => [self.funnel([low, high], count), self.with(op, high, count)],
        }
    }

    /// The 32 bits from bit `count` on.
    fn funnel(&mut self, [low, high]: Words, count: i32) -> Value {
        let (lower, upper) = (self.with(Ushr, low, count), self.with(Shl, high, 32 - count));
        self.int(Or, lower, upper)
    }

    /// What is left as a comparison of `Long`s is `Lt`, `Below` or the negation of one.
    pub(super) fn compare_longs(
        &mut self,
        when: Condition,
        a: Words,
        b: Words,
    ) -> (Condition, [Value; 2]) {
        use Condition::*;
        let zero = self.b.int(0);
        match when {
            _ if self.is_extended(a) && self.is_extended(b) => (when, [a[0], b[0]]),
            Lt if self.are_unsigned(a, b) => (Below, [a[0], b[0]]),
            Ge if self.are_unsigned(a, b) => (AboveOrEqual, [a[0], b[0]]),
            Eq | Ne if a[1] == b[1] => (when, [a[0], b[0]]),
            Eq | Ne => {
                let [low, high] = self.long_binary(Xor, a, b);
                (when, [self.int(Or, low, high), zero])
            }
            Lt | Ge | Below | AboveOrEqual if b[0] == zero => (when, [a[1], b[1]]),
            Lt | Ge | Below | AboveOrEqual => (when, [self.join(a), self.join(b)]),
            _ => match self.long_number(b) {
                Some(bound) if bound != if when.is_unsigned() { -1 } else { i64::MAX } => {
                    let next = self.constant(bound.wrapping_add(1));
                    // `a > bound` is `a >= next`, and `a <= bound` is `a < next`.
                    self.compare_longs(when.swapped().negated(false), a, next)
                }
                _ => self.compare_longs(when.swapped(), b, a),
            },
        }
    }
}
