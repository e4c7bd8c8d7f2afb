//! Fills delay slots.
//!
//! The best filler is an earlier instruction that the transfer does not depend on. Failing that, a
//! branch takes an instruction from after it, or a copy of its target's first, if that does no harm on
//! the other way. A null check is never moved.

use crate::backend::assembler::{Assembler, Fixup, Item, Kind, Label, Word};
use crate::backend::output::Symbol;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_image::kernel::Stub;

/// How many instructions away a filler is looked for.
const REACH: usize = 4;
/// How many instructions are followed to see that a register is dead.
const LOOK_AHEAD: u32 = 24;

/// Sets of what instructions touch: the 32 general registers, the 32 floating-point ones, and these.
type Set = u128;
const MEMORY: Set = 1 << 64;
const HI_LO: Set = 1 << 65;
const CONDITION: Set = 1 << 66;
const SP: Set = 1 << 29;
const RA: Set = 1 << 31;
const THREAD: Set = 1 << 23;
/// What no call destroys.
const PINNED: Set = 1 << 22 | THREAD | SP | MEMORY;
const STUB_ARGUMENTS: Set = 0b11 << 24;
/// What a call or a return may pass on: results and arguments too.
const PASSED: Set = PINNED | 0xffc | 1 << 32 | 0xff << 44;

#[derive(Clone, Copy)]
struct Effects {
    reads: Set,
    writes: Set,
}

impl Effects {
    const NONE: Effects = Effects { reads: 0, writes: 0 };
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

    fn and(self, other: Effects) -> Effects {
        Effects { reads: self.reads | other.reads, writes: self.writes | other.writes }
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

/// What it writes, if it may run where it need not: it is no store, and no load that can trap.
fn speculable(item: &Item) -> Option<Set> {
    let Effects { reads, writes } = movable(item)?;
    let is_safe = reads & MEMORY == 0 || reads == MEMORY | SP || reads == MEMORY | THREAD;
    (writes & MEMORY == 0 && is_safe).then_some(writes)
}

fn has_empty_slot(item: &Item) -> bool {
    !matches!(item.kind, Kind::Label(_) | Kind::Plain | Kind::Data) && item.delay == Word::default()
}

pub fn fill(asm: &mut Assembler) {
    fill_from_before(asm);
    // A loop's branch is likely to be taken, and any other is not.
    fill_from_targets(asm, |at, first| first < at);
    fill_from_after(asm);
    fill_from_targets(asm, |_, _| true);
}

fn fill_from_before(asm: &mut Assembler) {
    let mut items: Vec<Item> = Vec::with_capacity(asm.items.len());
    for mut item in core::mem::take(&mut asm.items) {
        if has_empty_slot(&item) {
            let mut passed = Effects::of(item.word.bits);
            for at in (0..items.len()).rev().take(REACH) {
                let Some(effects) = movable(&items[at]) else { break };
                if effects.commutes_with(passed) {
                    item.delay = items.remove(at).word;
                    break;
                }
                passed = passed.and(effects);
            }
        }
        items.push(item);
    }
    asm.items = items;
}

/// The code, for following its paths.
struct Paths<'a> {
    asm: &'a Assembler,
    /// The index of each label's item.
    places: Vec<usize>,
}

impl Paths<'_> {
    fn new(asm: &Assembler) -> Paths<'_> {
        let mut places = vec![0; asm.label_count()];
        for (at, item) in asm.items.iter().enumerate() {
            if let Kind::Label(label) = item.kind {
                places[label.0 as usize] = at;
            }
        }
        Paths { asm, places }
    }

    /// Whether every path from `at` overwrites or abandons `set` before it reads any of it.
    fn is_dead(&self, mut at: usize, mut set: Set, budget: &mut u32) -> bool {
        while let (Some(item), Some(left)) = (self.asm.items.get(at), budget.checked_sub(1)) {
            (at, *budget) = (at + 1, left);
            for effects in [item.word, item.delay].map(|word| Effects::of(word.bits)) {
                if set & effects.reads != 0 {
                    return false;
                }
                set &= !effects.writes;
            }
            // What a callee that keeps the other registers reads. The collector reads the roots.
            let taken = match item.word.fixup {
                Some(Fixup::Symbol(_, Symbol::Stub(stub), _)) if stub != Stub::CacheMiss => {
                    Some(PINNED | STUB_ARGUMENTS | Set::from(self.asm.roots(item)))
                }
                Some(Fixup::Symbol(_, Symbol::Service(service), _)) => {
                    service.is_leaf().then_some(PASSED)
                }
                _ => None,
            };
            let place = |label: Label| self.places[label.0 as usize];
            match item.kind {
                _ if set == 0 => return true,
                Kind::Call if taken.is_some_and(|taken| set & taken == 0) => {}
                Kind::Call => return taken.is_none() && set & PASSED == 0,
                Kind::Leave if item.word.bits >> 21 == 31 => return set & (PASSED | RA) == 0,
                Kind::Leave | Kind::Data => return false,
                Kind::Jump(to) => at = place(to),
                Kind::Branch(to) if !self.is_dead(place(to), set, budget) => return false,
                _ => {}
            }
        }
        false
    }

    /// Whether the item at `filler` may also run on the way to `other_way`.
    fn is_harmless(&self, filler: usize, other_way: usize) -> bool {
        speculable(&self.asm.items[filler])
            .is_some_and(|writes| self.is_dead(other_way, writes, &mut { LOOK_AHEAD }))
    }

    /// One of the next few instructions, for the slot of the branch at `at`.
    fn filler_after(&self, at: usize) -> Option<usize> {
        let items = &self.asm.items;
        let Kind::Branch(to) = items[at].kind else { return None };
        let mut passed = Effects::NONE;
        let following = (at + 1..items.len()).take_while(|&next| items[next].kind == Kind::Plain);
        following.take(REACH).find(|&next| {
            let effects = Effects::of(items[next].word.bits);
            let is_free = effects.commutes_with(passed);
            passed = passed.and(effects);
            is_free && self.is_harmless(next, self.places[to.0 as usize])
        })
    }

    /// The first instruction at the target of the transfer at `at`, if its slot may have a copy.
    fn filler_at_target(&self, at: usize) -> Option<usize> {
        let items = &self.asm.items;
        let (Kind::Jump(to) | Kind::Branch(to)) = items[at].kind else { return None };
        let mut following = self.places[to.0 as usize]..items.len();
        let first = following.find(|&first| !matches!(items[first].kind, Kind::Label(_)))?;
        let may_run = match items[at].kind {
            Kind::Jump(_) => movable(&items[first]).is_some(),
            _ => self.is_harmless(first, at + 1),
        };
        may_run.then_some(first)
    }
}

fn fill_from_after(asm: &mut Assembler) {
    let mut places = Paths::new(asm).places;
    let mut is_moved = vec![false; asm.items.len()];
    for at in 0..asm.items.len() {
        let paths = Paths { asm, places };
        let filler = has_empty_slot(&asm.items[at]).then(|| paths.filler_after(at)).flatten();
        places = paths.places;
        if let Some(filler) = filler {
            asm.items[at].delay = core::mem::take(&mut asm.items[filler].word);
            is_moved[filler] = true;
        }
    }
    let mut is_moved = is_moved.into_iter();
    asm.items.retain(|_| is_moved.next() == Some(false));
}

/// `is_wanted` gets the indices of the transfer and of its filler.
fn fill_from_targets(asm: &mut Assembler, is_wanted: fn(usize, usize) -> bool) {
    let paths = Paths::new(asm);
    let empty = (0..asm.items.len()).filter(|&at| has_empty_slot(&asm.items[at]));
    let fillers: Vec<_> = empty
        .filter_map(|at| Some((at, paths.filler_at_target(at)?)))
        .filter(|&(at, first)| is_wanted(at, first))
        .collect();
    let mut labels_after: Vec<Option<Label>> = vec![None; asm.items.len()];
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
