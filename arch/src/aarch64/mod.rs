//! AArch64.

pub(crate) mod calls;
pub mod encode;
#[cfg(all(target_arch = "aarch64", target_os = "none"))]
mod native;
pub mod vector;

#[cfg(all(target_arch = "aarch64", target_os = "none"))]
pub use native::*;
