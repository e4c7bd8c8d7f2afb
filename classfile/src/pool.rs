//! The constant pool (JVMS 4.4), with every reference between entries already followed.
//!
//! The getters return `None` for an index that is out of range or of another type, which only
//! unverified bytecode can hold.

use alloc::vec::Vec;

use crate::{JavaString, Kind, Name};

#[derive(Clone, Debug, Default)]
pub struct ConstantPool {
    /// Indexed as in the class file.
    pub constants: Vec<Constant>,
    pub bootstrap_methods: Vec<BootstrapMethod>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Index 0, and the index after a `Long` or a `Double`.
    Unusable,
    Utf8(JavaString),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    /// An internal name, or the descriptor of an array class.
    Class(Name),
    String(JavaString),
    Field(MemberRef),
    Method(MemberRef),
    InterfaceMethod(MemberRef),
    NameAndType {
        name: Name,
        descriptor: Name,
    },
    MethodHandle(MethodHandle),
    /// A method descriptor.
    MethodType(Name),
    Dynamic(DynamicRef),
    InvokeDynamic(DynamicRef),
}

impl Constant {
    /// Whether it takes code to compute the constant's value.
    pub fn is_computed(&self) -> bool {
        matches!(self, Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_))
    }

    /// What `ldc` pushes for this constant, if it is loadable (JVMS table 4.4-C).
    pub fn loaded_kind(&self) -> Option<Kind> {
        Some(match self {
            Constant::Integer(_) => Kind::Int,
            Constant::Float(_) => Kind::Float,
            Constant::Long(_) => Kind::Long,
            Constant::Double(_) => Kind::Double,
            Constant::Class(_)
            | Constant::String(_)
            | Constant::MethodHandle(_)
            | Constant::MethodType(_) => Kind::Reference,
            Constant::Dynamic(constant) => Kind::of_descriptor(&constant.descriptor).on_stack(),
            _ => return None,
        })
    }
}

/// A symbolic reference to a field or a method.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberRef {
    pub class: Name,
    pub name: Name,
    pub descriptor: Name,
}

impl MemberRef {
    pub fn new(class: impl Into<Name>, name: impl Into<Name>, descriptor: impl Into<Name>) -> Self {
        MemberRef { class: class.into(), name: name.into(), descriptor: descriptor.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodHandle {
    pub kind: HandleKind,
    pub member: MemberRef,
    /// Whether `member` was an `InterfaceMethod` constant.
    pub is_interface: bool,
}

/// What invoking a method handle does (JVMS table 5.4.3.5-A).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

/// A dynamically computed call site or constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DynamicRef {
    /// An index into [`ConstantPool::bootstrap_methods`].
    pub bootstrap: u16,
    pub name: Name,
    pub descriptor: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BootstrapMethod {
    pub method: MethodHandle,
    /// Indices of loadable constants. They stay indices because dynamic constants may form cycles.
    pub arguments: Vec<u16>,
}

impl ConstantPool {
    pub fn get(&self, index: u16) -> Option<&Constant> {
        self.constants.get(usize::from(index))
    }

    pub fn utf8(&self, index: u16) -> Option<&JavaString> {
        if let Constant::Utf8(text) = self.get(index)? { Some(text) } else { None }
    }

    pub fn class(&self, index: u16) -> Option<&Name> {
        if let Constant::Class(name) = self.get(index)? { Some(name) } else { None }
    }

    pub fn string(&self, index: u16) -> Option<&JavaString> {
        if let Constant::String(string) = self.get(index)? { Some(string) } else { None }
    }

    pub fn field(&self, index: u16) -> Option<&MemberRef> {
        if let Constant::Field(field) = self.get(index)? { Some(field) } else { None }
    }

    /// A `Method` or an `InterfaceMethod`; [`Self::is_interface_method`] tells which.
    pub fn method(&self, index: u16) -> Option<&MemberRef> {
        match self.get(index)? {
            Constant::Method(method) | Constant::InterfaceMethod(method) => Some(method),
            _ => None,
        }
    }

    pub fn is_interface_method(&self, index: u16) -> bool {
        matches!(self.get(index), Some(Constant::InterfaceMethod(_)))
    }

    pub fn method_handle(&self, index: u16) -> Option<&MethodHandle> {
        if let Constant::MethodHandle(handle) = self.get(index)? { Some(handle) } else { None }
    }

    pub fn invoke_dynamic(&self, index: u16) -> Option<&DynamicRef> {
        if let Constant::InvokeDynamic(site) = self.get(index)? { Some(site) } else { None }
    }

    pub fn bootstrap_method(&self, dynamic: &DynamicRef) -> Option<&BootstrapMethod> {
        self.bootstrap_methods.get(usize::from(dynamic.bootstrap))
    }
}
