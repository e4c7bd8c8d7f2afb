//! Instructions with labels, until their offsets are known.
//!
//! Each [`Item`] keeps its point and its delay slot with it, so a target's last improvements can
//! move and merge items without looking after any table. Literals follow the code.

use super::output::{Guard, MachineCode, Point, Relocation, RelocationKind, Symbol};
use super::target::Target;
use crate::CompileError;
use crate::view::Assumption;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_runtime_core::Map;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// What is still missing from a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixup {
    Symbol(RelocationKind, Symbol, i32),
    /// The address of a label.
    Absolute(RelocationKind, Label),
    /// The distance to a label.
    Relative(Label),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub bits: u32,
    pub fixup: Option<Fixup>,
}

impl Word {
    pub const fn with(bits: u32, fixup: Fixup) -> Word {
        Word { bits, fixup: Some(fixup) }
    }
}

impl From<u32> for Word {
    fn from(bits: u32) -> Word {
        Word { bits, fixup: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Label(Label),
    Plain,
    Data,
    Jump(Label),
    /// A conditional branch.
    Branch(Label),
    Call,
    /// A return, or a jump to somewhere that no label names.
    Leave,
    /// An entry of a table that follows its jump: the halfwords from the table's start to the label.
    /// Its word is its size.
    Case(Label),
    /// Padding up to a multiple of 4, which is never run.
    Align,
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub kind: Kind,
    pub word: Word,
    /// What follows a transfer of control, on a target with delay slots. Zero does nothing there.
    pub delay: Word,
    /// The point whose address is just after this item.
    pub point: Option<u32>,
    /// For a branch that is a guard: the index of its assumption.
    pub guard: Option<u32>,
    pub position: u32,
}

impl Item {
    pub fn label(label: Label) -> Item {
        Item::new(Kind::Label(label), Word::default(), 0)
    }

    pub fn new(kind: Kind, word: Word, position: u32) -> Item {
        Item { kind, word, delay: Word::default(), point: None, guard: None, position }
    }

    /// Its size, if it lies at `offset`.
    fn bytes(&self, target: &dyn Target, offset: u32) -> u32 {
        match self.kind {
            Kind::Label(_) => 0,
            Kind::Data => 4,
            Kind::Case(_) => self.word.bits,
            Kind::Align => offset.wrapping_neg() % 4,
            Kind::Plain => target.in_memory(self.word.bits).1,
            _ => target.in_memory(self.word.bits).1 << u32::from(target.has_delay_slots()),
        }
    }

    fn target(&self) -> Option<Label> {
        match (self.kind, self.word.fixup) {
            (Kind::Jump(label) | Kind::Branch(label) | Kind::Case(label), _)
            | (_, Some(Fixup::Absolute(_, label) | Fixup::Relative(label))) => Some(label),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Long(u64),
    Word(u32),
    Address(Symbol, i32),
}

impl Literal {
    pub fn words(self) -> SmallVec<[Word; 2]> {
        match self {
            Literal::Long(bits) => smallvec![(bits as u32).into(), ((bits >> 32) as u32).into()],
            Literal::Word(bits) => smallvec![bits.into()],
            Literal::Address(symbol, addend) => {
                smallvec![Word::with(0, Fixup::Symbol(RelocationKind::Word, symbol, addend))]
            }
        }
    }
}

#[derive(Default)]
pub struct Assembled {
    pub code: MachineCode,
    pub points: Vec<Point>,
    pub guards: Vec<Guard>,
    pub lines: Vec<(u32, u32)>,
    pub statements: Vec<u32>,
}

pub struct Assembler {
    target: &'static dyn Target,
    pub items: Vec<Item>,
    labels: u32,
    /// Each with its landing pad. Offsets are filled in at the end.
    points: Vec<(Point, Option<Label>)>,
    statements: Vec<Label>,
    assumptions: Vec<Assumption>,
    /// Each with its own label first.
    tables: Vec<(Label, Vec<Label>)>,
    /// Those that are still to be placed. A target's last improvements may place them itself.
    pub literals: Vec<(Literal, Label)>,
    literal_labels: Map<Literal, Label>,
    /// The source position of what is emitted next.
    pub position: u32,
}

impl Assembler {
    pub fn new(target: &'static dyn Target) -> Assembler {
        Assembler {
            target,
            items: Vec::new(),
            labels: 0,
            points: Vec::new(),
            statements: Vec::new(),
            assumptions: Vec::new(),
            tables: Vec::new(),
            literals: Vec::new(),
            literal_labels: Map::default(),
            position: 0,
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// Every label's number is below this.
    pub fn label_count(&self) -> usize {
        self.labels as usize
    }

    pub fn bind(&mut self, label: Label) {
        self.items.push(Item::label(label));
    }

    pub fn push(&mut self, kind: Kind, word: impl Into<Word>) {
        self.items.push(Item::new(kind, word.into(), self.position));
    }

    pub fn emit(&mut self, word: impl Into<Word>) {
        self.push(Kind::Plain, word);
    }

    pub fn branch(&mut self, branch: u32, to: Label) {
        self.push(Kind::Branch(to), branch);
    }

    pub fn jump(&mut self, to: Label) {
        self.push(Kind::Jump(to), self.target.jump());
    }

    /// Makes the address after the last instruction a point.
    pub fn point(&mut self, point: Point, pad: Option<Label>) {
        let last = self.items.len() - 1;
        self.items[last].point = Some(self.points.len() as u32);
        self.points.push((point, pad));
    }

    /// Makes a guard of the last instruction, which is the target's idle branch or its inverse.
    pub fn guard(&mut self, assumption: Assumption) {
        let last = self.items.len() - 1;
        self.items[last].guard = Some(self.assumptions.len() as u32);
        self.assumptions.push(assumption);
    }

    /// A place for a debugger to stop.
    pub fn statement(&mut self) {
        let (label, idle) = (self.label(), self.target.registers().scratch_a);
        self.statements.push(label);
        self.bind(label);
        self.target.idle(self, idle);
    }

    /// A table of the labels' addresses, which will follow the code.
    pub fn address_table(&mut self, entries: &[Label]) -> Label {
        let label = self.label();
        self.tables.push((label, entries.into()));
        label
    }

    /// The registers that the collector reads and updates at the item's point.
    pub fn roots(&self, item: &Item) -> u32 {
        item.point.map_or(0, |index| self.points[index as usize].0.reference_registers)
    }

    pub fn literal(&mut self, literal: Literal) -> Label {
        if let Some(&label) = self.literal_labels.get(&literal) {
            return label;
        }
        let label = self.label();
        self.literal_labels.insert(literal, label);
        self.literals.push((literal, label));
        label
    }

    pub fn finish(mut self) -> Result<Assembled, CompileError> {
        for (label, entries) in core::mem::take(&mut self.tables) {
            self.bind(label);
            for entry in entries {
                self.push(Kind::Data, Word::with(0, Fixup::Absolute(RelocationKind::Word, entry)));
            }
        }
        self.straighten();
        self.target.polish(&mut self);
        let offsets = loop {
            let offsets = self.label_offsets();
            if !self.lengthen_branches(&offsets) {
                break offsets;
            }
        };
        self.encode(&offsets)
    }

    /// Removes jumps to the next instruction, turns a branch over a jump into one branch, and drops
    /// the labels that nothing names.
    fn straighten(&mut self) {
        let mut is_named = vec![false; self.label_count()];
        let pads = self.points.iter().filter_map(|(_, pad)| *pad);
        let pads = pads.chain(self.statements.iter().copied());
        for label in self.items.iter().filter_map(Item::target).chain(pads) {
            is_named[label.0 as usize] = true;
        }
        let mut kept: Vec<Item> = Vec::with_capacity(self.items.len());
        for item in &self.items {
            if let Kind::Label(label) = item.kind {
                if !is_named[label.0 as usize] {
                    continue;
                }
                let labels = kept.iter().rev().take_while(|i| matches!(i.kind, Kind::Label(_)));
                let end = kept.len() - labels.count();
                match &mut kept[..end] {
                    [.., last] if last.kind == Kind::Jump(label) => _ = kept.remove(end - 1),
                    [.., branch, Item { kind: Kind::Jump(to), .. }]
                        if branch.kind == Kind::Branch(label) =>
                    {
                        branch.kind = Kind::Branch(*to);
                        branch.word.bits = self.target.inverse(branch.word.bits);
                        kept.remove(end - 1);
                    }
                    _ => {}
                }
            }
            kept.push(*item);
        }
        self.items = kept;
    }

    fn label_offsets(&self) -> Vec<u32> {
        let (mut offsets, mut at) = (vec![0; self.label_count()], 0u32);
        for item in &self.items {
            if let Kind::Label(label) = item.kind {
                offsets[label.0 as usize] = at;
            }
            at += item.bytes(self.target, at);
        }
        for is_long in [false, true] {
            let bytes = 4 << u32::from(is_long);
            for (literal, label) in &self.literals {
                if matches!(literal, Literal::Long(_)) == is_long {
                    offsets[label.0 as usize] = at.next_multiple_of(bytes);
                    at = at.next_multiple_of(bytes) + bytes;
                }
            }
        }
        offsets
    }

    /// Gives a far jump to each branch that does not reach, and a literal of its own to each load
    /// that does not. True if the code grew.
    fn lengthen_branches(&mut self, offsets: &[u32]) -> bool {
        let (target, mut at, mut changed) = (self.target, 0, false);
        let mut items = Vec::with_capacity(self.items.len());
        for mut item in core::mem::take(&mut self.items) {
            let from = at;
            at += item.bytes(target, at);
            let falls_short = |to: Label| {
                let distance = offsets[to.0 as usize] as i32 - from as i32;
                target.displaced(item.word.bits, distance).is_none()
            };
            match item.kind {
                Kind::Jump(to) | Kind::Branch(to)
                    if falls_short(to)
                        && let Some((before, longer)) = target.lengthened(item.word.bits) =>
                {
                    let plain = |word: u32| Item::new(Kind::Plain, word.into(), item.position);
                    items.extend(before.map(plain));
                    items.push(Item { word: longer.into(), ..item });
                    changed = true;
                }
                Kind::Jump(to) if falls_short(to) => {
                    items.push(Item { kind: Kind::Leave, word: target.far_jump(to), ..item });
                }
                Kind::Branch(to) if falls_short(to) => {
                    let over = self.label();
                    item.kind = Kind::Branch(over);
                    item.word.bits = target.inverse(item.word.bits);
                    let far = Item::new(Kind::Leave, target.far_jump(to), item.position);
                    items.extend([item, far, Item::label(over)]);
                    changed = true;
                }
                Kind::Plain
                    if let Some(Fixup::Relative(to)) = item.word.fixup
                        && falls_short(to) =>
                {
                    self.load_nearby(item, to, &mut items);
                    changed = true;
                }
                _ => items.push(item),
            }
        }
        self.items = items;
        changed
    }

    /// Replaces an item that loads the literal at `far`, or that takes the address of a table there.
    fn load_nearby(&mut self, mut item: Item, far: Label, items: &mut Vec<Item>) {
        let (near, over, position) = (self.label(), self.label(), item.position);
        let data = match self.literals.iter().find(|(_, label)| *label == far) {
            Some((literal, _)) => literal.words(),
            None => {
                item.word.bits = self.target.load_in_place_of_address(item.word.bits);
                smallvec![Word::with(0, Fixup::Absolute(RelocationKind::Word, far))]
            }
        };
        item.word.fixup = Some(Fixup::Relative(near));
        let jump = Item::new(Kind::Jump(over), self.target.jump().into(), position);
        items.extend([item, jump, Item::label(near)]);
        items.extend(data.into_iter().map(|word| Item::new(Kind::Data, word, position)));
        items.push(Item::label(over));
    }

    fn encode(self, offsets: &[u32]) -> Result<Assembled, CompileError> {
        let statements = self.statements.iter().map(|label| offsets[label.0 as usize]).collect();
        let mut out = Assembled { statements, ..Assembled::default() };
        let mut points: Vec<_> = self.points.into_iter().map(Some).collect();
        let write =
            |code: &mut MachineCode, word, kind| write(self.target, offsets, code, word, kind);
        let mut table_start = 0;
        for item in &self.items {
            let start = out.code.bytes.len() as u32;
            let bytes = item.bytes(self.target, start);
            let word = match item.kind {
                Kind::Label(_) | Kind::Align => {
                    out.code.bytes.resize((start + bytes) as usize, 0);
                    continue;
                }
                Kind::Case(to) => {
                    let halfwords = (offsets[to.0 as usize] - table_start) / 2;
                    out.code.bytes.extend(&halfwords.to_le_bytes()[..bytes as usize]);
                    continue;
                }
                Kind::Branch(to) if let Some(index) = item.guard => {
                    let [never, idle] = self.target.idle_branch();
                    let distance = offsets[to.0 as usize] as i32 - start as i32;
                    let jump = self.target.displaced(self.target.jump(), distance);
                    let jump = jump.expect("a jump reaches as far as a branch");
                    let [now, word] =
                        if item.word.bits == never { [idle, jump] } else { [jump, idle] };
                    let assumption = self.assumptions[index as usize];
                    out.guards.push(Guard { offset: start, word, assumption });
                    now.into()
                }
                Kind::Jump(to) | Kind::Branch(to) => {
                    Word::with(item.word.bits, Fixup::Relative(to))
                }
                _ => item.word,
            };
            if out.lines.last().is_none_or(|&(_, position)| position != item.position) {
                out.lines.push((start, item.position));
            }
            write(&mut out.code, word, item.kind)?;
            if bytes == 8 {
                write(&mut out.code, item.delay, Kind::Plain)?;
            }
            table_start = start + bytes;
            if let Some((point, pad)) = item.point.and_then(|index| points[index as usize].take()) {
                let handler = pad.map(|pad| offsets[pad.0 as usize]);
                out.points.push(Point { offset: out.code.bytes.len() as u32, handler, ..point });
            }
        }
        let mut literals = self.literals;
        literals.sort_by_key(|(_, label)| offsets[label.0 as usize]);
        for (literal, label) in literals {
            out.code.bytes.resize(offsets[label.0 as usize] as usize, 0);
            literal
                .words()
                .into_iter()
                .try_for_each(|word| write(&mut out.code, word, Kind::Data))?;
        }
        Ok(out)
    }
}

fn write(
    target: &dyn Target,
    offsets: &[u32],
    code: &mut MachineCode,
    Word { mut bits, fixup }: Word,
    kind: Kind,
) -> Result<(), CompileError> {
    let offset = code.bytes.len() as u32;
    let mut relocate =
        |kind, symbol, addend| code.relocations.push(Relocation { offset, kind, symbol, addend });
    match fixup {
        None => {}
        Some(Fixup::Symbol(kind, symbol, addend)) => relocate(kind, symbol, addend),
        Some(Fixup::Absolute(kind, to)) => {
            relocate(kind, Symbol::Own, offsets[to.0 as usize] as i32)
        }
        Some(Fixup::Relative(to)) => {
            let displaced = target.displaced(bits, offsets[to.0 as usize] as i32 - offset as i32);
            bits =
                displaced.ok_or(CompileError::TooLarge("a jump cannot reach across its code"))?;
        }
    }
    let (bits, bytes) = if kind == Kind::Data { (bits, 4) } else { target.in_memory(bits) };
    code.bytes.extend(&bits.to_le_bytes()[..bytes as usize]);
    Ok(())
}
