//! What an open-world image tells the board's compiler: the builder's answers about the library.
//!
//! The board cannot link the library's bytecode itself, since the analysis has dropped, folded and
//! bound so much of what that names. So each small method comes with what the builder's view said of
//! its instructions. A class is the address of its record, and all that is named is in the image.

use ibrik_classfile::Kind;
use ibrik_compiler::view::{Constant, Helper, ValueType};
use ibrik_image::object::ObjectRef;
use ibrik_image::{Address, Span, record};
use ibrik_runtime_core::ClassId;

record! {
    pub struct Header {
        /// The addresses of the exposed [`Method`]s, sorted by class and index.
        pub exposed: Span,
        /// [`Method`]s; null for those that only a profile or a 32-bit target needs.
        pub helpers: [Address; Helper::COUNT],
        /// The [`Method`] of the interpreter's helper that links a site, or throws the reason why not.
        pub link: Address,
        /// The classes of arrays, by the kind of their elements.
        pub arrays: [Address; KINDS.len()],
        /// The classes that can never have a subtype, sorted.
        pub leaves: Span,
        /// The [`crate::assumptions::Assumption`]s of the image's own code.
        pub assumptions: Span,
    }
}

record! {
    pub struct Method {
        pub class: Address,
        /// Its place in the class file.
        pub index: u32,
        /// Null if it is never called directly.
        pub code: Address,
        /// Its `MethodTraits`.
        pub traits: u32,
        /// [`Type`]s.
        pub parameters: Span,
        pub result: Type,
        /// One more than the number of its service, or zero.
        pub service: u32,
        /// For an intrinsic, the addresses of three texts: its class, its name and its descriptor.
        pub intrinsic: Address,
        /// The [`Selector`] of the calls that name its own class, if it is exposed and has one.
        pub selector: Address,
        /// Null if it is not to be inlined.
        pub body: Address,
    }
}

record! {
    pub struct Body {
        /// Its `MethodRecord`, for stack traces.
        pub names: Address,
        pub bytes: Span,
        /// A bit for each byte: whether an instruction that can run starts there.
        pub live: Span,
        pub handlers: Span,
        /// Pairs of 16-bit numbers: an offset, and the line that starts there.
        pub lines: Span,
        /// Sorted by offset.
        pub operands: Span,
    }
}

record! {
    pub struct Handler {
        pub start: u32,
        pub end: u32,
        pub target: u32,
        /// Null for everything, or [`CATCHES_NOTHING`].
        pub class: Address,
    }
}

pub const CATCHES_NOTHING: Address = Address(1);

record! {
    pub struct Operand {
        pub pc: u32,
        /// A [`Value`], a [`Class`], a [`Field`] or a [`Call`], as the instruction requires.
        pub answer: Address,
    }
}

record! {
    pub struct Class {
        pub class: Address,
        /// The same, if it may have to be initialized first.
        pub initialize: Address,
    }
}

record! {
    pub struct Field {
        pub class: Address,
        /// Its offset, or a static's address.
        pub place: Address,
        pub value_type: Type,
        pub traits: u32,
        pub initialize: Address,
        /// What it holds in every object.
        pub fixed: Value,
    }
}

/// The bits of [`Field::traits`].
pub mod field_traits {
    pub const STATIC: u32 = 1 << 0;
    pub const VOLATILE: u32 = 1 << 1;
    pub const FINAL: u32 = 1 << 2;
    pub const UNREAD: u32 = 1 << 3;
    /// In the image's objects it keeps the value that it has there.
    pub const SETTLED: u32 = 1 << 4;
}

record! {
    pub struct Call {
        pub method: Address,
        pub result: Type,
        pub selector: Address,
        pub interface: Address,
        pub initialize: Address,
    }
}

record! {
    pub struct Selector {
        pub named: Address,
        /// As in [`ibrik_image::dispatch::Selector`]. The key of a vtable's slot is zero.
        pub slot: u32,
        pub key: u32,
        pub traits: u32,
        /// The image's [`Receiver`]s, sorted by class.
        pub receivers: Span,
    }
}

/// The bits of [`Selector::traits`].
pub mod selector_traits {
    pub const HAS_TABLE: u32 = 1 << 0;
    /// Loaded classes can be receivers.
    pub const OPEN: u32 = 1 << 1;
    /// So can arrays, or proxies.
    pub const ARRAYS: u32 = 1 << 2;
}

record! {
    pub struct Receiver {
        pub class: Address,
        pub method: Address,
    }
}

pub const KINDS: [Kind; 9] = {
    use Kind::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference]
};

record! {
    /// A [`ValueType`], or none.
    pub struct Type {
        class: Address,
        /// One more than the kind's number.
        kind: u16,
        is_exact: u8,
        is_non_null: u8,
    }
}

impl Type {
    /// Its class must be the address of a record already.
    pub fn new(of: Option<ValueType>) -> Type {
        of.map_or(Type::default(), |it| Type {
            class: Address(it.class.map_or(0, |class| class.0)),
            kind: it.kind as u16 + 1,
            is_exact: it.is_exact.into(),
            is_non_null: it.is_non_null.into(),
        })
    }

    pub fn get(self) -> Option<ValueType> {
        Some(ValueType {
            kind: KINDS[usize::from(self.kind.checked_sub(1)?)],
            class: class_at(self.class),
            is_exact: self.is_exact != 0,
            is_non_null: self.is_non_null != 0,
        })
    }
}

record! {
    /// A [`Constant`], or none.
    pub struct Value {
        /// One more than the kind's number.
        kind: u32,
        low: u32,
        high: u32,
    }
}

impl Value {
    pub fn new(kind: Kind, bits: u64) -> Value {
        Value { kind: kind as u32 + 1, low: bits as u32, high: (bits >> 32) as u32 }
    }

    pub fn get(self) -> Option<Constant> {
        let kind = KINDS[self.kind.checked_sub(1)? as usize];
        Some(constant_of(kind, u64::from(self.high) << 32 | u64::from(self.low)))
    }
}

/// What a field or an element holds, if these are its bits.
pub fn constant_of(kind: Kind, bits: u64) -> Constant {
    match kind {
        Kind::Reference => {
            ObjectRef::at(Address(bits as u32)).map_or(Constant::Null, Constant::Object)
        }
        Kind::Long => Constant::Long(bits as i64),
        Kind::Float => Constant::Float(bits as u32),
        Kind::Double => Constant::Double(bits),
        Kind::Byte => Constant::Int((bits as i8).into()),
        Kind::Short => Constant::Int((bits as i16).into()),
        Kind::Boolean | Kind::Char | Kind::Int => Constant::Int(bits as i32),
    }
}

pub(crate) fn class_at(record: Address) -> Option<ClassId> {
    record.non_null().map(|record| ClassId(record.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_and_values_come_back_as_they_were() {
        for (kind, is_exact) in KINDS.into_iter().zip([true, false].into_iter().cycle()) {
            let class = is_exact.then_some(ClassId(0x8000_1000));
            let original = Some(ValueType { kind, class, is_exact, is_non_null: !is_exact });
            assert_eq!(Type::new(original).get(), original);
        }
        assert_eq!((Type::new(None).get(), Value::default().get()), (None, None));
        assert_eq!(Value::new(Kind::Byte, 0x80).get(), Some(Constant::Int(-128)));
        assert_eq!(Value::new(Kind::Long, u64::MAX << 7).get(), Some(Constant::Long(-128)));
        assert_eq!(Value::new(Kind::Reference, 0).get(), Some(Constant::Null));
    }
}
