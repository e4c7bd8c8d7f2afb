//! Thumb-2, as ARMv7E-M has it.

pub mod calls;
pub mod encode;
#[cfg(all(target_arch = "arm", target_os = "none"))]
mod native;

#[cfg(all(target_arch = "arm", target_os = "none"))]
pub use native::*;
