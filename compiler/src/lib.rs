//! Compiles bytecode, through SSA, to machine code.
//!
//! `front` (bytecode to [`ir`]) -> `opt` -> `lower` (Java's operations to a machine's) -> [`backend`]
//!
//! The compiler does no I/O and keeps no state between methods. It knows of classes only what a
//! [`View`] tells it.

#![no_std]

extern crate alloc;

pub mod backend;
mod front;
pub mod ir;
mod lower;
mod opt;
pub mod profile;
mod vector;
pub mod view;

use alloc::vec::Vec;
use backend::output::CompiledMethod;
use ibrik_classfile::Kind;
use ibrik_image::Isa;
use ibrik_runtime_core::MethodId;
use view::View;

/// Compiles one method. The result depends only on the options and on the view's answers.
pub fn compile(
    view: &dyn View,
    method: MethodId,
    options: &Options,
) -> Result<CompiledMethod, CompileError> {
    backend::generate(&optimized_ir(view, method, options)?, view, options)
}

/// Compiles the rest of a method, for a frame that an interpreter has brought to the start of a loop
/// at `pc` with its operand stack empty. The code takes these locals as its arguments.
pub fn compile_rest(
    view: &dyn View,
    method: MethodId,
    pc: u32,
    options: &Options,
) -> Result<(CompiledMethod, Vec<Local>), CompileError> {
    let (mut function, locals) = front::translate_rest(view, options.isa, method, pc)?;
    opt::optimize(&mut function, view, options)?;
    Ok((backend::generate(&function, view, options)?, locals))
}

/// A part of an interpreter's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Local {
    Slot(u16, Kind),
    /// What a synchronized method has locked. The compiled code releases it.
    Lock,
}

/// What the back end is given for a method.
pub fn optimized_ir(
    view: &dyn View,
    method: MethodId,
    options: &Options,
) -> Result<ir::Function, CompileError> {
    let mut function = front::translate(view, options.isa, method, Some(&[]))?;
    opt::optimize(&mut function, view, options)?;
    Ok(function)
}

/// How virtual and interface calls with several targets are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dispatch {
    /// Through inline caches, which the kernel patches.
    #[default]
    Caches,
    /// Straight through the vtable or the IMT.
    Tables,
}

/// What the code should have most of, where it cannot have both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Speed,
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub isa: Isa,
    pub dispatch: Dispatch,
    pub goal: Goal,
    /// Check the IR after every pass.
    pub verify: bool,
}

/// Why a method could not be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    #[error("its bytecode is malformed at offset {pc}: {cause}")]
    Bytecode { pc: u32, cause: &'static str },
    #[error("it is too large: {0}")]
    TooLarge(&'static str),
    /// A fault of the compiler's own.
    #[error("internal compiler error: {0}")]
    Internal(alloc::string::String),
}
