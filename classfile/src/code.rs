//! A method's body (JVMS 4.7.3).
//!
//! A body carries the pool that its operands index, so it can move to another class unchanged.

use alloc::{sync::Arc, vec::Vec};

use crate::{ConstantPool, Instruction, Name, encode};

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: Vec<u8>,
    /// In the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// Sorted by `pc`.
    pub lines: Vec<Line>,
    /// The file that `lines` refer to, if the body has moved here from another class.
    pub source_file: Option<Name>,
    /// What it has taken the place of there, if anything.
    pub replaced: Option<Replaced>,
    /// Present only in classes compiled with `-g`.
    pub variables: Vec<LocalVariable>,
    /// The body of the `StackMapTable` attribute, unchecked. Only the verifier reads it.
    pub stack_map: Option<Vec<u8>>,
    pub pool: Arc<ConstantPool>,
}

impl Code {
    /// The source line of the instruction at `pc`.
    pub fn line_at(&self, pc: u32) -> Option<u16> {
        // Of several entries for one instruction, HotSpot takes the first at it, the last past it.
        let before = self.lines.partition_point(|line| line.pc < pc);
        let exact = self.lines.get(before).filter(|line| line.pc == pc);
        exact.or(self.lines[..before].last()).map(|line| line.line)
    }

    /// The handlers that an exception thrown at `pc` is offered to, in order.
    pub fn handlers_at(&self, pc: u32) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.covers(pc))
    }

    /// Overwrites the instruction at `pc` and pads with `nop`, so that every table stays right.
    ///
    /// # Panics
    /// If there is no instruction at `pc`, or `instruction` is longer than it, or is a switch.
    pub fn overwrite(&mut self, pc: u32, instruction: Instruction) {
        let (_, next) = self.decode(pc).expect("an instruction starts at pc");
        let encoded = encode::encode(instruction, pc, &self.pool);
        let (used, padding) = self.bytes[pc as usize..next as usize].split_at_mut(encoded.len());
        used.copy_from_slice(&encoded);
        padding.fill(0);
    }
}

/// The body that a method had before it was given another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replaced {
    Native,
    /// The line on which it began, if that is known.
    Bytecode(Option<u16>),
}

/// Exceptions thrown in `start..end` continue at `target`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
    /// `None` catches everything.
    pub catch_type: Option<Name>,
}

impl Handler {
    pub fn covers(&self, pc: u32) -> bool {
        (self.start..self.end).contains(&pc)
    }
}

/// The source line that starts at `pc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub pc: u32,
    pub line: u16,
}

/// The source's name for local variable `index` in `start..end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub start: u32,
    pub end: u32,
    pub index: u16,
    pub name: Name,
    pub descriptor: Name,
}
