//! Places the data that lies among the code: tables after their jumps, and literals after their loads.
//!
//! Both go by the most bytes that each item can come to take, so branches may grow afterwards. Whoever
//! reads the code can tell the data: a literal is loaded before it is met, and a table ends where its
//! last entry leads.

use crate::backend::assembler::{Assembler, Fixup, Item, Kind, Label, Literal};
use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;
use ibrik_arch::thumb2::encode::{self as t2, Branch, register_at};
use ibrik_runtime_core::Map;

/// The offsets of the shortest loads of a literal are below this.
pub const REACH: u32 = 1024;

/// What a pool keeps in hand: for the jump over it, its alignment, and one more literal.
const MARGIN: u32 = 24;

/// An entry of a table reaches past this many items, with their literals.
const TABLE_REACH: usize = 6000;

pub fn place(asm: &mut Assembler) {
    finish_tables(asm);
    place_literals(asm);
    narrow_tables(&mut asm.items);
}

fn jump(to: Label, position: u32) -> Item {
    Item::new(Kind::Jump(to), Branch::Narrow(None).opcode().into(), position)
}

fn is_case(item: &Item) -> bool {
    matches!(item.kind, Kind::Case(_))
}

/// Where each item starts, and the last ends, if all are as long as they can be.
fn longest_offsets(items: &[Item]) -> Vec<u32> {
    let bytes = |item: &Item| match item.kind {
        Kind::Label(_) => 0,
        Kind::Case(_) | Kind::Align => 2,
        // With a comparison in the place of `cbz`, or over a far jump.
        Kind::Branch(_) => 6 + 2 * u32::from(items.len() > 100_000),
        Kind::Plain if !t2::is_wide(item.word.bits) => 2,
        _ => 4,
    };
    let ends = items.iter().scan(0, |at, item| {
        *at += bytes(item);
        Some(*at)
    });
    [0].into_iter().chain(ends).collect()
}

/// The index of each label's item.
fn places(items: &[Item]) -> Map<u32, usize> {
    let place = |(at, item): (usize, &Item)| match item.kind {
        Kind::Label(label) => Some((label.0, at)),
        _ => None,
    };
    items.iter().enumerate().filter_map(place).collect()
}

/// Gives each table its last entry, and a jump for each label that no entry can reach.
fn finish_tables(asm: &mut Assembler) {
    if !asm.items.iter().any(is_case) {
        return;
    }
    let items = take(&mut asm.items);
    let (places, mut at) = (places(&items), 0);
    for run in items.chunk_by(|a, b| is_case(a) == is_case(b)) {
        at += run.len();
        if !is_case(&run[0]) {
            asm.items.extend(run);
            continue;
        }
        let (mut relays, end) = (Vec::<(Label, Label)>::new(), asm.label());
        for &item in run {
            let Kind::Case(mut to) = item.kind else { continue };
            if !(at..at + TABLE_REACH.saturating_sub(run.len())).contains(&places[&to.0]) {
                let known = relays.iter().find(|relay| relay.1 == to).copied();
                to = known.unwrap_or_else(|| *relays.push_mut((asm.label(), to))).0;
            }
            asm.items.push(Item { kind: Kind::Case(to), ..item });
        }
        // An even number of entries keeps the code aligned if they become bytes.
        let last = Item { kind: Kind::Case(end), ..run[0] };
        asm.items.extend(vec![last; 2 - run.len() % 2]);
        asm.items.push(Item::label(end));
        for (relay, to) in relays {
            asm.items.extend([Item::label(relay), jump(to, last.position)]);
        }
    }
}

fn narrow_tables(items: &mut [Item]) {
    if !items.iter().any(is_case) {
        return;
    }
    let (places, offsets) = (places(items), longest_offsets(items));
    for start in 1..items.len() {
        let length = items[start..].iter().take_while(|it| is_case(it)).count();
        let is_near = |item: &Item| match item.kind {
            Kind::Case(to) => offsets[places[&to.0]] - offsets[start] - length as u32 <= 2 * 255,
            _ => false,
        };
        if length > 0 && !is_case(&items[start - 1]) && items[start..][..length].iter().all(is_near)
        {
            let jump = &mut items[start - 1].word.bits;
            *jump = t2::table_branch(1, register_at(*jump, 0));
            items[start..][..length].iter_mut().for_each(|entry| entry.word.bits = 1);
        }
    }
}

/// The literals that have been loaded and not yet placed.
#[derive(Default)]
struct Pool {
    entries: Vec<(Literal, Label, u32)>,
    bytes: u32,
    /// The last offset at which it may start.
    deadline: Option<u32>,
}

impl Pool {
    fn add(&mut self, asm: &mut Assembler, literal: Literal, load: u32) -> Label {
        let known = self.entries.iter().find(|entry| entry.0 == literal).copied();
        let (_, label, offset) = known.unwrap_or_else(|| {
            let offset = self.bytes;
            self.bytes += 4 * literal.words().len() as u32;
            *self.entries.push_mut((literal, asm.label(), offset))
        });
        let last = (load + REACH - MARGIN).saturating_sub(offset);
        self.deadline = Some(self.deadline.map_or(last, |earlier| earlier.min(last)));
        label
    }

    fn emit(self, items: &mut Vec<Item>) {
        let position = items.last().map_or(0, |item| item.position);
        items.push(Item::new(Kind::Align, 0.into(), position));
        for (literal, label, _) in self.entries {
            items.push(Item::label(label));
            items.extend(literal.words().into_iter().map(|it| Item::new(Kind::Data, it, position)));
        }
    }
}

/// A pool goes after the last jump within reach. Where there is none, the code jumps over it.
fn place_literals(asm: &mut Assembler) {
    let literals = take(&mut asm.literals).into_iter().map(|(literal, label)| (label.0, literal));
    let (literals, items): (Map<_, _>, _) = (literals.collect(), take(&mut asm.items));
    let offsets = longest_offsets(&items);
    let (mut gaps, mut unreached, mut guarded) = (Vec::new(), Vec::new(), 0);
    for (at, pair) in (1..).zip(items.windows(2)) {
        let guards = t2::if_then_of(pair[0].word.bits).filter(|_| pair[0].kind == Kind::Plain);
        guarded = guards.map_or(usize::saturating_sub(guarded, 1), |(_, count)| count);
        if guarded == 0 && !is_case(&pair[0]) && !is_case(&pair[1]) {
            gaps.push(at);
            unreached.extend(matches!(pair[0].kind, Kind::Jump(_) | Kind::Leave).then_some(at));
        }
    }
    let mut pool = Pool::default();
    for (at, &(mut item)) in items.iter().enumerate() {
        // Whether this is the last of these places that the pool can wait for.
        let is_last = |places: &[usize]| {
            let next = |index: usize| places.get(index + 1).copied().unwrap_or(items.len());
            let is_late = |index| pool.deadline.is_some_and(|last| offsets[next(index)] > last);
            places.binary_search(&at).is_ok_and(is_late)
        };
        if is_last(&unreached) {
            take(&mut pool).emit(&mut asm.items);
        } else if is_last(&gaps) {
            let over = asm.label();
            asm.items.push(jump(over, item.position));
            take(&mut pool).emit(&mut asm.items);
            asm.bind(over);
        }
        if let Some(Fixup::Relative(label)) = &mut item.word.fixup {
            *label = pool.add(asm, literals[&label.0], offsets[at]);
        }
        asm.items.push(item);
    }
    if pool.deadline.is_some() {
        pool.emit(&mut asm.items);
    }
}
