//! What the kernel asks of a processor, and what the processor's assembly asks of the kernel.
//!
//! The assembly calls these C functions, which a firmware must define:
//!
//! | Function | Called |
//! |---|---|
//! | `ibrik_boot() -> !` | after reset, on the trap stack, with interrupts masked and `.bss` zero |
//! | `ibrik_start_core() -> !` | on each further core, with its MMU on and interrupts masked |
//! | `ibrik_trap(&mut Trap)` | for each trap and interrupt, on the trap stack |
//! | `ibrik_poll()` | by `ibrik_stub_poll` |
//! | `ibrik_new_object(class) -> u64` | by `ibrik_stub_new_object` |
//! | `ibrik_new_array(class, length) -> u64` | by `ibrik_stub_new_array` |
//! | `ibrik_cache_miss(receiver) -> u64` | by `ibrik_stub_cache_miss`, which jumps to the result |
//! | `ibrik_stack_overflow() -> !` | by `ibrik_stub_stack_overflow` |
//!
//! Each stub records an [`ibrik_image::thread::ExitFrame`] first. The assembly also has the leaves
//! `ibrik_copy_memory` and `ibrik_copy_references`, and marks two places in the entry stub:
//! `ibrik_entry_return` and `ibrik_entry_landing_pad`.

use ibrik_image::{Address, Isa, Span};

/// The size of each core's trap stack. The linker script gives the first core's.
pub const TRAP_STACK_BYTES: u32 = 4 << 10;

/// The registers that compiled Java never changes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct JavaContext {
    pub thread: u64,
    pub cards: u64,
}

/// The interrupted state. The processor resumes with what the handler leaves in the first three.
#[derive(Debug)]
#[repr(C)]
pub struct Trap {
    pub pc: u64,
    pub sp: u64,
    pub return_address: u64,
    /// The processor's own account of the cause.
    pub syndrome: u64,
    /// What was accessed, if the cause is a [`Cause::DataAccess`].
    pub address: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Interrupt,
    /// A load or store that the address does not allow.
    DataAccess,
    Other(&'static str),
}

/// What may be done with a range of RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Read and run; written only through [`Cpu::write_code`].
    Code,
    ReadOnly,
    Data,
}

/// Whole pages with one protection.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub span: Span,
    pub protection: Protection,
}

pub trait Cpu {
    const ISA: Isa;

    /// Whether only one core ever runs, so that nothing need be locked against another.
    const IS_UNIPROCESSOR: bool = false;

    /// Zero for the core that boots.
    fn core_number() -> usize;

    /// What a core does while it spins for another.
    fn relax();

    /// Makes a context that, when switched to, runs `entry` on the stack that ends at `top`.
    ///
    /// # Safety
    /// Nothing else uses that stack.
    unsafe fn new_context(top: Address, entry: extern "C" fn() -> !) -> Address;

    /// Stores the caller's context in `save` and resumes `next`. It returns when the stored context
    /// is resumed, maybe on another core.
    ///
    /// # Safety
    /// `next` came from here or from [`Cpu::new_context`], and has not been resumed.
    unsafe fn switch_context(save: *mut Address, next: Address);

    fn stack_pointer() -> Address;

    /// Leaves the trap stack to traps, and runs `next` on the stack that ends at `top`.
    ///
    /// # Safety
    /// Nothing else uses that stack, and nothing refers to the present one.
    unsafe fn switch_stack(top: Address, next: extern "C" fn() -> !) -> !;

    /// The entry stub. Returns the exception that `code` threw, or null.
    ///
    /// # Safety
    /// `code` is a compiled static method that takes at most these two integers or references.
    unsafe fn call_java(code: Address, arguments: [u32; 2], context: JavaContext) -> Address;

    /// Abandons every frame below `sp`, and jumps to a landing pad.
    ///
    /// # Safety
    /// `pad` belongs to the frame at `sp`, and no abandoned Rust frame has anything to drop.
    unsafe fn land(sp: Address, pad: Address, exception: Address, context: JavaContext) -> !;

    fn cause(trap: &Trap) -> Cause;

    /// Returns whether they were enabled.
    fn mask_interrupts() -> bool;

    fn enable_interrupts();

    /// Sleeps until an interrupt has been handled. Interrupts are masked before and after, so one
    /// that comes after the caller's last look at its condition is never missed.
    fn wait_for_interrupt();

    fn without_interrupts<T>(critical: impl FnOnce() -> T) -> T {
        let were_enabled = Self::mask_interrupts();
        let result = critical();
        if were_enabled {
            Self::enable_interrupts();
        }
        result
    }

    /// # Safety
    /// The span is writable RAM that no Rust value occupies, and its ends are multiples of 8.
    unsafe fn zero(span: Span);

    /// Like `memmove`.
    ///
    /// # Safety
    /// `from` is mapped, and the destination is writable RAM that no Rust value occupies.
    unsafe fn copy(from: Span, to: Address);

    /// Stores one instruction, atomically. It needs a [`Cpu::flush_code`].
    ///
    /// # Safety
    /// `at` is an aligned word of a [`Protection::Code`] region. If it can be running, both the
    /// old and the new word are calls, and either is right.
    unsafe fn write_code(at: Address, word: u32);

    /// Makes the instruction caches of all cores agree with what was written to `code`.
    fn flush_code(code: Span);

    /// Discards the instructions that this core has fetched ahead.
    fn synchronize();
}

/// This core's timer. Its delays spin, so they are for waits too short to switch threads.
pub trait Clock: embedded_hal::delay::DelayNs {
    /// Nanoseconds since reset. It never wraps.
    fn now(&mut self) -> u64;

    /// Asks for an interrupt at that time, or at none for `u64::MAX`. It may come early, and any
    /// interrupt may cancel it.
    fn set_alarm(&mut self, deadline: u64);
}
