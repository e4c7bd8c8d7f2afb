//! The IR as text, which [`super::parse`] reads back. Constants are written where they are used.

use super::{Access, Alias, Block, Const, Function, MemoryOrder, Op, Terminator, Value};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display, Formatter};

/// `NullCheck` as `null_check`.
pub(super) fn snake(item: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{item:?}").chars() {
        if letter.is_ascii_uppercase() && text.ends_with(|last: char| last.is_ascii_lowercase()) {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

impl Display for Const {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Const::Int(int) => write!(f, "{int}"),
            Const::Long(long) => write!(f, "{long}L"),
            Const::Float(bits) => write!(f, "{:?}F", f32::from_bits(bits)),
            Const::Double(bits) => write!(f, "{:?}D", f64::from_bits(bits)),
            Const::Null => f.write_str("null"),
            Const::Symbol(symbol) => write!(f, "&{}", snake(symbol)),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{:+}", self.kind, self.offset)?;
        if let Some(shift) = self.shift {
            write!(f, " <<{shift}")?;
        }
        match self.alias {
            Alias::Field(field) => write!(f, " {field:?}")?,
            Alias::Final(field) => write!(f, " final {field:?}")?,
            Alias::Element(_) => f.write_str(" element")?,
            other => write!(f, " {}", snake(other))?,
        }
        if self.order != MemoryOrder::Plain {
            write!(f, " {}", snake(self.order))?;
        }
        if self.is_unaligned {
            f.write_str(" unaligned")?;
        }
        f.write_str(if self.checks_null { " checks_null]" } else { "]" })
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Op::Const(constant) => write!(f, "{constant}"),
            Op::Unary(op) => f.write_str(&snake(op)),
            Op::Binary(op) => f.write_str(&snake(op)),
            Op::Split(op) => f.write_str(&snake(op)),
            Op::Java(op) => f.write_str(&snake(op)),
            Op::Load(access) => write!(f, "load.{access}"),
            Op::Store(access) => write!(f, "store.{access}"),
            Op::CompareAndSet(access) => write!(f, "compare_and_set.{access}"),
            Op::MarkCard(access) => write!(f, "mark_card.{access}"),
            Op::Guard(it) => write!(f, "guard({:?}, {:?}, {:?})", it.selector, it.class, it.method),
            Op::Call(callee) => write!(f, "call.{}", snake(callee)),
            other => f.write_str(&snake(other)),
        }
    }
}

impl Function {
    fn list(&self, values: &[Value]) -> String {
        let name = |&value: &Value| match self[value].op {
            op if op.floats() => format!("{op}"),
            _ => format!("{value:?}"),
        };
        values.iter().map(name).collect::<Vec<_>>().join(", ")
    }

    fn print_block(&self, block: Block, f: &mut Formatter<'_>) -> fmt::Result {
        let data = &self[block];
        let typed = |&value: &Value| format!("{value:?}: {}", snake(self.ty(value)));
        let params = data.params.iter().map(typed).collect::<Vec<_>>().join(", ");
        write!(f, "{block:?}({params}):")?;
        if let Some(odds) = data.odds {
            write!(f, " odds {odds:?}")?;
        }
        if data.loop_depth > 0 {
            write!(f, " depth {}", data.loop_depth)?;
        }
        writeln!(f, "{}", if data.is_cold { " cold" } else { "" })?;
        for value in &data.instructions {
            let node = &self[*value];
            let result = node.ty.map(|_| typed(value) + " = ").unwrap_or_default();
            writeln!(f, "    {result}{} {}", node.op, self.list(&node.args))?;
        }
        let args = self.list(data.terminator.args());
        match &data.terminator {
            Terminator::Jump(target, _) => writeln!(f, "    jump {target:?}({args})"),
            Terminator::Branch(condition, _, [yes, no]) => {
                writeln!(f, "    branch.{} {args} ? {yes:?} : {no:?}", snake(condition))
            }
            Terminator::Switch { cases, targets, .. } => {
                write!(f, "    switch {args}")?;
                for &(key, target) in cases {
                    write!(f, ", {key}: {:?}", targets[target as usize])?;
                }
                writeln!(f, ", else {:?}", targets[0])
            }
            Terminator::Try([next, pad]) => writeln!(f, "    try {next:?} catch {pad:?}"),
            Terminator::Return(_) => writeln!(f, "    return {args}"),
            Terminator::Unreachable => writeln!(f, "    unreachable"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.layout.iter().try_for_each(|&block| self.print_block(block, f))
    }
}
