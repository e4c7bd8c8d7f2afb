//! Parses, assembles and verifies Java class files.
//!
//! [`ClassFile::parse`] checks the format (JVMS 4.8) and returns an owned model in which every
//! constant pool indirection is already followed. It proves nothing about the bytecode itself.
//! That is for [`verify`]. [`Code::decode`] is the one instruction decoder that every stage shares.
//!
//! This crate does no I/O and knows nothing of other classes.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod annotation;
mod assembler;
mod class;
mod code;
mod decode;
pub mod descriptor;
mod encode;
mod flags;
mod instruction;
mod kind;
mod parse;
mod pool;
mod reader;
mod string;
pub mod verify;

pub use annotation::{Annotation, Element, TypeAnnotation};
pub use assembler::{Assembler, Label, TooLarge};
pub use class::{
    ClassFile, EnclosingMethod, Field, InnerClass, Method, Parameter, RecordComponent, Version,
};
pub use code::{Code, Handler, Line, LocalVariable, Replaced};
pub use decode::{DecodeError, Instructions};
pub use flags::{ClassFlags, FieldFlags, MethodFlags};
pub use instruction::{BinaryOp, Condition, FieldOp, Instruction, InvokeKind, NanOrder, Switch};
pub use kind::Kind;
pub use parse::{MAX_CLASS_FILE_BYTES, ParseError};
pub use pool::{
    BootstrapMethod, Constant, ConstantPool, DynamicRef, HandleKind, MemberRef, MethodHandle,
};
pub use string::JavaString;

/// An internal name (`java/lang/String`, `[I`), a member's name, or a descriptor.
pub type Name = alloc::sync::Arc<str>;

/// The root of the class hierarchy.
pub const OBJECT: &str = "java/lang/Object";
/// The name of every constructor.
pub const CONSTRUCTOR: &str = "<init>";
/// The name of a class's static initializer.
pub const INITIALIZER: &str = "<clinit>";
