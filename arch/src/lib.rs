//! What ibrik knows of each instruction set.
//!
//! The encoders and [`calls`] are pure, and build on any host. Each instruction set's `native`
//! module implements [`Cpu`], and builds only for a board with that processor.

#![no_std]
#![cfg_attr(all(target_arch = "mips64", target_os = "none"), feature(asm_experimental_arch))]

pub mod aarch64;
#[cfg(feature = "open-world")]
pub mod adapters;
pub mod calls;
mod cpu;
pub mod mips64;
pub mod thumb2;

pub use cpu::{Cause, Clock, Cpu, JavaContext, Protection, Region, TRAP_STACK_BYTES, Trap};
