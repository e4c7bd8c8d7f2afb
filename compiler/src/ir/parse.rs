//! Reads the IR back from the text that [`super::print`] makes. A comment runs from `;` to the end of
//! its line.
//!
//! Only the printer knows how anything is spelled: a word is read by finding what prints as it. The
//! text has no positions and no facts, which the passes work out again, and no vector loops.

use super::print::snake;
use super::*;
use crate::backend::output::Home;
use crate::view::{Assumption, SelectorId};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Debug;
use core::str::FromStr;
use ibrik_classfile::NanOrder;
use ibrik_image::Address;
use ibrik_image::kernel::Service;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

/// Larger numbers of values and blocks are refused, since each up to them takes room.
const MAX_ID: u32 = 1 << 20;

const TYPES: [Type; 5] = [Type::Int, Type::Long, Type::Float, Type::Double, Type::Reference];
const ORDERS: [MemoryOrder; 4] =
    [MemoryOrder::Plain, MemoryOrder::Acquire, MemoryOrder::Release, MemoryOrder::Volatile];
const CONDITIONS: [Condition; 14] = {
    use Condition::*;
    [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowOrEqual, Above, AboveOrEqual, NotLt, NotLe, NotGt, NotGe]
};

impl FromStr for Function {
    type Err = String;

    /// The result may still break the rules: see [`verify`].
    fn from_str(text: &str) -> Result<Function, String> {
        let lines = || text.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
        let words = || lines().flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric()));
        let highest = |prefix| words().filter_map(|word| id(word, prefix)).max().unwrap_or(0);
        let mut f = Function::new(MethodId(0));
        f.layout.clear();
        (0..highest("b")).for_each(|_| _ = f.add_block());
        (0..=highest("v")).for_each(|_| _ = f.add_node(Op::Param, &[], None, PositionId(0)));
        for (line, number) in lines().zip(1..).filter(|(line, _)| !line.is_empty()) {
            let read = f.read_heading(line).or_else(|| f.read_ending(line));
            read.or_else(|| f.read_instruction(line))
                .ok_or_else(|| format!("line {number} makes no sense: {line}"))?;
        }
        Ok(f)
    }
}

impl Function {
    /// `b1(v2: int): odds 0.5 depth 1 cold`.
    fn read_heading(&mut self, line: &str) -> Option<()> {
        let (name, rest) = line.split_once('(')?;
        let (block, (params, notes)) = (block(name)?, rest.split_once("):")?);
        self[block].params = items(params).map(|it| self.define(it)).collect::<Option<_>>()?;
        let mut notes = notes.split_whitespace();
        while let Some(note) = notes.next() {
            match note {
                "odds" => self[block].odds = Some(notes.next()?.parse().ok()?),
                "depth" => self[block].loop_depth = notes.next()?.parse().ok()?,
                "cold" => self[block].is_cold = true,
                _ => return None,
            }
        }
        self.layout.push(block);
        Some(())
    }

    /// `v2: int`.
    fn define(&mut self, text: &str) -> Option<Value> {
        let (name, ty) = text.split_once(": ")?;
        let (value, ty) = (Value(id(name, "v")?), Some(named(ty, TYPES)?));
        (self[value].ty, self[value].fact) = (ty, Fact::of(ty));
        Some(value)
    }

    fn read_instruction(&mut self, line: &str) -> Option<()> {
        let (value, line) = match line.split_once(" = ") {
            Some((result, rest)) => (self.define(result)?, rest),
            None => (self.add_node(Op::Param, &[], None, PositionId(0)), line),
        };
        let mut depth = 0;
        let ends_op = |&(at, letter): &(usize, char)| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            letter == ' ' && depth == 0 && !line[at..].starts_with(" {")
        };
        let (op, args) =
            line.split_at(line.char_indices().find(ends_op).map_or(line.len(), |it| it.0));
        (self[value].op, self[value].args) = (operation(op)?, self.operands(args)?);
        if self[value].op == Op::Load(Access::LENGTH) {
            self[value].fact = Fact::NATURAL;
        }
        let block = *self.layout.last()?;
        self[block].instructions.push(value);
        Some(())
    }

    fn read_ending(&mut self, line: &str) -> Option<()> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let pair = |text: &str, between| {
            text.split_once(between).and_then(|(a, b)| Some([block(a)?, block(b)?]))
        };
        let terminator = match word {
            "jump" => {
                let (target, args) = rest.strip_suffix(')')?.split_once('(')?;
                Terminator::Jump(block(target)?, self.operands(args)?)
            }
            "switch" => self.read_switch(rest)?,
            "try" => Terminator::Try(pair(rest, " catch ")?),
            "return" => Terminator::Return(self.operands(rest)?.pop()),
            "unreachable" => Terminator::Unreachable,
            _ => {
                let condition = named(word.strip_prefix("branch.")?, CONDITIONS)?;
                let (operands, targets) = rest.split_once(" ? ")?;
                let operands = self.operands(operands)?[..].try_into().ok()?;
                Terminator::Branch(condition, operands, pair(targets, " : ")?)
            }
        };
        let block = *self.layout.last()?;
        self[block].terminator = terminator;
        Some(())
    }

    /// `v0, 1: b1, 5: b2, else b3`.
    fn read_switch(&mut self, text: &str) -> Option<Terminator> {
        let (text, default) = text.split_once(", else ")?;
        let mut parts = items(text);
        let (key, mut targets) =
            (self.operands(parts.next()?)?.pop()?, alloc::vec![block(default)?]);
        let case = |text: &str| {
            let (key, target) = text.split_once(": ")?;
            let target = block(target)?;
            targets.extend((!targets.contains(&target)).then_some(target));
            Some((key.parse().ok()?, targets.iter().position(|&it| it == target)? as u32))
        };
        let cases = parts.map(case).collect::<Option<_>>()?;
        Some(Terminator::Switch { key, cases, targets })
    }

    fn operands(&mut self, text: &str) -> Option<Args> {
        let operand = |word| match id(word, "v") {
            Some(number) => Some(Value(number)),
            None if word == "thread" => Some(self.thread()),
            None => Some(self.constant(constant(word)?)),
        };
        items(text).map(operand).collect()
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn id(word: &str, prefix: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok().filter(|&number| number < MAX_ID)
}

fn block(word: &str) -> Option<Block> {
    id(word, "b").map(Block)
}

fn named<T: Debug>(word: &str, all: impl IntoIterator<Item = T>) -> Option<T> {
    all.into_iter().find(|item| snake(item) == word)
}

/// The first numbers in the text; zero for each that it lacks.
fn numbers<const N: usize>(text: &str) -> [u32; N] {
    let mut all = text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
    [(); N].map(|()| all.next().unwrap_or(0))
}

fn constant(word: &str) -> Option<Const> {
    if let Some(word) = word.strip_prefix('&') {
        use Symbol::*;
        let [n] = numbers(word);
        let others = [Method(MethodId(n)), Class(ClassId(n)), Init(ClassId(n)), Static(FieldId(n))];
        let object = ObjectRef::at(Address(n)).map(Object);
        return named(word, others.into_iter().chain(object)).map(Const::Symbol);
    }
    match word.split_at_checked(word.len() - 1)? {
        _ if word == "null" => Some(Const::Null),
        (number, "L") => number.parse().ok().map(Const::Long),
        (number, "F") => number.parse().ok().map(f32::to_bits).map(Const::Float),
        (number, "D") => number.parse().ok().map(f64::to_bits).map(Const::Double),
        _ => word.parse().ok().map(Const::Int),
    }
}

/// `int[+12 <<2 final field3 volatile checks_null]`.
fn access(text: &str) -> Option<Access> {
    let (kind, rest) = text.strip_suffix(']')?.split_once('[')?;
    let mut kinds = Kind::PRIMITIVES.into_iter().chain([Kind::Reference]);
    let (kind, mut words) = (kinds.find(|it| it.to_string() == kind)?, rest.split(' '));
    let mut access = Access::plain(kind, words.next()?.parse().ok()?, Alias::Any);
    while let Some(word) = words.next() {
        match word {
            "final" => access.alias = Alias::Final(FieldId(id(words.next()?, "field")?)),
            "element" => access.alias = Alias::Element(kind),
            "checks_null" => access.checks_null = true,
            "unaligned" => access.is_unaligned = true,
            _ if let Some(field) = id(word, "field") => access.alias = Alias::Field(FieldId(field)),
            _ if let Some(shift) = id(word, "<<") => access.shift = Some(shift.try_into().ok()?),
            _ if let Some(order) = named(word, ORDERS) => access.order = order,
            _ => access.alias = named(word, [Alias::Immutable, Alias::Runtime, Alias::Any])?,
        }
    }
    Some(access)
}

fn operation(text: &str) -> Option<Op> {
    use {Binary::*, JavaOp::*, Unary::*};
    let [n, second, third] = numbers(text);
    let (class, method, selector) = (ClassId(n), MethodId(n), SelectorId(n));
    let home = Home { slot: n as u16, is_reference: text.contains("true") };
    let mut all = Vec::from([Op::Caught, Op::Poll, Op::NullCheck, Op::BoundsCheck, Op::ZeroCheck]);
    all.extend([Op::NewObject { bytes: n }, Op::NewArray { shift: n as u8 }]);
    all.extend([Neg, Abs, Convert, BitCast, Sqrt, Floor, Ceil, Rint].map(Op::Unary));
    all.extend([LeadingZeros, TrailingZeros, BitCount, ReverseBytes].map(Op::Unary));
    all.extend(Kind::PRIMITIVES.map(Narrow).map(Op::Unary));
    all.extend([Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr].map(Op::Binary));
    all.extend([MulHigh, MulHighUnsigned, RotateRight, Min, Max].map(Op::Binary));
    all.extend(CONDITIONS.map(Op::Select).into_iter().chain(ORDERS.map(Op::Fence)));
    let callees = [Callee::Method(method), Callee::Cache(selector), Callee::Stub(selector)];
    all.extend([Split::Join, Split::Low, Split::High, Split::UnsignedDiv].map(Op::Split));
    all.extend([false, true].map(Split::Product).map(Op::Split));
    all.extend([Shl, Shr, Ushr].map(Split::Shift).map(Op::Split));
    all.push(Op::Call(Callee::Routine(method)));
    let services = Service::ALL.map(Callee::Service);
    all.extend(callees.into_iter().chain(services).chain([Callee::Indirect]).map(Op::Call));
    all.extend([Compare(NanOrder::Less), Compare(NanOrder::Greater), Box(method)].map(Op::Java));
    all.extend([InstanceOf, CheckCast, CheckInterface, Initialize].map(|op| Op::Java(op(class))));
    all.extend([None, Some(ClassId(second))].map(|named| Op::Java(Invoke(selector, named))));
    all.push(Op::Guard(Assumption { selector, class: ClassId(second), method: MethodId(third) }));
    all.extend([CheckStore, MonitorEnter, MonitorExit, Seldom].map(Op::Java));
    all.extend([DebugOp::Statement, DebugOp::Load(home), DebugOp::Store(home)].map(Op::Debug));
    if let Some(access) = text.split_once('.').and_then(|(_, rest)| access(rest)) {
        all = [Op::Load, Op::Store, Op::CompareAndSet, Op::MarkCard].map(|op| op(access)).into();
    }
    all.into_iter().find(|op| op.to_string() == text)
}
