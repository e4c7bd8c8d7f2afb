//! Thumb-2, as ARMv7E-M has it.

pub mod calls;
pub mod encode;
