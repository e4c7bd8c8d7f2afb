//! Machine IR: SSA whose instructions are machine words that still lack their register numbers.
//!
//! Blocks are numbered in the order of the IR's layout, and each ends in a terminator. The IR's rules on
//! edges still hold: only jumps meet, except at landing pads.

use super::assembler::{Assembler, Fixup};
use super::output::Symbol;
use crate::ir::vector::VectorLoop;
use crate::ir::{Alias, Callee, DebugOp, Type};
use crate::view::Assumption;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Index;
use ibrik_runtime_core::MethodId;
use smallvec::SmallVec;

/// 0 to 31 are the general registers, 32 to 63 the floating-point ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 64;

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn bit(self) -> u64 {
        1 << self.0
    }

    pub const fn is_float(self) -> bool {
        self.0 >= 32
    }

    /// Its number within its class.
    pub const fn number(self) -> u8 {
        self.0 % 32
    }

    /// The registers in a mask, from the lowest.
    pub fn each(mut mask: u64) -> impl Iterator<Item = Reg> {
        core::iter::from_fn(move || {
            let lowest = (mask != 0).then(|| Reg(mask.trailing_zeros() as u8));
            mask &= mask.wrapping_sub(1);
            lowest
        })
    }
}

/// A virtual register. The first 32 stand for the general registers that are never allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(pub u32);

impl VReg {
    pub const PINNED: u32 = 32;

    pub const fn pin(number: u8) -> VReg {
        VReg(number as u32)
    }

    pub fn pinned(self) -> Option<Reg> {
        (self.0 < VReg::PINNED).then_some(Reg(self.0 as u8))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value that no instruction defines: the allocator makes it wherever it is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Those of a 32-bit type are sign-extended.
    Bits(i64),
    Address(Symbol, i32),
    /// The part of an address that an access's own offset field cannot hold.
    Upper(Symbol, i32),
}

#[derive(Clone, Copy, Debug)]
pub struct VRegData {
    pub ty: Type,
    pub constant: Option<Constant>,
}

/// An instruction word as a linear function of its register numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    base: u32,
    weights: [u32; 4],
}

impl Template {
    /// Learns where `encode` puts each register by giving it a 1 in one place at a time.
    pub fn of<const N: usize>(encode: impl Fn([u8; N]) -> u32) -> Template {
        let base = encode([0; N]);
        let mut weights = [0; 4];
        for (place, weight) in weights.iter_mut().enumerate().take(N) {
            *weight = encode(core::array::from_fn(|at| u8::from(at == place))) - base;
        }
        Template { base, weights }
    }

    pub fn fill(&self, registers: &[Reg]) -> u32 {
        let fields = self.weights.iter().zip(registers);
        fields.fold(self.base, |word, (weight, reg)| word + weight * u32::from(reg.number()))
    }
}

/// How many bytes an allocation takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(u32),
    /// An array whose length is in a register; the shift turns it into bytes.
    Elements(u32),
}

/// Templates and sequences get the result's register first, if there is one, then the operands'.
#[derive(Clone, Debug)]
pub enum Op {
    Word(Template, Option<Fixup>),
    /// A word with the fixed one that makes it conditional before it.
    Guarded(u32, Template),
    /// Instructions that nothing may come between. The number is passed on to the function.
    Sequence(fn(&mut Assembler, &[Reg], u32), u32),
    /// If the branch is taken, calls the method with the loose operands. It never returns.
    Check(Template, MethodId),
    /// `([length], class, [length])`: the loose operands go to the slow path's stub, which may
    /// destroy these registers.
    Allocate(Size, u64),
    Poll,
    Call(Callee),
    /// `(counter, cursors..., scalars...)`, and the floating-point registers that it destroys.
    Vector(Box<VectorLoop>, u64),
    /// The second word of the result of the call just before it.
    UpperResult,
    Caught,
    /// With the offset of the word within its home.
    Debug(DebugOp, u32),

    /// To the first successor. The operands are its parameters' values.
    Jump,
    /// To the first successor if taken, else to the second.
    Branch(Template),
    /// Ascending keys, each with the index of a successor. The first successor is the default.
    Switch(Vec<(i32, u32)>),
    Return,
    Unreachable,
}

/// Which operands' registers the result may take, if their values end there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Any,
    None,
    /// The result starts as a copy of the first operand, and the instruction may change it.
    First,
}

/// What an instruction does to memory, for a target that reorders accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Untouched,
    Plain(Footprint),
    /// No access may pass it.
    Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub alias: Alias,
    pub is_store: bool,
    pub is_float: bool,
    pub bytes: i32,
    /// From the last operand. `None` if the access has an index.
    pub offset: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub def: Option<VReg>,
    pub uses: SmallVec<[VReg; 4]>,
    /// This many operands must be in registers. The rest are *loose*: they may be anywhere.
    pub in_registers: u8,
    pub overlap: Overlap,
    pub memory: Memory,
    /// It goes if nothing uses its result.
    pub is_pure: bool,
    /// It goes if the instruction after it does, and nothing uses its result.
    pub serves_next: bool,
    /// It is an access whose trap is a null check.
    pub checks_null: bool,
    /// The block at which it lands if it throws.
    pub pad: Option<usize>,
    /// It is a branch that changes its ways when this stops holding.
    pub guards: Option<Assumption>,
    pub position: u32,
}

impl Inst {
    /// An instruction that needs all of its operands in registers.
    pub fn new(op: Op, def: Option<VReg>, uses: &[VReg]) -> Inst {
        Inst { in_registers: uses.len() as u8, ..Inst::loose(op, def, uses) }
    }

    pub fn loose(op: Op, def: Option<VReg>, uses: &[VReg]) -> Inst {
        Inst {
            memory: if let Op::Word(..) = op { Memory::Untouched } else { Memory::Barrier },
            op,
            def,
            uses: SmallVec::from_slice(uses),
            in_registers: 0,
            overlap: Overlap::Any,
            is_pure: false,
            serves_next: false,
            checks_null: false,
            pad: None,
            guards: None,
            position: 0,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.op, Op::Call(_))
    }

    /// Whether it calls compiled code, which may recurse.
    pub fn is_java_call(&self) -> bool {
        matches!(self.op, Op::Call(callee) if !matches!(callee, Callee::Service(_) | Callee::Routine(_)))
    }

    /// The registers whose values it may change, unless it is a call.
    pub fn destroyed(&self) -> u64 {
        match self.op {
            Op::Vector(_, registers) | Op::Allocate(_, registers) => registers,
            _ => 0,
        }
    }

    /// Whether it calls a plain C function, which keeps some registers.
    pub fn is_leaf_call(&self) -> bool {
        matches!(self.op, Op::Call(Callee::Service(service)) if service.is_leaf())
    }

    /// Whether objects may move before it completes.
    pub fn is_safepoint(&self) -> bool {
        match self.op {
            Op::Call(Callee::Service(service)) => !service.is_leaf(),
            Op::Call(Callee::Routine(_)) => false,
            Op::Call(_) | Op::Allocate(..) | Op::Poll => true,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<VReg>,
    pub insts: Vec<Inst>,
    /// A landing pad comes last.
    pub successors: SmallVec<[usize; 2]>,
    pub predecessors: SmallVec<[usize; 2]>,
    pub frequency: f32,
    pub is_cold: bool,
    pub is_pad: bool,
    /// It allocates or marks a card, so later code may count on no collection before its next safepoint.
    pub is_relied_on: bool,
}

impl Block {
    pub fn terminator(&self) -> &Inst {
        &self.insts[self.insts.len() - 1]
    }

    /// The predecessor that it simply continues, with every value where that one left it.
    pub fn continues(&self) -> Option<usize> {
        match self.predecessors[..] {
            [only] if self.params.is_empty() && !self.is_pad => Some(only),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Code {
    pub vregs: Vec<VRegData>,
    pub blocks: Vec<Block>,
}

impl Code {
    /// Whether it has a definition and a lifetime: it is neither pinned nor a constant.
    pub fn is_variable(&self, vreg: VReg) -> bool {
        vreg.pinned().is_none() && self[vreg].constant.is_none()
    }

    /// Whether the collector may change it. A constant object never moves.
    pub fn is_movable(&self, vreg: VReg) -> bool {
        self[vreg].ty == Type::Reference && self.is_variable(vreg)
    }

    /// The last block of the loop that starts at `header`, if one does. A warm loop's cold blocks
    /// lie elsewhere, and do not count.
    pub fn loop_end(&self, header: usize) -> Option<usize> {
        let block = &self.blocks[header];
        let closes = |&from: &usize| from >= header && self.blocks[from].is_cold == block.is_cold;
        block.predecessors.iter().copied().filter(closes).max()
    }
}

impl Index<VReg> for Code {
    type Output = VRegData;

    fn index(&self, vreg: VReg) -> &VRegData {
        &self.vregs[vreg.index()]
    }
}
