//! The operations. Each one's comment gives its arguments in order.

use super::{Condition, Kind, MemoryOrder, Symbol};
use crate::backend::output::Home;
use crate::view::{Assumption, SelectorId};
use ibrik_classfile::NanOrder;
use ibrik_image::kernel::Service;
use ibrik_image::object::{CLASS_OFFSET, LENGTH_OFFSET, elements_offset};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Also a raw address.
    Int,
    Long,
    Float,
    Double,
    /// What the collector must know of.
    Reference,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    pub fn bits(self) -> u32 {
        if matches!(self, Type::Long | Type::Double) { 64 } else { 32 }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        match kind {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short | Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Reference => Type::Reference,
        }
    }
}

/// Floating-point values are raw bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
    /// A `Reference` that never moves if it is an object, else an `Int`.
    Symbol(Symbol),
}

impl Const {
    pub fn ty(self) -> Type {
        match self {
            Const::Long(_) => Type::Long,
            Const::Float(_) => Type::Float,
            Const::Double(_) => Type::Double,
            Const::Null | Const::Symbol(Symbol::Object(_)) => Type::Reference,
            Const::Int(_) | Const::Symbol(_) => Type::Int,
        }
    }

    pub fn zero(ty: Type) -> Const {
        match ty {
            Type::Int => Const::Int(0),
            Type::Long => Const::Long(0),
            Type::Float => Const::Float(0),
            Type::Double => Const::Double(0),
            Type::Reference => Const::Null,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// For floating point, these two change only the sign bit.
    Neg,
    Abs,
    /// Between any two numeric types, as Java casts: to an integer it saturates, and NaN gives 0.
    Convert,
    /// An `Int` cut to a `Byte`, `Char` or `Short`, and extended again.
    Narrow(Kind),
    /// `Int` to `Float`, `Long` to `Double`, or back.
    BitCast,
    Sqrt,
    // The rest is optional. The counts are `Int`s whatever the operand is.
    Floor,
    Ceil,
    Rint,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
}

/// Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// An integer divisor is not zero. `MIN / -1` is `MIN`.
    Div,
    /// Integers only, as are the next seven.
    Rem,
    And,
    Or,
    Xor,
    /// The count is an `Int`, of which only the low 5 or 6 bits matter.
    Shl,
    Shr,
    Ushr,
    /// The upper half of the signed product of two `Long`s.
    MulHigh,
    /// Likewise, of their unsigned product.
    MulHighUnsigned,
    // The rest is optional.
    RotateRight,
    /// Floating point only, as `Math` defines them. For integers they are selects.
    Min,
    Max,
}

impl Binary {
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | And | Or | Xor | MulHigh | MulHighUnsigned)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight)
    }
}

/// Which accesses may touch the same memory. Different classes never do, except for `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    Field(FieldId),
    /// An instance field that only constructors write.
    Final(FieldId),
    Element(Kind),
    /// Never changes once it can be read: an object's class, a length, a class record.
    Immutable,
    /// The runtime's own words, such as the state in an init record.
    Runtime,
    Any,
}

/// The memory at `base + offset + (index << shift)`.
///
/// The base is the first argument: a reference, a raw address, a symbol or [`Op::Thread`]. If there is
/// a shift, the second argument is the index: an `Int` that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Gives the width, and how a load extends: `Boolean` and `Char` are unsigned.
    pub kind: Kind,
    pub offset: i32,
    pub shift: Option<u8>,
    pub order: MemoryOrder,
    pub alias: Alias,
    /// The base may be null, and then this throws. Such an access is plain, has no index, and its
    /// offset is within the null guard.
    pub checks_null: bool,
    /// The address need not be a multiple of the width. Such an access is plain, of an `Int` or a `Long`.
    pub is_unaligned: bool,
}

impl Access {
    /// The address of an object's class record, and the length of an array.
    pub const CLASS: Access = Access::plain(Kind::Int, CLASS_OFFSET as i32, Alias::Immutable);
    pub const LENGTH: Access = Access::plain(Kind::Int, LENGTH_OFFSET as i32, Alias::Immutable);

    /// An element of an array, at an index.
    pub const fn element(kind: Kind) -> Access {
        let shift = kind.size().trailing_zeros();
        let first = Access::plain(kind, elements_offset(shift) as i32, Alias::Element(kind));
        Access { shift: Some(shift as u8), ..first }
    }

    pub const fn plain(kind: Kind, offset: i32, alias: Alias) -> Access {
        let order = MemoryOrder::Plain;
        Access { kind, offset, shift: None, order, alias, checks_null: false, is_unaligned: false }
    }

    /// How many arguments make the address.
    pub fn address_args(self) -> usize {
        1 + usize::from(self.shift.is_some())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Method(MethodId),
    /// A call to a leaf is no point, and never throws.
    Service(Service),
    /// An inline cache. It throws if the receiver is null.
    Cache(SelectorId),
    /// The selector's megamorphic stub. Likewise.
    Stub(SelectorId),
    /// The code's address is an extra, last argument.
    Indirect,
    /// A method that stands in for an instruction which the target lacks. It is no point, never
    /// throws, and only computes its result.
    Routine(MethodId),
    /// One of [`super::Function::vector_loops`]. It is no point, and never throws.
    Vector(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A block's parameter. It is listed in `params`, not among the instructions.
    Param,
    Const(Const),
    /// The address of the thread record. It floats like a constant.
    Thread,
    /// The exception, first in a landing pad.
    Caught,

    Unary(Unary),
    Binary(Binary),
    /// `(left, right, if_true, if_false)`. The types of the two pairs are independent.
    Select(Condition),

    /// `(base, [index])`.
    Load(Access),
    /// `(base, [index], value)`. A narrow store drops the upper bits. It marks no card.
    Store(Access),
    /// `(base, [index], expected, value)`: volatile and strong; 1 if it stored, else 0.
    CompareAndSet(Access),
    /// `(base, [index])`: dirties the card of that address. No safepoint parts it from its store.
    MarkCard(Access),
    Fence(MemoryOrder),

    /// `(class)`: an object of this many bytes.
    NewObject {
        bytes: u32,
    },
    /// `(class, length)`. The length is unchecked: the slow path throws if it is negative.
    NewArray {
        shift: u8,
    },
    Poll,
    /// `(arguments...)`. One that never returns is followed by [`super::Terminator::Unreachable`].
    Call(Callee),

    /// `(reference)`: throws if it is null.
    NullCheck,
    /// `(index, length)`: calls `Helper::ThrowIndexOutOfBounds` unless the index is below, unsigned.
    BoundsCheck,
    /// `(integer)`: calls `Helper::ThrowDivideByZero` if it is zero.
    ZeroCheck,
    /// `(receiver)`: 0 only if the assumption holds of the receiver's class. A back end sees it
    /// without its argument, and only where a branch compares it with 0.
    Guard(Assumption),

    Java(JavaOp),
    Debug(DebugOp),
    Split(Split),
}

/// Only code for a 32-bit target has these, once its `Long`s are split. Their words are `Int`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Split {
    /// `(low, high)`: the `Long` that has these words.
    Join,
    /// `(long)`: one of its words.
    Low,
    High,
    /// `(word, word)`: their whole product, a `Long`; signed if `true`.
    Product(bool),
    /// `(dividend, divisor)`.
    UnsignedDiv,
    /// `(word, count)`. The count's low byte matters, so 32 or more shifts every bit out.
    Shift(Binary),
}

/// Only a debuggable method has these. No access to memory passes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugOp {
    /// A source line starts here.
    Statement,
    Load(Home),
    /// `(value)`.
    Store(Home),
}

/// What the optimizer understands better whole. No back end sees these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JavaOp {
    /// `(left, right)`: -1, 0 or 1.
    Compare(NanOrder),
    /// `(reference)`: 1 if it is not null and is of this class, else 0.
    InstanceOf(ClassId),
    /// `(reference)`: throws unless it is null or of this class.
    CheckCast(ClassId),
    /// `(receiver)`, which is not null: throws unless it has this interface.
    CheckInterface(ClassId),
    /// `(array, value)`: throws unless the array, which is not null, can hold the value.
    CheckStore,
    Initialize(ClassId),
    /// `(object)`, which is not null.
    MonitorEnter,
    MonitorExit,
    /// `(receiver, arguments...)`: a call that is not bound yet. It tests the receiver for null,
    /// and for the interface.
    Invoke(SelectorId, Option<ClassId>),
    /// `(number)`: a call of this `valueOf`, which need not be made if only the number is wanted.
    Box(MethodId),
    /// Does nothing, but makes the path that it is on cold.
    Seldom,
}

impl Op {
    pub fn floats(self) -> bool {
        matches!(self, Op::Const(_) | Op::Thread)
    }

    /// Whether all it does is to compute a result that depends only on its arguments. It may still
    /// rely on a check before it.
    pub fn is_pure(self) -> bool {
        match self {
            Op::Unary(_) | Op::Binary(_) | Op::Select(_) | Op::Split(_) | Op::Guard(_) => true,
            Op::Call(Callee::Routine(_)) => true,
            Op::Java(op) => matches!(op, JavaOp::Compare(_) | JavaOp::InstanceOf(_)),
            Op::Load(access) => access.alias == Alias::Immutable && !access.checks_null,
            Op::Call(Callee::Service(service)) => service >= Service::FloatRemainder,
            _ => false,
        }
    }

    /// Whether it has no result, and does nothing once it has completed for the same arguments.
    pub fn is_check(self) -> bool {
        use JavaOp::*;
        matches!(self, Op::NullCheck | Op::BoundsCheck | Op::ZeroCheck)
            || matches!(
                self,
                Op::Java(CheckCast(_) | CheckInterface(_) | CheckStore | Initialize(_))
            )
    }

    /// Whether it may have, or make visible, any effect on any memory.
    pub fn clobbers_memory(self) -> bool {
        use JavaOp::*;
        match self {
            Op::Load(access) => access.order != MemoryOrder::Plain,
            Op::Store(access) => access.order != MemoryOrder::Plain || access.alias == Alias::Any,
            Op::CompareAndSet(_) | Op::Fence(_) | Op::Debug(_) => true,
            Op::Call(_) => !self.is_pure(),
            Op::Java(op) => matches!(op, Initialize(_) | MonitorEnter | MonitorExit | Invoke(..)),
            _ => false,
        }
    }

    pub fn can_throw(self) -> bool {
        match self {
            Op::Load(access) | Op::Store(access) => access.checks_null,
            _ => self.is_check() || (self.is_safepoint() && self != Op::Poll),
        }
    }

    /// Whether objects may move, and other threads run, before it completes.
    pub fn is_safepoint(self) -> bool {
        match self {
            Op::Call(Callee::Service(service)) => !service.is_leaf(),
            Op::Call(Callee::Routine(_) | Callee::Vector(_)) => false,
            Op::Call(_) | Op::NewObject { .. } | Op::NewArray { .. } | Op::Poll => true,
            Op::Java(op) => !self.is_pure() && op != JavaOp::Seldom,
            _ => false,
        }
    }

    pub fn is_allocation(self) -> bool {
        matches!(self, Op::NewObject { .. } | Op::NewArray { .. })
    }
}
