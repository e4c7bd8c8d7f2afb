//! The kernel: it boots a [`Board`], maps the image, and serves the Java that then runs.
//!
//! From reset, `arch` gives Rust a stack and calls [`boot::boot`]. That checks the image, plans the
//! memory, has the board turn on its MMU and devices, and moves to the main thread's stack, where
//! it calls the image's start hook. From then on the kernel runs only when Java calls one of its
//! [`services`] or [`stubs`], or when the processor [`traps`].
//!
//! One lock guards the runtime and the scheduler. An interrupt handler never takes it, and never
//! switches threads: it asks the running thread to stop at its next poll.
//!
//! The kernel is glue. What to do is decided in `runtime-core`, and how in `arch`. It names no
//! instruction set and no board: [`firmware!`] joins it to one.

#![no_std]

extern crate alloc;

mod backtrace;
mod board;
pub mod boot;
pub mod console;
pub mod cores;
mod crash;
pub mod drivers;
mod dump;
mod exceptions;
pub mod fault;
mod firmware;
mod heap_dump;
pub mod kernel_heap;
mod lock;
mod machine;
pub mod math;
mod names;
#[cfg(feature = "open-world")]
pub mod open;
pub mod services;
mod state;
pub mod storage;
pub mod stubs;
mod text;
mod threads;
mod trace;
pub mod traps;
mod trial;
mod wide;
mod wire;

pub use board::{Board, Uart};
pub use kernel_heap::KernelHeap;
pub use wire::SerialConsole;

/// What [`firmware!`] expands to refers to these.
#[doc(hidden)]
pub use {ibrik_arch as arch, ibrik_image as image};
