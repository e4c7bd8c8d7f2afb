//! Methods that the compiler and the interpreter know by heart.
//!
//! Those of `ibrik.vm.Raw` let the overlay be written in Java: they check nothing, and never throw.
//! The others belong to the JDK. One that has bytecode may also be run as that bytecode.

use ibrik_classfile::Kind;

pub const RAW_CLASS: &str = "ibrik/vm/Raw";
/// With the classes that are generated on its behalf.
pub const INVOKER_CLASS: &str = "ibrik/vm/reflect/Invoker";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOrder {
    Plain,
    Acquire,
    Release,
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `getInt(Object base, int offset)`, `getLongVolatile`, `getReferenceAcquire` and so on.
    Get(Kind, MemoryOrder),
    /// `putInt(Object base, int offset, int value)` and so on. A reference store marks its cards.
    Put(Kind, MemoryOrder),
    /// `getLongUnaligned(Object base, int offset)` or `Int`: at any offset in an array of numbers.
    GetUnaligned(Kind),
    PutUnaligned(Kind),
    /// `compareAndSetInt(Object base, int offset, int expected, int value)`, `Long`, `Reference`.
    CompareAndSet(Kind),
    /// `peekInt(int address)` and so on: memory that is no object's.
    Peek(Kind),
    /// `peekConstantInt(int address)` and so on: memory that never changes, such as class records.
    PeekConstant(Kind),
    /// `pokeInt(int address, int value)` and so on.
    Poke(Kind),
    /// `acquireFence()`, `releaseFence()`, `fullFence()`.
    Fence(MemoryOrder),
    /// `classRecord(Object nonNull)`: the address of its class record.
    ClassRecord,
    /// `threadRecord()`.
    ThreadRecord,
    /// `newReferenceArray(int record, int length)`, which does throw as any allocation may.
    NewReferenceArray,
    /// `isBelow(int a, int b)`: unsigned.
    IsBelow,
    /// `multiplyHighUnsigned(long a, long b)`.
    MultiplyHighUnsigned,
    /// `callCode(..., int address)`: passes its other arguments to the compiled method there. The
    /// invokers of reflection declare one for each shape of call.
    CallCode,

    GetClass,
    /// From `Float` or `Double` to the integer of its width, or back from `Int` or `Long`.
    BitCast(Kind),
    Sqrt,
    Floor,
    Ceil,
    Rint,
    Abs(Kind),
    Min(Kind),
    Max(Kind),
    MultiplyHigh,
    LeadingZeros(Kind),
    TrailingZeros(Kind),
    BitCount(Kind),
    ReverseBytes(Kind),
    RotateLeft(Kind),
    RotateRight(Kind),
}

impl Intrinsic {
    pub fn of(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
        let operand = || match descriptor.as_bytes().get(1) {
            Some(b'I') => Kind::Int,
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            _ => Kind::Double,
        };
        Some(match (class, name) {
            (RAW_CLASS, _) => return Intrinsic::raw(name),
            (_, "callCode") if class.starts_with(INVOKER_CLASS) => Intrinsic::CallCode,
            ("java/lang/Object", "getClass") => Intrinsic::GetClass,
            ("java/lang/Float", "floatToRawIntBits" | "intBitsToFloat")
            | ("java/lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => {
                Intrinsic::BitCast(operand())
            }
            ("java/lang/Math" | "java/lang/StrictMath", _) => match name {
                "sqrt" => Intrinsic::Sqrt,
                "floor" => Intrinsic::Floor,
                "ceil" => Intrinsic::Ceil,
                "rint" => Intrinsic::Rint,
                "abs" => Intrinsic::Abs(operand()),
                "min" => Intrinsic::Min(operand()),
                "max" => Intrinsic::Max(operand()),
                "multiplyHigh" => Intrinsic::MultiplyHigh,
                _ => return None,
            },
            ("java/lang/Integer" | "java/lang/Long", _) => match name {
                "numberOfLeadingZeros" => Intrinsic::LeadingZeros(operand()),
                "numberOfTrailingZeros" => Intrinsic::TrailingZeros(operand()),
                "bitCount" => Intrinsic::BitCount(operand()),
                "reverseBytes" => Intrinsic::ReverseBytes(operand()),
                "rotateLeft" => Intrinsic::RotateLeft(operand()),
                "rotateRight" => Intrinsic::RotateRight(operand()),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn raw(name: &str) -> Option<Intrinsic> {
        Some(match name {
            "acquireFence" => Intrinsic::Fence(MemoryOrder::Acquire),
            "releaseFence" => Intrinsic::Fence(MemoryOrder::Release),
            "fullFence" => Intrinsic::Fence(MemoryOrder::Volatile),
            "classRecord" => Intrinsic::ClassRecord,
            "threadRecord" => Intrinsic::ThreadRecord,
            "newReferenceArray" => Intrinsic::NewReferenceArray,
            "isBelow" => Intrinsic::IsBelow,
            "multiplyHighUnsigned" => Intrinsic::MultiplyHighUnsigned,
            "getIntUnaligned" => Intrinsic::GetUnaligned(Kind::Int),
            "getLongUnaligned" => Intrinsic::GetUnaligned(Kind::Long),
            "putIntUnaligned" => Intrinsic::PutUnaligned(Kind::Int),
            "putLongUnaligned" => Intrinsic::PutUnaligned(Kind::Long),
            _ => return Intrinsic::raw_access(name),
        })
    }

    /// Splits a name such as `getIntVolatile` into verb, kind and order.
    fn raw_access(name: &str) -> Option<Intrinsic> {
        const KINDS: [(&str, Kind); 9] = [
            ("Boolean", Kind::Boolean),
            ("Byte", Kind::Byte),
            ("Char", Kind::Char),
            ("Short", Kind::Short),
            ("Int", Kind::Int),
            ("Long", Kind::Long),
            ("Float", Kind::Float),
            ("Double", Kind::Double),
            ("Reference", Kind::Reference),
        ];
        let ((verb, order), kind) =
            KINDS.iter().find_map(|&(word, kind)| Some((name.split_once(word)?, kind)))?;
        let order = match order {
            "" => MemoryOrder::Plain,
            "Acquire" => MemoryOrder::Acquire,
            "Release" => MemoryOrder::Release,
            "Volatile" => MemoryOrder::Volatile,
            _ => return None,
        };
        Some(match verb {
            "get" => Intrinsic::Get(kind, order),
            "put" => Intrinsic::Put(kind, order),
            "compareAndSet" => Intrinsic::CompareAndSet(kind),
            "peek" => Intrinsic::Peek(kind),
            "peekConstant" => Intrinsic::PeekConstant(kind),
            "poke" => Intrinsic::Poke(kind),
            _ => return None,
        })
    }
}
