//! Patterns for branches and selects. A select is one value, and an `it` that may replace it.

use super::arithmetic::{self, Pattern, alu};
use super::emit::{COMPARE, compare_zero};
use super::{precision, word};
use crate::backend::mir::{Inst, Op, Overlap, VReg};
use crate::backend::select::Selector;
use crate::backend::target::Pair;
use crate::ir::{Binary, Condition, Type, Unary, Value};
use ibrik_arch::thumb2::encode::{
    self as t2, Alu, Branch, Cond, FloatUnary, NONE, Reg, SCRATCH_A, SETS_FLAGS,
};
use smallvec::{SmallVec, smallvec};

pub fn test(s: &mut Selector<'_>, when: Condition, left: Value, right: Option<Value>) -> Inst {
    let is_of_zero = right.is_none_or(|right| s.is_zero(right));
    let cond = match (when, right) {
        (Condition::Eq | Condition::Ne, _) if is_of_zero && s.is_latest_exchange(left) => {
            cond(when, Type::Int).inverse()
        }
        (_, Some(right)) => {
            compare(s, when, [left, right]).into_iter().for_each(|inst| _ = s.push(inst));
            cond(when, s.ty(left))
        }
        (_, None) => {
            let uses = [s.value(left)];
            s.effect(word(|[n]| compare_zero(n)), None, &uses);
            cond(when, Type::Int)
        }
    };
    Inst::new(Op::Branch(word(|[]| Branch::Narrow(Some(cond)).opcode())), None, &[])
}

/// The instructions that set the flags for [`cond`].
fn compare(s: &mut Selector<'_>, when: Condition, [left, right]: Pair) -> SmallVec<[Inst; 2]> {
    let inst = |(template, uses): Pattern| Inst::new(Op::Word(template, None), None, &uses);
    let without_result = |result: Reg, (template, mut uses): Pattern| {
        uses.insert(0, VReg::pin(result.0));
        inst((template, uses))
    };
    let (ty, p) = (s.ty(left), precision(s.ty(left)));
    if ty.is_float() {
        let pattern = match s.is_zero(right) {
            true => (word(|[d]| t2::float_compare_zero(p, d)), smallvec![s.value(left)]),
            false => {
                let template = word(|[d, m]| t2::float_unary(FloatUnary::Vcmp, p, d, m));
                (template, smallvec![s.value(left), s.value(right)])
            }
        };
        return smallvec![inst(pattern), inst((word(|[]| t2::FLOAT_FLAGS), smallvec![]))];
    }
    if s.is_split(left) {
        let (a, b) = (s.words(left), s.words(right));
        let lower = without_result(NONE, alu(s, COMPARE, [a[0], b[0]]));
        let upper = without_result(SCRATCH_A, alu(s, (Alu::Sbc, SETS_FLAGS), [a[1], b[1]]));
        return smallvec![lower, upper];
    }
    let tests_zero = matches!(when, Condition::Eq | Condition::Ne) && s.is_zero(right);
    smallvec![match s.sole(left, Binary::And).filter(|_| tests_zero) {
        // It may become `bics`, which cannot go without a result.
        Some(args) => without_result(SCRATCH_A, alu(s, (Alu::And, SETS_FLAGS), args)),
        None => without_result(NONE, alu(s, COMPARE, [left, right])),
    }]
}

/// After `vcmp`, unordered sets C and V alone.
fn cond(when: Condition, ty: Type) -> Cond {
    match when {
        Condition::Eq => Cond::Eq,
        Condition::Ne => Cond::Ne,
        Condition::Lt if ty.is_float() => Cond::Mi,
        Condition::Le if ty.is_float() => Cond::Ls,
        Condition::Lt | Condition::NotGe => Cond::Lt,
        Condition::Le | Condition::NotGt => Cond::Le,
        Condition::Gt => Cond::Gt,
        Condition::Ge => Cond::Ge,
        Condition::Below => Cond::Lo,
        Condition::BelowOrEqual => Cond::Ls,
        Condition::Above | Condition::NotLe => Cond::Hi,
        Condition::AboveOrEqual => Cond::Hs,
        Condition::NotLt => Cond::Pl,
    }
}

/// The one instruction that makes an `Int` arm, if it need not be made for anything else.
fn recipe(s: &mut Selector<'_>, arm: Value) -> Option<Pattern> {
    use Binary::*;
    if let Some(number) = s.integer(arm).map(|number| number as u32) {
        t2::mov_number(Reg(0), number)?;
        return Some((word(|[d]| t2::mov_number(d, number).unwrap_or_default()), smallvec![]));
    }
    let mut operations = [Add, Sub, And, Or, Xor].into_iter().filter(|_| s.ty(arm) == Type::Int);
    if let Some((op, args)) = operations.find_map(|op| Some((op, s.sole(arm, op)?))) {
        return Some(arithmetic::binary(s, op, args)).filter(|(_, uses)| uses.len() < 3);
    }
    let negated = s.local_unary(arm, Unary::Neg).filter(|_| s.ty(arm) == Type::Int)?;
    Some(arithmetic::unary(s, arm, Unary::Neg, negated))
}

pub fn choose(s: &mut Selector<'_>, value: Value, when: Condition, of: Pair, [yes, no]: Pair) {
    let (ty, holds) = (s.ty(value), cond(when, s.ty(of[0])));
    let has_flags = s.has_flags_of(when, of);
    let (cond, first, (template, mut uses)) = match (recipe(s, yes), recipe(s, no)) {
        (Some(pattern), _) => (holds, no, pattern),
        (None, Some(pattern)) => (holds.inverse(), yes, pattern),
        (None, None) => {
            let copy = word(|[d, m]| match ty.is_float() {
                true => t2::float_unary(FloatUnary::Vmov, precision(ty), d, m),
                false => t2::mov(d, m),
            });
            // The result can take the register of an arm that ends here.
            match s.is_used_once(yes) && !s.is_used_once(no) {
                true => (holds.inverse(), yes, (copy, smallvec![s.value(no)])),
                false => (holds, no, (copy, smallvec![s.value(yes)])),
            }
        }
    };
    // A constant of its own can be overwritten.
    let own = s.integer(first).and_then(|_| recipe(s, first));
    if has_flags {
        s.sets_flags_for_next();
    }
    let start = match own {
        Some((template, _)) => s.compute(ty, template, &[]),
        None => s.value(first),
    };
    if has_flags {
        s.sets_flags_for_next();
    } else {
        compare(s, when, of).into_iter().for_each(|inst| s.push(inst).serves_next = true);
    }
    uses.insert(0, start);
    let result = s.result(value);
    s.push(guarded(cond, result, (template, uses)));
}

/// The result is the first operand, or if the condition holds what the template makes of the others.
pub fn guarded(cond: Cond, result: VReg, (template, uses): Pattern) -> Inst {
    let op = Op::Guarded(t2::if_then(cond, &[]), template);
    Inst { overlap: Overlap::First, is_pure: true, ..Inst::new(op, Some(result), &uses) }
}
