//! The instruction set (JVMS 6.5), with its 202 opcodes folded into what they mean.
//!
//! Short and `wide` forms disappear, the type in a mnemonic becomes a [`Kind`], and branch targets
//! are absolute. A `u16` operand is a local variable or an index into [`Code::pool`].

use crate::{Code, ConstantPool, Kind, descriptor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Nop,
    NullConst,
    IntConst(i32),
    LongConst(i64),
    FloatConst(f32),
    DoubleConst(f64),
    /// `ldc`, `ldc_w` and `ldc2_w`, except for an [`InvokeKind::Constant`].
    Ldc(u16),

    Load(Kind, u16),
    /// A `Reference` store also takes the return address of a [`Jsr`](Self::Jsr).
    Store(Kind, u16),
    /// `iinc`: the local variable, and what to add.
    Increment(u16, i16),
    /// `Byte` also serves `boolean[]`; `Boolean` never occurs.
    ArrayLoad(Kind),
    /// `Byte` also serves `boolean[]`, which keeps only the lowest bit.
    ArrayStore(Kind),

    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,

    /// The right operand of a shift is an `int`, whatever the kind.
    Binary(BinaryOp, Kind),
    Negate(Kind),
    /// From, to. `Byte`, `Char` and `Short` are reached from `Int` only.
    Convert(Kind, Kind),
    /// `lcmp`, `fcmp<op>` and `dcmp<op>`: pushes -1, 0 or 1.
    Compare(Kind, NanOrder),

    /// Compares an `int` with zero.
    If(Condition, u32),
    /// Compares two `Int`s, or with `Eq` or `Ne` two `Reference`s.
    IfCompare(Condition, Kind, u32),
    /// `Eq` is `ifnull`, and `Ne` is `ifnonnull`.
    IfNull(Condition, u32),
    Goto(u32),
    Jsr(u32),
    Ret(u16),
    Switch(Switch),
    Return(Option<Kind>),
    Throw,

    Field(FieldOp, u16),
    Invoke(InvokeKind, u16),

    New(u16),
    /// An array of primitives.
    NewArray(Kind),
    /// `anewarray`: the constant names the *element* class.
    NewReferenceArray(u16),
    /// The constant names the *array* class; then how many lengths are on the stack.
    NewMultiArray(u16, u8),
    ArrayLength,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Instruction {
    /// Whether the next instruction can run straight after this one. After a `Jsr` it cannot:
    /// it is reached from a `Ret`.
    pub fn falls_through(self) -> bool {
        use Instruction::*;
        !matches!(self, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw)
    }

    /// How many units of operand stack the instruction pops, and how many it then pushes.
    /// `None` if its constant is of the wrong type.
    pub fn stack_effect(self, pool: &ConstantPool) -> Option<(u16, u16)> {
        use Instruction::*;
        let slots = |kind: Option<Kind>| kind.map_or(0, Kind::slots);
        Some(match self {
            Nop | Increment(..) | Goto(_) | Ret(_) => (0, 0),
            NullConst | IntConst(_) | FloatConst(_) | Jsr(_) | New(_) => (0, 1),
            LongConst(_) | DoubleConst(_) => (0, 2),
            Ldc(index) | Invoke(InvokeKind::Constant, index) => {
                (0, pool.get(index)?.loaded_kind()?.slots())
            }
            Load(kind, _) => (0, kind.slots()),
            Store(kind, _) => (kind.slots(), 0),
            ArrayLoad(kind) => (2, kind.slots()),
            ArrayStore(kind) => (2 + kind.slots(), 0),
            Pop | If(..) | IfNull(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, 0),
            Pop2 | IfCompare(..) => (2, 0),
            Dup => (1, 2),
            DupX1 => (2, 3),
            DupX2 => (3, 4),
            Dup2 => (2, 4),
            Dup2X1 => (3, 5),
            Dup2X2 => (4, 6),
            Swap => (2, 2),
            Binary(op, kind) if op.is_shift() => (kind.slots() + 1, kind.slots()),
            Binary(_, kind) => (2 * kind.slots(), kind.slots()),
            Negate(kind) => (kind.slots(), kind.slots()),
            Convert(from, to) => (from.slots(), to.slots()),
            Compare(kind, _) => (2 * kind.slots(), 1),
            Return(kind) => (slots(kind), 0),
            Field(op, index) => {
                let value = Kind::of_descriptor(&pool.field(index)?.descriptor).slots();
                let object = u16::from(!op.is_static());
                if op.is_put() { (object + value, 0) } else { (object, value) }
            }
            Invoke(kind, index) => {
                let method = match kind {
                    InvokeKind::Dynamic => &pool.invoke_dynamic(index)?.descriptor,
                    _ => &pool.method(index)?.descriptor,
                };
                let popped = descriptor::parameter_slots(method) + usize::from(kind.has_receiver());
                (popped.try_into().ok()?, slots(descriptor::result_kind(method)))
            }
            NewArray(_) | NewReferenceArray(_) | ArrayLength | CheckCast(_) | InstanceOf(_) => {
                (1, 1)
            }
            NewMultiArray(_, lengths) => (lengths.into(), 1),
        })
    }

    /// Every target that the instruction spells out, with repeats.
    pub fn branch_targets(self, code: &Code) -> impl Iterator<Item = u32> + '_ {
        use Instruction::*;
        let (first, switch) = match self {
            If(_, to) | IfCompare(_, _, to) | IfNull(_, to) | Goto(to) | Jsr(to) => {
                (Some(to), None)
            }
            Switch(switch) => (Some(switch.default), Some(switch)),
            _ => (None, None),
        };
        let cases = switch.into_iter().flat_map(|switch| switch.cases(code));
        first.into_iter().chain(cases.map(|(_, target)| target))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    /// Arithmetic: `>>`.
    Shr,
    /// Logical: `>>>`.
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr)
    }
}

/// What a comparison gives if an operand is NaN. `lcmp` says `Less`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanOrder {
    /// -1
    Less,
    /// 1
    Greater,
}

/// In the order of the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    pub fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Condition::Eq => left == right,
            Condition::Ne => left != right,
            Condition::Lt => left < right,
            Condition::Ge => left >= right,
            Condition::Gt => left > right,
            Condition::Le => left <= right,
        }
    }
}

/// In the order of the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldOp {
    GetStatic,
    PutStatic,
    GetField,
    PutField,
}

impl FieldOp {
    pub fn is_static(self) -> bool {
        matches!(self, FieldOp::GetStatic | FieldOp::PutStatic)
    }

    pub fn is_put(self) -> bool {
        matches!(self, FieldOp::PutStatic | FieldOp::PutField)
    }
}

/// In the order of the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    /// The constant is an `InvokeDynamic`, not a method.
    Dynamic,
    /// An `ldc` of a method type, a method handle or a dynamic constant. It takes code to compute
    /// those, so to all but the verifier this is a call.
    Constant,
}

impl InvokeKind {
    pub fn has_receiver(self) -> bool {
        !matches!(self, InvokeKind::Static | InvokeKind::Dynamic | InvokeKind::Constant)
    }
}

/// A `tableswitch` or a `lookupswitch`. The cases stay in the [`Code`] that it was decoded from,
/// so decoding allocates nothing; the methods must be given that same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    pub default: u32,
    pub(crate) pc: u32,
    /// Where the first case starts in the code.
    pub(crate) table: u32,
    pub(crate) count: u32,
    /// The first key of a `tableswitch`.
    pub(crate) low: Option<i32>,
}

impl Switch {
    /// Keys and targets. In verified code the keys ascend.
    pub fn cases(self, code: &Code) -> impl ExactSizeIterator<Item = (i32, u32)> + Clone + '_ {
        (0..self.count).map(move |index| self.case(code, index))
    }

    /// Where `key` leads.
    pub fn target(self, code: &Code, key: i32) -> u32 {
        let (mut from, mut to) = (0, self.count);
        while from < to {
            let middle = from.midpoint(to);
            match self.case(code, middle) {
                (found, target) if found == key => return target,
                (found, _) if found < key => from = middle + 1,
                _ => to = middle,
            }
        }
        self.default
    }

    fn case(self, code: &Code, index: u32) -> (i32, u32) {
        let words = code.bytes[self.table as usize..].as_chunks().0;
        let word = |index: u32| i32::from_be_bytes(words[index as usize]);
        let (key, offset) = match self.low {
            Some(low) => (low.wrapping_add_unsigned(index), word(index)),
            None => (word(2 * index), word(2 * index + 1)),
        };
        (key, self.pc.wrapping_add_signed(offset))
    }
}
