//! Merges neighbouring instructions, and narrows all that can be.
//!
//! Narrow arithmetic sets the flags, so it must be known where they matter. They are read only after
//! an instruction that set them for that reader, and never across a jump or a call.

use super::emit::compare_zero;
use crate::backend::assembler::{Item, Kind};
use alloc::vec::Vec;
use ibrik_arch::thumb2::encode::{
    self as t2, Access, Alu, Branch, Cond, Flags, LR, MultiplyLong, NONE, PC, Reg, SCRATCH_A,
    SETS_FLAGS, SP, register_at,
};

pub fn shorten(items: &mut Vec<Item>) {
    merge_neighbours(items);
    narrow(items);
    join_guards(items);
}

fn is_guard(item: &Item) -> bool {
    item.kind == Kind::Plain && t2::if_then_of(item.word.bits).is_some()
}

fn merge_neighbours(items: &mut Vec<Item>) {
    let mut kept: Vec<Item> = Vec::with_capacity(items.len());
    for &item in items.iter() {
        let merged = match &kept[..] {
            [.., guard, _] if is_guard(guard) => None,
            [.., last] if last.kind == Kind::Plain && last.word.fixup.is_none() => {
                merge(last, &item)
            }
            _ => None,
        };
        kept.pop_if(|_| merged.is_some());
        kept.push(merged.unwrap_or(item));
    }
    *items = kept;
}

fn merge(first: &Item, second: &Item) -> Option<Item> {
    let (a, b) = (first.word.bits, second.word.bits);
    match second.kind {
        Kind::Leave if b == t2::RETURN && a & !0xff == t2::pop_over(LR, 0) => {
            Some(Item { word: t2::pop_over(PC, a & 0xff).into(), ..*second })
        }
        Kind::Plain if second.point.is_none() && second.word.fixup.is_none() => {
            Some(Item { word: pair(a, b).or_else(|| product(a, b))?.into(), ..*first })
        }
        _ => None,
    }
}

/// One `ldrd` or `strd` for two neighbouring words.
fn pair(a: u32, b: u32) -> Option<u32> {
    let base = register_at(a, 16);
    let op = [Access::Ldr, Access::Str]
        .into_iter()
        .find(|&op| [a, b].iter().all(|word| word & !0xffff == t2::memory(op, Reg(0), base, 0)))?;
    let (is_load, [first, second]) = (op == Access::Ldr, [a, b].map(|it| register_at(it, 12)));
    let (regs, offset) = match (a & 0xfff, b & 0xfff) {
        (lower, upper) if lower + 4 == upper => ([first, second], lower),
        (upper, lower) if lower + 4 == upper => ([second, first], lower),
        _ => return None,
    };
    // An access of the return address stays apart, where a debugger looks for it.
    let clashes = is_load && (first == second || first == base) || first.0.max(second.0) >= LR.0;
    (!clashes && offset % 4 == 0 && offset < 1024)
        .then(|| t2::memory_pair(is_load, regs, base, offset))
}

/// A long product, with its upper word where the next instruction moves it.
fn product(a: u32, b: u32) -> Option<u32> {
    let ([n, low, m], high) = ([16, 12, 0].map(|bit| register_at(a, bit)), register_at(b, 8));
    let mut ops = [MultiplyLong::Smull, MultiplyLong::Umull].into_iter();
    let op = ops.find(|&op| a == t2::multiply_long(op, [low, SCRATCH_A], n, m))?;
    let low = if low == high { SCRATCH_A } else { low };
    (b == t2::mov(high, SCRATCH_A)).then(|| t2::multiply_long(op, [low, high], n, m))
}

/// The condition of a branch or an `it`.
fn condition(item: &Item) -> Option<Cond> {
    match (item.kind, Branch::decode(item.word.bits)) {
        (Kind::Branch(_), Some((Branch::Narrow(cond), _))) => cond,
        _ => t2::if_then_of(item.word.bits).filter(|_| is_guard(item)).map(|(cond, _)| cond),
    }
}

/// If the last item compares a register with zero, to no other end than `reader`'s: does without it.
fn drop_comparison(before: &mut Vec<Item>, reader: &mut Item) -> Option<()> {
    let (cond, comparison) = (condition(reader)?, before.last()?);
    let tested = register_at(comparison.word.bits, 16);
    if comparison.kind != Kind::Plain || comparison.word.bits != compare_zero(tested) {
        return None;
    }
    let computes = |item: &Item| {
        let is_alu = item.kind == Kind::Plain && Alu::of(item.word.bits).is_some();
        is_alu && register_at(item.word.bits, 8) == tested
    };
    let is_move = |item: &Item| item.word.bits == t2::mov(tested, register_at(item.word.bits, 0));
    // Arithmetic may overflow, where a comparison with zero cannot.
    let cond = match cond {
        Cond::Eq | Cond::Ne => cond,
        Cond::Lt => Cond::Mi,
        Cond::Ge => Cond::Pl,
        _ => return None,
    };
    match (&mut before[..], cond, reader.kind) {
        ([.., guard, source, _], _, kind)
            if !is_guard(guard) && computes(source) && !is_move(source) =>
        {
            source.word.bits |= SETS_FLAGS;
            reader.word.bits = match kind {
                Kind::Plain => t2::if_then(cond, &[]),
                _ => Branch::Narrow(Some(cond)).opcode(),
            };
        }
        (_, Cond::Eq | Cond::Ne, Kind::Branch(_)) if tested.0 < 8 => {
            reader.word.bits = Branch::Zero(cond == Cond::Ne, tested).opcode();
        }
        _ => return None,
    }
    before.pop().map(|_| ())
}

/// Works backwards, to know whether the flags are live.
fn narrow(items: &mut Vec<Item>) {
    let (mut done, mut are_live) = (Vec::with_capacity(items.len()), false);
    while let Some(mut item) = items.pop() {
        if !are_live {
            drop_comparison(items, &mut item);
        }
        let (wide, op) = (without_scratch(item.word.bits), Alu::of(item.word.bits));
        if item.kind == Kind::Plain && t2::is_wide(wide) {
            let flags = match are_live {
                _ if items.last().is_some_and(is_guard) => Flags::Guarding,
                true => Flags::Live,
                false => Flags::Dead,
            };
            item.word.bits = t2::narrow(wide, flags).unwrap_or(wide);
        }
        are_live = match item.kind {
            Kind::Label(_) => are_live,
            Kind::Plain if matches!(op, Some(Alu::Adc | Alu::Sbc)) => true,
            Kind::Plain if op.is_some() && wide & SETS_FLAGS != 0 => false,
            Kind::Plain if wide == t2::FLOAT_FLAGS || wide == t2::compare_any(SP, SCRATCH_A) => {
                false
            }
            Kind::Plain => are_live || is_guard(&item),
            _ => condition(&item).is_some(),
        };
        done.push(item);
    }
    items.extend(done.into_iter().rev());
}

/// `tst` for an `ands` whose result goes to scratch.
fn without_scratch(word: u32) -> u32 {
    let is_test = Alu::of(word) == Some(Alu::And) && word & SETS_FLAGS != 0;
    if is_test && register_at(word, 8) == SCRATCH_A { word | u32::from(NONE.0) << 8 } else { word }
}

/// Makes one `it` of those that follow each other.
fn join_guards(items: &mut Vec<Item>) {
    let mut kept: Vec<Item> = Vec::with_capacity(items.len());
    // The latest `it`, its condition, and what it says of each instruction after its first.
    let mut open: Option<(usize, Cond, Vec<bool>)> = None;
    for &item in items.iter() {
        match (condition(&item).filter(|_| is_guard(&item)), &mut open) {
            (Some(next), Some((at, cond, then)))
                if *at + 2 + then.len() == kept.len()
                    && then.len() < 3
                    && [*cond, cond.inverse()].contains(&next) =>
            {
                then.push(next == *cond);
                kept[*at].word.bits = t2::if_then(*cond, then);
                continue;
            }
            (Some(cond), _) => open = Some((kept.len(), cond, Vec::new())),
            (None, _) => {}
        }
        kept.push(item);
    }
    *items = kept;
}
