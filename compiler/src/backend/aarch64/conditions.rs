//! Patterns for branches and selects.

use super::arithmetic::{Pattern, arith, logic};
use super::{ZERO, width, word};
use crate::backend::mir::{Inst, Op, VReg};
use crate::backend::select::Selector;
use crate::backend::target::Pair;
use crate::ir::{Binary, Condition, Unary, Value};
use ibrik_arch::aarch64::encode::{self as a64, Arith, Cond, Logic, Select, ZR};
use smallvec::smallvec;

pub fn test(s: &mut Selector<'_>, when: Condition, left: Value, right: Option<Value>) -> Inst {
    let ty = s.ty(left);
    if !ty.is_float() && right.is_none_or(|right| s.is_zero(right)) {
        let bit = |(source, mask): (Value, i64)| {
            let mask = mask as u64 & u64::MAX >> (64 - ty.bits());
            mask.is_power_of_two().then(|| (source, mask.ilog2()))
        };
        let is_set = matches!(when, Condition::Ne | Condition::Above | Condition::Lt);
        if s.is_latest_exchange(left) && matches!(when, Condition::Eq | Condition::Ne) {
            let cond = if is_set { Cond::Eq } else { Cond::Ne };
            return Inst::new(Op::Branch(word(|[]| a64::b_cond(cond, 0))), None, &[]);
        }
        let tested = match when {
            Condition::Lt | Condition::Ge => Some((left, Some(ty.bits() - 1))),
            Condition::Eq | Condition::Ne | Condition::Above | Condition::BelowOrEqual => {
                let masked = s.with_constant(left, Binary::And).and_then(bit);
                Some(masked.map_or((left, None), |(source, bit)| (source, Some(bit))))
            }
            _ => None,
        };
        if let Some((source, bit)) = tested {
            let branch = word(|[t]| match bit {
                Some(bit) => a64::tbz(is_set, t, bit, 0),
                None => a64::cbz(is_set, width(ty), t, 0),
            });
            return Inst::new(Op::Branch(branch), None, &[s.value(source)]);
        }
    }
    let cond = compare(s, when, left, right.expect("zero alone is only tested for equality"));
    Inst::new(Op::Branch(word(|[]| a64::b_cond(cond, 0))), None, &[])
}

/// Sets the flags, and returns what to ask of them.
fn compare(s: &mut Selector<'_>, when: Condition, left: Value, right: Value) -> Cond {
    let (w, is_float) = (width(s.ty(left)), s.ty(left).is_float());
    let masked = s.sole(left, Binary::And).filter(|_| s.is_zero(right));
    if is_float && s.is_zero(right) {
        let left = s.value(left);
        s.effect(word(|[n]| a64::fcmp(w, n, None)), None, &[left]);
    } else if is_float {
        let uses = [s.value(left), s.value(right)];
        s.effect(word(|[n, m]| a64::fcmp(w, n, Some(m))), None, &uses);
    } else {
        let (template, mut uses): Pattern = match (masked, when) {
            (Some(args), Condition::Eq | Condition::Ne) => logic(s, Logic::Ands, args),
            _ => arith(s, Arith::Subs, left, right),
        };
        uses.insert(0, VReg::pin(ZR.0)); // in the place of the result
        s.effect(template, None, &uses);
    }
    // After `fcmp`, unordered sets C and V alone.
    match when {
        Condition::Eq => Cond::Eq,
        Condition::Ne => Cond::Ne,
        Condition::Lt if is_float => Cond::Mi,
        Condition::Le if is_float => Cond::Ls,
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

/// `sum + 1` if the condition holds, else `sum`.
pub fn count(s: &mut Selector<'_>, sum: Value, when: Condition, of: Pair) -> Pattern {
    let (w, cond) = (width(s.ty(sum)), compare(s, when, of[0], of[1]).inverse());
    s.sets_flags_for_next();
    (word(|[d, n]| a64::select(Select::Csinc, w, d, n, n, cond)), smallvec![s.value(sum)])
}

pub fn choose(s: &mut Selector<'_>, value: Value, when: Condition, of: Pair, [yes, no]: Pair) {
    let (w, cond) = (width(s.ty(value)), compare(s, when, of[0], of[1]));
    s.sets_flags_for_next();
    if s.ty(value).is_float() {
        let uses = [s.value(yes), s.value(no)];
        s.define(value, word(|[d, n, m]| a64::fcsel(w, d, n, m, cond)), &uses);
        return;
    }
    // The instruction can add one to its second operand, invert it, or negate it.
    let altered = |arm: Value| match (s.integer(arm), s.sole(arm, Binary::Add)) {
        (Some(1), _) => Some((Select::Csinc, None)),
        (Some(-1), _) => Some((Select::Csinv, None)),
        (_, Some([source, one])) if s.integer(one) == Some(1) => {
            Some((Select::Csinc, Some(source)))
        }
        _ => Some((Select::Csneg, Some(s.local_unary(arm, Unary::Neg)?))),
    };
    let (cond, first, (op, second)) = match (altered(no), altered(yes)) {
        (Some(second), _) => (cond, yes, second),
        (None, Some(second)) => (cond.inverse(), no, second),
        (None, None) => (cond, yes, (Select::Csel, Some(no))),
    };
    let uses = [s.bits(first), second.map_or(ZERO, |second| s.bits(second))];
    s.define(value, word(|[d, n, m]| a64::select(op, w, d, n, m, cond)), &uses);
}
