//! Compiles loaded methods on the board, with the builder's compiler. `docs/jit.md` is the map.
//!
//! When a counter of the interpreter's runs out, [`heat`] decides what to compile. The compiler asks
//! its questions of a [`view`], which has the library's answers from the image's [`digest`]. The
//! [`Registry`] places the code, moves callers to it, keeps its [`assumptions`], and frees it.
//!
//! The builder runs the same compiler and view on the host, to make the code of an [`app`] image.
//!
//! Like `open-world`, this crate has no `unsafe`. It reaches the board through a [`Host`].

#![no_std]

extern crate alloc;

pub mod app;
pub mod assumptions;
mod blueprint;
mod code_space;
pub mod digest;
mod install;
mod policy;
mod registry;
pub mod sites;
mod view;

pub use blueprint::Blueprint;
pub use policy::{Mode, heat, precompile};
pub use registry::Registry;

use ibrik_image::directory::CodeDirectory;
use ibrik_image::kernel::KernelInfo;
use ibrik_image::{Address, Isa, Memory, Span};
use ibrik_open_world::interpret::Context;
use ibrik_open_world::linker::{Linker, Space};
use ibrik_runtime_core::Set;

/// What never changes.
pub struct Firmware {
    pub kernel: &'static KernelInfo,
    pub interpreter: &'static Context,
    pub digest: digest::Header,
    /// No object in here ever moves.
    pub image: Span,
    pub read_only_objects: Span,
    pub mode: Mode,
}

/// What a host that compiles before anything has run expects. Methods are their entries.
#[derive(Default)]
pub struct Forecast {
    pub hot: Set<Address>,
    pub called_once: Set<Address>,
    /// The records of the classes that are not final, but that nothing can come to extend.
    pub leaves: Set<Address>,
    /// The static final fields that will be set before the code runs, to values that it cannot tell.
    pub unknown_statics: Set<Address>,
}

/// What the linker's lock guards.
pub struct Locked<'a> {
    pub linker: &'a mut Linker,
    pub space: &'a mut dyn Space,
    pub registry: &'a mut Registry,
}

/// The board, as one thread sees it. While it compiles, any allocation may be a safepoint, unless
/// it holds the lock.
pub trait Host: Memory + Copy {
    fn firmware(self) -> &'static Firmware;

    /// `None` on a real board.
    fn forecast(&self) -> Option<&Forecast> {
        None
    }

    fn lock<T>(self, work: impl FnOnce(&mut Locked) -> T) -> T;

    /// Links an interpreted site, and drops any exception. It runs Java, and so needs the lock free.
    fn link(self, site: Address);
}

/// A host that can run the code, too.
pub trait Runner: Host {
    const ISA: Isa;

    /// Runs `work` on the compiler's stack, with that much of the kernel's heap free. `None` if those
    /// cannot be had just now.
    fn compile<T>(self, room: u64, work: impl FnOnce() -> T) -> Option<T>;

    /// Where stack walks look for compiled code. It exists while `compile` runs, and ever after.
    fn directory(self) -> CodeDirectory;

    /// Writes and flushes code that nothing points to yet.
    fn write_code(self, at: Address, bytes: &[u8]);

    /// Replaces and flushes an instruction that other cores may be running.
    fn patch(self, at: Address, word: u32);

    /// Returns once every core sees all that has been written and patched.
    fn synchronize(self);

    /// Cleans the inline caches that lead to this code.
    fn forget_target(self, code: Address);

    /// These two are for `--trace jit`.
    fn is_traced(self) -> bool;
    fn report(self, subject: &str, event: Event);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// A method, or the rest of it from the loop on this line.
    Compiled {
        bytes: u32,
        inlined: u32,
        from_line: Option<u16>,
    },
    /// A method's code has come from its app image.
    Mapped {
        bytes: u32,
    },
    Refused(&'a str),
    /// A new class has broken assumptions.
    Patched {
        guards: u32,
    },
}
