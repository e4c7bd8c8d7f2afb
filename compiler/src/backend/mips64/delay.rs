//! Fills delay slots.
//!
//! The best filler is an earlier instruction that the transfer does not depend on. Failing that, a
//! branch takes the instruction after it, or a copy of its target's first, if that does no harm on
//! the other way. A null check is never moved.

use crate::backend::assembler::{Assembler, Fixup, Item, Kind, Label, Word};
use crate::backend::output::Symbol;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_image::kernel::Stub;

/// How many instructions back a filler is looked for.
const LOOK_BACK: usize = 4;
/// How many instructions are followed to see that a register is dead.
const LOOK_AHEAD: u32 = 24;

/// Sets of what instructions touch: the 32 general registers, the 32 floating-point ones, and these.
type Set = u128;
const MEMORY: Set = 1 << 64;
const HI_LO: Set = 1 << 65;
const CONDITION: Set = 1 << 66;
const SP: Set = 1 << 29;
const RA: Set = 1 << 31;
/// What a call or a return may pass on: results, arguments, and what no call destroys.
const PASSED: Set = 0xffc | 0xc0_0000 | SP | 1 << 32 | 0xff << 44 | MEMORY;

#[derive(Clone, Copy)]
struct Effects {
    reads: Set,
    writes: Set,
}

impl Effects {
    /// Of an instruction that nothing may pass.
    const BARRIER: Effects = Effects { reads: Set::MAX, writes: Set::MAX };

    fn of(word: u32) -> Effects {
        let field = |at: u32| (1 as Set) << (word >> at & 31);
        let (s, t, d) = (field(21), field(16), field(11));
        let (ft, fs, fd) = (t << 32, d << 32, field(6) << 32);
        let (reads, writes) = match (word >> 26, word & 63) {
            (0, 0x0d | 0x0f) => return Effects::BARRIER, // break, sync
            (0, 0x01) => (s | d | CONDITION, d),         // movf, movt
            (0, 0x0a | 0x0b) => (s | t | d, d),          // movz, movn
            (0, 0x10 | 0x12) => (HI_LO, d),
            (0, 0x18..=0x1f) => (s | t, HI_LO),
            (0, 0x00..=0x03 | 0x38..) => (t, d), // shifts by a constant
            (0, _) => (s | t, d),                // also jr and jalr
            (0x01 | 0x06 | 0x07, _) => (s, 0),   // branches on a sign
            (0x02, _) => (0, 0),
            (0x03, _) => (0, RA),
            (0x04 | 0x05, _) => (s | t, 0),
            (0x08..=0x0f | 0x19, _) => (s, t),
            (0x11, function) => match (word >> 21 & 31, function) {
                (0 | 1, _) => (fs, t),
                (4 | 5, _) => (t, fs),
                (8, _) => (CONDITION, 0),
                (_, 0x00..=0x03) => (fs | ft, fd),
                (_, 0x11) => (fs | fd | CONDITION, fd),
                (_, 0x12 | 0x13) => (fs | fd | t, fd),
                (_, 0x30..) => (fs | ft, CONDITION),
                _ => (fs, fd),
            },
            (0x1c, 0x02) => (s | t, d | HI_LO), // mul
            (0x1c, _) => (s, d),                // clz
            (0x1f, 0..=3) => (s, t),            // ext
            (0x1f, 4..=7) => (s | t, t),        // ins
            (0x1f, _) => (t, d),
            (0x20 | 0x21 | 0x23..=0x25 | 0x37, _) => (s | MEMORY, t),
            (0x1a | 0x1b | 0x22 | 0x26, _) => (s | t | MEMORY, t), // parts of a word
            (0x31 | 0x35, _) => (s | MEMORY, ft),
            (0x28..=0x2e | 0x3f, _) => (s | t, MEMORY),
            (0x39 | 0x3d, _) => (s | ft, MEMORY),
            _ => return Effects::BARRIER,
        };
        Effects { reads: reads & !1, writes: writes & !1 }
    }

    fn commutes_with(self, other: Effects) -> bool {
        self.writes & (other.reads | other.writes) == 0 && self.reads & other.writes == 0
    }
}

/// Its effects, if it may go into a delay slot.
fn movable(item: &Item) -> Option<Effects> {
    let is_plain = item.kind == Kind::Plain && item.point.is_none();
    is_plain.then(|| Effects::of(item.word.bits)).filter(|effects| effects.writes != Set::MAX)
}

/// What it writes, if it may run where it need not: it is no store, and loads only from the stack.
fn speculable(item: &Item) -> Option<Set> {
    let Effects { reads, writes } = movable(item)?;
    (writes & MEMORY == 0 && (reads & MEMORY == 0 || reads == MEMORY | SP)).then_some(writes)
}

fn has_empty_slot(item: &Item) -> bool {
    !matches!(item.kind, Kind::Label(_) | Kind::Plain | Kind::Data) && item.delay == Word::default()
}

pub fn fill(asm: &mut Assembler) {
    fill_from_before(asm);
    fill_from_after(asm);
    fill_from_targets(asm);
}

fn fill_from_before(asm: &mut Assembler) {
    let mut items: Vec<Item> = Vec::with_capacity(asm.items.len());
    for mut item in core::mem::take(&mut asm.items) {
        if has_empty_slot(&item) {
            let mut passed = Effects::of(item.word.bits);
            for at in (0..items.len()).rev().take(LOOK_BACK) {
                let Some(effects) = movable(&items[at]) else { break };
                if effects.commutes_with(passed) {
                    item.delay = items.remove(at).word;
                    break;
                }
                passed.reads |= effects.reads;
                passed.writes |= effects.writes;
            }
        }
        items.push(item);
    }
    asm.items = items;
}

/// The index of each label's item.
fn places(asm: &Assembler) -> Vec<usize> {
    let mut places = vec![0; asm.label_count()];
    for (at, item) in asm.items.iter().enumerate() {
        if let Kind::Label(label) = item.kind {
            places[label.0 as usize] = at;
        }
    }
    places
}

/// Whether every path from `at` overwrites or abandons `set` before it reads any of it.
fn is_dead(
    items: &[Item],
    places: &[usize],
    mut at: usize,
    mut set: Set,
    budget: &mut u32,
) -> bool {
    while let (Some(item), Some(left)) = (items.get(at), budget.checked_sub(1)) {
        (at, *budget) = (at + 1, left);
        for effects in [item.word, item.delay].map(|word| Effects::of(word.bits)) {
            if set & effects.reads != 0 {
                return false;
            }
            set &= !effects.writes;
        }
        // These keep registers, and the collector reads those that hold references.
        let keeps_registers = match item.word.fixup {
            Some(Fixup::Symbol(_, Symbol::Stub(stub), _)) => stub != Stub::CacheMiss,
            Some(Fixup::Symbol(_, Symbol::Service(service), _)) => service.is_leaf(),
            _ => false,
        };
        match item.kind {
            _ if set == 0 => return true,
            Kind::Call if keeps_registers => return set & !(1 << 1) == 0,
            Kind::Call => return set & PASSED == 0,
            Kind::Leave if item.word.bits >> 21 == 31 => return set & (PASSED | RA) == 0,
            Kind::Leave | Kind::Data => return false,
            Kind::Jump(to) => at = places[to.0 as usize],
            Kind::Branch(to) if !is_dead(items, places, places[to.0 as usize], set, budget) => {
                return false;
            }
            _ => {}
        }
    }
    false
}

fn fill_from_after(asm: &mut Assembler) {
    let (places, items) = (places(asm), &mut asm.items);
    let mut is_moved = vec![false; items.len()];
    for at in 1..items.len() {
        if let Kind::Branch(to) = items[at - 1].kind
            && has_empty_slot(&items[at - 1])
            && let Some(writes) = speculable(&items[at])
            && is_dead(items, &places, places[to.0 as usize], writes, &mut { LOOK_AHEAD })
        {
            items[at - 1].delay = core::mem::take(&mut items[at].word);
            is_moved[at] = true;
        }
    }
    let mut is_moved = is_moved.into_iter();
    items.retain(|_| is_moved.next() == Some(false));
}

fn fill_from_targets(asm: &mut Assembler) {
    let (places, items) = (places(asm), &asm.items);
    let filler = |at: usize| {
        let (Kind::Jump(to) | Kind::Branch(to)) = items[at].kind else { return None };
        let mut following = places[to.0 as usize]..items.len();
        let first = following.find(|&first| !matches!(items[first].kind, Kind::Label(_)))?;
        let may_run = match items[at].kind {
            Kind::Jump(_) => movable(&items[first]).is_some(),
            // Only a loop's branch is likely to be taken.
            _ => {
                first < at
                    && is_dead(items, &places, at + 1, speculable(&items[first])?, &mut {
                        LOOK_AHEAD
                    })
            }
        };
        may_run.then_some((at, first))
    };
    let fillers: Vec<_> =
        (0..items.len()).filter(|&at| has_empty_slot(&items[at])).filter_map(filler).collect();
    let mut labels_after: Vec<Option<Label>> = vec![None; items.len()];
    for (at, first) in fillers {
        let after = *labels_after[first].get_or_insert_with(|| asm.label());
        asm.items[at].delay = asm.items[first].word;
        if let Kind::Jump(to) | Kind::Branch(to) = &mut asm.items[at].kind {
            *to = after;
        }
    }
    let items = core::mem::take(&mut asm.items).into_iter().zip(labels_after);
    asm.items =
        items.flat_map(|(item, label)| [Some(item), label.map(Item::label)]).flatten().collect();
}
